// The profiler on an hour and on ten hours at 60 fps, over HTTP from a console that has just started.
// The ten hours have 5 zones a frame, or with PLAYTWIN_BENCH_LONG=1 all 30, which take minutes to record.
// PLAYTWIN_BENCH_DATA names a folder in which the recordings are kept for the next run.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { max, quantile } from "simple-statistics";
import { saveAnswer } from "../cli/save-answer.ts";
import { chromiumOptions, lacks } from "../scripts/programs.ts";
import {
  exportFrames,
  exportTrace,
  getAnalysis,
  getFindings,
  getOverview,
  getProfile,
} from "../shared/api/profiles.ts";
import { getWindow } from "../shared/api/sessions.ts";
import { decodeRecords } from "../shared/protocol/records.ts";
import { readEntry } from "../shared/timeline/entry.ts";
import { scratchDir, startConsole, type TestConsole } from "../tests/support/console.ts";
import { openInSpeedscope } from "../tests/support/speedscope.ts";
import type { Benchmark } from "./benchmark.ts";
import { pace } from "./broker/pace.ts";
import { framesOf, keyOf, type Recording, record } from "./profiler/recordings.ts";

type Report = Parameters<Benchmark>[0];

const hour = { session: "hour", hours: 1, zones: 30 };
const day = { session: "day", hours: 10, zones: process.env.PLAYTWIN_BENCH_LONG ? 30 : 5 };

async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

function check(holds: boolean, what: string): void {
  if (!holds) throw new Error(`The profiler's answer is wrong: ${what}.`);
}

async function residentMb({ url }: TestConsole): Promise<number> {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  return Number(/^\w*process_resident_memory_bytes (\d+)/m.exec(metrics)?.[1]) / 2 ** 20;
}

async function measure(running: TestConsole, recording: Recording, report: Report): Promise<void> {
  const { api } = running;
  const params = keyOf(recording);
  const time = async (name: string, work: () => Promise<unknown>, atMost?: number): Promise<void> =>
    report({
      name: `${recording.hours} h of ${recording.zones} zones: ${name}`,
      value: await timeMs(work),
      unit: "ms",
      atMost,
    });

  await time(
    "overview, first request",
    async () => {
      const { summaries } = await api(getOverview, { params, query: { steps: 2000 } });
      check(
        summaries.reduce((frames, step) => frames + step.frames, 0) === framesOf(recording),
        "the overview lacks frames",
      );
    },
    300,
  );

  const seeksMs: number[] = [];
  for (let i = 0; i < 100; i++) {
    const t = ((i * 0.618_034) % 1) * recording.hours * 3_590_000;
    const seek = async (): Promise<void> => {
      const window = await api(getWindow, { params, query: { from: t, to: t + 100, kinds: ["profile"] } });
      const messages = decodeRecords(new Uint8Array(await window.arrayBuffer()));
      const entries = messages.map((message) => readEntry(message, { gunzip: gunzipSync, maxJsonDepth: Infinity }));
      check(
        entries.some((entry) => entry.t <= t && entry.endT + 100 > t),
        `no frame at ${t}`,
      );
    };
    seeksMs.push(await timeMs(seek));
  }
  report({ name: "  any frame with its zones, slowest of 100", value: max(seeksMs), unit: "ms", atMost: 50 });

  const resident = [await residentMb(running)];
  const watching = setInterval(async () => resident.push(await residentMb(running)), 250);
  await time(
    "exact analysis, first request",
    async () => {
      const { frames, zones } = await api(getAnalysis, { params });
      check(frames === framesOf(recording) && zones.length === recording.zones, "the analysis lacks frames or zones");
    },
    recording.hours === 1 ? 2000 : undefined,
  ).finally(() => clearInterval(watching));
  report({ name: "  the console's memory during it, at most", value: max(resident), unit: "MB" });
  await time("findings", async () => check((await api(getFindings, { params })).findings.length === 10, "hitches"));
}

/** Delays of 1,000 messages a second, and of a one-frame request, while long analyses run without a break. */
async function measureInterference({ api, mqttUrl }: TestConsole, report: Report): Promise<void> {
  const load = { qos: 1, payloadBytes: 200, filter: "bench/+", subscribers: 1 } as const;
  const deliveries = async (name: string): Promise<void> => {
    const delaysMs = await pace(mqttUrl, load, 1000, 4000);
    report({ name: `Delivery at QoS 1 ${name}, p99`, value: quantile(delaysMs, 0.99), unit: "ms" });
    report({ name: "  slowest", value: max(delaysMs), unit: "ms" });
  };
  await pace(mqttUrl, load, 1000, 1000);
  await deliveries("with no analysis");

  const stop = new AbortController();
  const repeat = async (call: () => Promise<unknown>): Promise<void> => {
    while (!stop.signal.aborted) await call().catch((error) => check(stop.signal.aborted, error.message));
  };
  const busy = Promise.all([
    repeat(() => api(getAnalysis, { params: keyOf(hour), signal: stop.signal })),
    repeat(() => api(getOverview, { params: keyOf(day), query: { steps: 10 }, signal: stop.signal })),
  ]);
  await deliveries("during analyses and ten-hour overviews");
  const framesMs: number[] = [];
  for (let from = 0; from < 3_000_000; from += 100_000) {
    framesMs.push(await timeMs(() => api(getProfile, { params: keyOf(hour), query: { from, to: from + 17 } })));
  }
  report({ name: "One frame's statistics during them, median", value: quantile(framesMs, 0.5), unit: "ms" });
  stop.abort();
  await busy;
}

async function measureExports({ api }: TestConsole, folder: string, report: Report): Promise<void> {
  const call = { params: keyOf(hour), query: { to: 300_000 } };
  const trace = join(folder, "trace.json");
  const time = async (name: string, work: () => Promise<unknown>): Promise<void> =>
    report({ name: `5 min of 30 zones: ${name}`, value: await timeMs(work), unit: "ms" });
  await time("trace export", async () => saveAnswer(await api(exportTrace, call), trace));
  await time("CSV export", async () => (await api(exportFrames, call)).arrayBuffer());
  await time("exact analysis", () => api(getAnalysis, call));
  if (lacks("chromium")) return;
  const browser = await chromium.launch(chromiumOptions());
  const value = await openInSpeedscope(await browser.newPage(), trace).finally(() => browser.close());
  report({ name: "  speedscope, loading the same frames from that trace", value, unit: "ms" });
}

const benchmark: Benchmark = async (report) => {
  const folder = scratchDir();
  const dataDir = join(process.env.PLAYTWIN_BENCH_DATA ?? folder, `profiler-${day.zones}`);
  await record(dataDir, [hour, day]);
  const running = await startConsole({ dataDir });
  try {
    // The analysis thread starts shortly after the console.
    await sleep(2500);
    for (const recording of [hour, day]) await measure(running, recording, report);
    await measureInterference(running, report);
    await measureExports(running, folder, report);
  } finally {
    await running.close();
    rmSync(folder, { recursive: true });
  }
};

export default benchmark;
