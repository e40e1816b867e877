import { execFileSync } from "node:child_process";
import { median } from "simple-statistics";
import { listSessions } from "../../shared/api/sessions.ts";
import { getStore } from "../../shared/api/store.ts";
import { startConsole, TestConsole } from "../../tests/support/console.ts";
import { all, type Stamped, type TestStore, telemetry } from "../../tests/support/store.ts";
import type { Figure } from "../benchmark.ts";
import { byTurns, check, scattered, timeMs } from "./timing.ts";

export const MESSAGES = 10_000_000;
const SESSIONS = 10_000;
const TOPICS = 50_000;
const PER_MS = 20;
const START_TIME = Date.UTC(2026, 0, 1);

type Report = (figure: Figure) => void;

const topicOf = (n: number): string => `hall/${n % 50}/sensor/${Math.floor(n / 50)}`;
const keyOf = (n: number) => ({ game: "bench", device: `kiosk-${n % 1000}`, session: `run-${n}` });

/** Small readings at 20,000 a second over 50,000 topics, and among them 10,000 short sessions. */
export function* manyMessages(): Generator<Stamped> {
  const topics = Array.from({ length: TOPICS }, (_, n) => topicOf(n));
  const payloads = Array.from({ length: 100_003 }, (_, n) =>
    Buffer.from(JSON.stringify({ celsius: Math.round(scattered(n) * 4000) / 100, battery: n % 101, ok: true })),
  );
  const period = MESSAGES / SESSIONS;
  for (let i = 0; i < MESSAGES; i++) {
    const time = START_TIME + Math.floor(i / PER_MS);
    const payload = payloads[i % payloads.length] as Buffer;
    if (i % period > 0)
      yield { message: { time, topic: topics[(i * 7919) % TOPICS] ?? "", qos: 1, retain: false, payload } };
    else yield telemetry(keyOf(i / period), "profile", { t: 0, frames: [{ ms: 10 + (i % 17) }] }, time);
  }
}

export async function measureReads({ store }: TestStore, report: Report): Promise<void> {
  const middle = START_TIME + MESSAGES / PER_MS / 2;
  const most = 0.99 * TOPICS;
  const query = listSessions.query.parse({ sort: "p95Ms", search: "run", limit: 100 });
  const fleet = Array.from({ length: 1000 }, (_, n) => keyOf(n));
  const topics = await store.topics();
  const history = (round: number) => store.messages({ filter: topicOf(round * 50 + 1), newestFirst: true, limit: 100 });
  report({ name: "The first search of 10,000 sessions", value: await timeMs(() => store.sessions(query)), unit: "ms" });
  const reads: [name: string, least: number, read: (round: number) => Promise<unknown[]>][] = [
    ["A later one", 100, () => store.sessions(query)],
    ["The sessions of a fleet of 1,000", 1000, () => store.sessionsByKey(fleet)],
    ["The last 100 messages of one of 50,000 topics", 100, (round) => all(history(round))],
    ["The totals of all topics", most, () => store.topics()],
    ["The last message of each topic at a moment", most, (round) => all(store.latest(topics, middle + round * 9000))],
    ["100,000 messages in order of time", 100_000, () => all(store.messages({ from: middle, limit: 100_000 }))],
  ];
  for (const [name, least, read] of reads) {
    const [ms = []] = await byTurns(5, [async (round) => check((await read(round)).length >= least, name)]);
    report({ name, value: median(ms), unit: "ms" });
  }
}

async function startUp(console: TestConsole, messages: number): Promise<{ ms: number; megabytes: number }> {
  const runs: { ms: number; megabytes: number }[] = [];
  for (let run = 0; run < 3; run++) {
    const ms = await timeMs(() => console.start());
    check((await console.api(getStore)).messages === messages, "messages are lacking");
    runs.push({ ms, megabytes: Number(execFileSync("ps", ["-o", "rss=", "-p", `${console.pid}`])) / 1024 });
    await console.stop("SIGKILL");
  }
  return { ms: median(runs.map((run) => run.ms)), megabytes: median(runs.map((run) => run.megabytes)) };
}

export async function measureStartUp(dataDir: string, report: Report): Promise<void> {
  const [empty, full] = [await startConsole(), new TestConsole({ dataDir })];
  try {
    await empty.stop();
    const [none, many] = [await startUp(empty, 0), await startUp(full, MESSAGES)];
    report({ name: "Start-up after a kill, with no messages", value: none.ms, unit: "ms", atMost: 1000 });
    report({ name: "  with 10 million", value: many.ms, unit: "ms", atMost: 1000 });
    report({ name: "Resident memory then, with no messages", value: none.megabytes, unit: "MB" });
    report({ name: "  with 10 million", value: many.megabytes, unit: "MB" });
  } finally {
    await Promise.all([empty.close(), full.close()]);
  }
}
