import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { defaultLimits } from "../../shared/protocol/limits.ts";
import { headed } from "../../tests/support/headed.ts";
import { packedSteps, worldStep } from "../../tests/support/moving-world.ts";
import { Problems } from "../problems.ts";
import { Callee } from "../rpc/callee.ts";
import { Caller } from "../rpc/caller.ts";
import { MOST_SILENT_MS, REST_MS } from "./reader.ts";
import { Readers } from "./readers.ts";
import { RunReader } from "./run-reader.ts";

const [batch] = packedSteps(worldStep, 100, 100);
const [withHead, headless] = [headed("physics", batch), gzipSync(JSON.stringify(batch))];
const large = gzipSync(JSON.stringify(batch) + " ".repeat(2e6));
const message = (payload, time = 0, topic = "playtwin/v1/up/g/d/physics") => ({ topic, payload, time });
const times = (count, ...args) => Array.from({ length: count }, () => message(...args));

/** Its threads read nothing. They count what they are asked, and answer only while `isAnswering`. */
function onCores(cores, limits = {}) {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const threads = { started: 0, ended: 0, outlines: 0, faults: 0, isAnswering: true };
  const count = (name, answer) => (_bytes, lengths) => {
    threads[name] += lengths.length;
    return threads.isAnswering ? lengths.map(answer) : new Promise(() => {});
  };
  const start = () => {
    threads.started++;
    const callee = new Callee(() => ({ outlines: count("outlines", () => ({})), faults: count("faults", () => {}) }));
    const caller = new Caller({ send: (question) => callee.answer(question, (answer) => caller.take(answer)) });
    return { caller, end: async () => threads.ended++ };
  };
  const problems = new Problems();
  const runReader = new RunReader(new Readers(start, problems, cores), { ...defaultLimits, ...limits }, problems);
  /** One run every 100 ms. Resolves to how many runs waited for a reader. */
  async function play(seconds, perRun, ...[payload, topic]) {
    let waited = 0;
    for (let i = 0; i < 10 * seconds; i++) {
      if (runReader.read(times(perRun, payload, Date.now(), topic)).ready) waited++;
      await vi.advanceTimersByTimeAsync(100);
    }
    return waited;
  }
  return { threads, runReader, problems, play };
}

const perRunAt = (bytesPerSecond, payload) => Math.round(bytesPerSecond / 10 / payload.length);

test("a quiet console reads every payload whole, and starts no thread", async () => {
  const { threads, runReader, play } = onCores(8);
  await play(5, perRunAt(200_000, withHead), withHead);
  await play(5, perRunAt(200_000, headless), headless);
  expect([threads.started, runReader.skimmed]).toEqual([0, 0]);
});

test.each([
  ["ordinary topics", "sensors/a/physics", headless],
  ["events", "playtwin/v1/up/g/d/event", Buffer.from(JSON.stringify({ name: "a", data: "x".repeat(4000) }))],
  ["small steps", undefined, Buffer.from(JSON.stringify(worldStep(2, 0)))],
])("a flood of %s starts no thread", async (_, topic, payload) => {
  const { threads, play } = onCores(8);
  await play(1, perRunAt(3e6, payload), payload, topic);
  expect(threads.started).toBe(0);
});

test("a busy console hands over what has no head, and its thread ends when it is quiet again", async () => {
  const { threads, play } = onCores(8);
  const perRun = perRunAt(2e6, headless);
  await play(1, perRun, headless);
  expect(await play(2, perRun, headless)).toBe(20);
  await play(6, 1, headless);
  expect(await play(1, perRunAt(200_000, headless), headless)).toBe(0);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(threads).toMatchObject({ started: 1, ended: 1 });
});

test.each([2e6, 6e6])("two cores check a steady sample of %i bytes a second, and no commit waits", async (rate) => {
  const { threads, play } = onCores(2);
  await play(6, perRunAt(rate, withHead), withHead);
  threads.faults = 0;
  expect(await play(4, perRunAt(rate, withHead), withHead)).toBe(0);
  expect((threads.faults * withHead.length) / 4 / 192_000).toBeCloseTo(1, 0.5);
});

test("spare cores check every payload that they can, and what they cannot is not queued", async () => {
  const { threads, runReader, play } = onCores(4);
  await play(2, perRunAt(1e6, withHead), withHead);
  await vi.advanceTimersByTimeAsync(1000);
  expect(runReader.skimmed).toBeGreaterThan(0);
  expect(threads.faults).toBe(runReader.skimmed);

  Object.assign(threads, { isAnswering: false, faults: 0 });
  await play(5, perRunAt(2e6, withHead), withHead);
  threads.isAnswering = true;
  await vi.advanceTimersByTimeAsync(MOST_SILENT_MS);
  expect(threads.faults * withHead.length).toBeLessThan(500_000);
});

test("one core reads its sample on the main thread", async () => {
  const { threads, runReader, play } = onCores(1);
  const perRun = perRunAt(2e6, withHead);
  await play(10, perRun, withHead);
  expect(((100 * perRun - runReader.skimmed) * withHead.length) / 1e6).toBeCloseTo(3.6, 1);
  expect([runReader.read([message(large)]).ready, threads.started]).toEqual([undefined, 0]);
});

test("a topic that had a fault, and a payload that might inflate past the limit, are never taken by their heads", () => {
  const { runReader } = onCores(2, { maxInflatedBytes: 1032 * withHead.length });
  while (runReader.skimmed === 0) runReader.read([message(withHead)]);
  runReader.suspect("playtwin/v1/up/g/suspect/physics");
  runReader.read([message(withHead, 0, "playtwin/v1/up/g/suspect/physics")]);
  runReader.read([message(Buffer.concat([withHead, Buffer.alloc(1)]))]);
  expect(runReader.skimmed).toBe(1);
});

test("a reader that hangs is ended, the main thread reads in its place, and it is replaced later", async () => {
  const { threads, runReader, problems } = onCores(2);
  threads.isAnswering = false;
  const { contents, ready } = runReader.read([message(large)]);
  await vi.advanceTimersByTimeAsync(MOST_SILENT_MS);
  await ready;
  expect(contents[0].payload.value.ids).toEqual(batch.ids);
  expect([threads.ended, problems.list()]).toMatchObject([1, [{ source: "readers", count: 1 }]]);
  expect(runReader.read([message(large)]).ready).toBeUndefined();

  threads.isAnswering = true;
  await vi.advanceTimersByTimeAsync(REST_MS);
  await runReader.read([message(large)]).ready;
  expect(threads).toMatchObject({ started: 2, outlines: 2 });
});
