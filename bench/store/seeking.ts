import { rmSync } from "node:fs";
import { join } from "node:path";
import { median, quantile } from "simple-statistics";
import { getState } from "../../shared/api/sessions.ts";
import { startConsole, type TestConsole } from "../../tests/support/console.ts";
import { all, type TestStore } from "../../tests/support/store.ts";
import type { Figure } from "../benchmark.ts";
import { BODIES, key, START_TIME } from "./long-recording.ts";
import { mcapOf } from "./mcap-window.ts";
import { byTurns, check, scattered, timeMs } from "./timing.ts";

const HOUR_MS = 3_600_000;
const WINDOW_MS = 10_000;
const ROUNDS = 300;
const WARM_UP_ROUNDS = 50;

type Report = (figure: Figure) => void;

export async function measureWindows({ store, dataDir }: TestStore, report: Report): Promise<void> {
  const paths = ["zstd.mcap", "plain.mcap"].map((name) => join(dataDir, name));
  const files = await Promise.all(paths.map((path, i) => mcapOf(store.messages({}), path, i === 0)));
  const fromOf = (round: number): number => Math.round(scattered(round) * (HOUR_MS - WINDOW_MS));
  const rivals = [
    { name: "zstd chunks, as it comes", file: files[0], checksCrcs: true, atLeast: 2 },
    { name: "zstd chunks, no CRC check", file: files[0], checksCrcs: false, atLeast: 2 },
    { name: "uncompressed chunks, no CRC check", file: files[1], checksCrcs: false },
  ];
  const readers = [
    async (from: number) => (await all(store.window(key, { from, to: from + WINDOW_MS }))).length,
    ...rivals.map(
      ({ file, checksCrcs }) =>
        async (from: number) =>
          (await file?.count(START_TIME + from, START_TIME + from + WINDOW_MS, checksCrcs)) ?? 0,
    ),
  ];
  const samples = await byTurns(
    ROUNDS,
    readers.map((read) => async (round) => check((await read(fromOf(round))) >= 120, "a window lacks messages")),
  );
  await Promise.all(files.map((file) => file.close()));
  for (const path of paths) rmSync(path);
  const [ours = 0, ...theirs] = samples.map((ms) => median(ms.slice(WARM_UP_ROUNDS)));
  report({ name: "A 10 s window from the store, with its keyframe and scene, median", value: ours, unit: "ms" });
  for (const [i, { name, atLeast }] of rivals.entries()) {
    report({ name: `  the indexed MCAP reader, ${name}`, value: theirs[i] ?? 0, unit: "ms" });
    report({ name: "    the store against that", value: (theirs[i] ?? 0) / ours, unit: "x", atLeast });
  }
}

export async function measureSummaries({ store }: TestStore, report: Report): Promise<void> {
  const value = await timeMs(async () =>
    check((await store.summaries(key, {})).length >= 36_000, "seconds are lacking"),
  );
  report({ name: "The 36,000 frame summaries of ten hours, parsed", value, unit: "ms", atMost: 300 });
}

/** Each folder holds one session: of an hour, and of ten. */
export async function measureSeeks(dataDirs: string[], report: Report): Promise<void> {
  const consoles = await Promise.all(dataDirs.map((dataDir) => startConsole({ dataDir })));
  const seek = (console: TestConsole, hours: number) => async (round: number) => {
    const t = scattered(round) * hours * HOUR_MS;
    const twin = await console.api(getState, { params: key, query: { t } });
    check(twin.physics?.bodies.length === BODIES && twin.scene !== null && twin.desired !== null, `no twin at ${t}`);
  };
  try {
    const samples = await byTurns(
      ROUNDS,
      consoles.map((console, i) => seek(console, 10 ** i)),
    );
    const [one = 0, ten = 0] = samples.map((ms) => quantile(ms.slice(WARM_UP_ROUNDS), 0.95));
    report({
      name: "GET .../state anywhere in one hour of 200 bodies and profile, p95",
      value: one,
      unit: "ms",
      atMost: 20,
    });
    report({ name: "  in ten hours", value: ten, unit: "ms" });
    report({ name: "  ten hours against one", value: ten / one, unit: "x", atMost: 1.5 });
  } finally {
    await Promise.all(consoles.map((console) => console.close()));
  }
}
