import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { packProfile } from "../../shared/kinds/profile/pack-profile.ts";
import { defaultLimits } from "../../shared/protocol/limits.ts";
import { headed } from "../../tests/support/headed.ts";
import { packedSteps, worldStep } from "../../tests/support/moving-world.ts";
import { all, TestStore } from "../../tests/support/store.ts";
import { factsOf } from "../store/facts.ts";
import { Readers, startReaderThread } from "./readers.ts";
import { Recorder } from "./recorder.ts";

const limits = { ...defaultLimits, maxInflatedBytes: 4e6 };
const json = (value) => Buffer.from(JSON.stringify({ session: "s", ...value }));
const gzip = (value) => gzipSync(json(value));
const padding = " ".repeat(1.1e6);

const [keyframe, delta] = packedSteps(worldStep, 30, 200).map((batch) => ({ session: "s", ...batch }));
const large = gzip({ ...keyframe, padding });
const look = { name: "a", type: "geometry", asset: "a".repeat(64) };
const step = worldStep(20, 0);
const frames = Array.from({ length: 90 }, (_, i) => ({
  ms: 16 + i / 7,
  cpuMs: i % 2 ? i : undefined,
  zones: [{ name: `Zone ${i % 3}`, ms: 2 }],
  counters: { drawCalls: i, rare: i % 9 ? null : -i },
}));
const profile = { frames, pauses: [{ t: 1500, ms: 0, reason: "hidden" }] };
const packedProfile = { session: "s", ...packProfile(profile, 900) };

/** A recorder on the real store, with real threads whose answers a test can keep back. Its clock stands still. */
async function recording(cores) {
  const testStore = await new TestStore().open();
  const { store, problems } = testStore;
  const threads = [];
  const answers = { kept: [], areKept: false };
  const start = () => {
    const thread = startReaderThread(limits);
    const take = thread.caller.take.bind(thread.caller);
    thread.caller.take = (answer) => (answers.areKept ? answers.kept.push(() => take(answer)) : take(answer));
    threads.push(thread);
    return thread;
  };
  const readers = new Readers(start, problems, cores);
  onTestFinished(() => {
    readers.close();
    return testStore.close();
  });
  const recorder = new Recorder(store, limits, problems, readers);
  const now = vi.spyOn(recorder.clock, "now").mockReturnValue(1.8e12);
  const heard = [];
  recorder.onRecord((recorded) => heard.push(recorded));
  function send(device, kind, payload) {
    const topic = `playtwin/v1/up/g/${device}/${kind}`;
    recorder.record({ topic, payload, qos: 1, retain: false }, { via: "client", name: device });
    return store.committed();
  }
  return {
    ...{ testStore, store, problems, readers, recorder, threads, answers, heard, send, now },
    devices: async () => (await all(testStore.store.messages({}))).map(({ topic }) => topic.split("/")[4]),
    /** Starts a reader, and uses up the main thread's budget for good. */
    async makeBusy() {
      await send("first", "physics", large);
      for (let i = 0; i < 3; i++) await send("first", "physics", json({ ...step, padding: padding.slice(5e5) }));
    },
  };
}

test("the same messages give the same records, facts and problems with readers and without", async () => {
  const payloads = [
    [
      "physics",
      gzip({
        ...keyframe,
        looks: [
          { at: 0, slot: 0, look },
          { at: 1, slot: 1 },
        ],
      }),
    ],
    ["physics", gzip(delta)],
    ["physics", headed("physics", delta)],
    ["physics", json({ ...step, t: 7, looks: [look] })],
    ["physics", json({ bodies: step.bodies.map((body) => ({ ...body, parent: body.id })) })],
    ["physics", gzip({ ...delta, unshown: "hp" })],
    ["physics", headed("physics", { ...delta, unshown: "hp" })],
    ["physics", gzip(delta).subarray(0, -20)],
    ["physics", gzip({ ...delta, times: [0] })],
    ["physics", gzip({ ...step, deep: JSON.parse("[".repeat(70) + "]".repeat(70)) })],
    ["physics", gzip({ ...step, padding: padding.repeat(4) })],
    ["profile", gzip(packedProfile)],
    ["profile", headed("profile", packedProfile)],
    ["profile", json({ ...profile, t: 40 })],
    ["profile", gzip({ frames: [] })],
    ["zones", gzip(packedProfile)],
    ["event", json({ name: "fell", level: "error" })],
  ];
  async function outcome(cores) {
    const { store, problems, heard, send, makeBusy } = await recording(cores);
    await makeBusy();
    await Promise.all(payloads.map(([kind, payload], i) => send(`d${i}`, kind, payload)));
    const stored = await all(store.messages({}));
    const same = {
      stored: stored.map((message) => ({ ...message, payload: message.payload.toString("base64") })),
      sessions: await store.sessions({ sort: "startedAt", order: "desc", offset: 0, limit: 100 }),
      placed: heard.map(({ reading }) => reading && { ...reading.placed, value: factsOf(reading.placed) }),
      problems: problems.list().map(({ source, message, count }) => [source, message, count]),
    };
    return { same, bodies: heard.find(({ reading }) => reading?.key.device === "d3").reading.placed.value.bodies };
  }
  const [alone, helped] = await Promise.all([outcome(1), outcome(2)]);
  expect(helped.same).toEqual(alone.same);
  expect([alone.bodies.length, helped.bodies.length]).toEqual([20, 0]);
  expect(helped.same.problems).toHaveLength(7);
  expect(helped.same.placed.filter((placed) => placed?.value?.mentions)).toHaveLength(2);
});

test("a fault in a bulk is found after its commit, and that topic's next payload is read before", async () => {
  const { problems, answers, heard, send, makeBusy } = await recording(2);
  await makeBusy();
  const damaged = headed("physics", delta, (rest) => rest.replace('"deltas":[', '"deltas":[1,'));
  answers.areKept = true;
  await send("d", "physics", damaged);
  expect([heard.at(-1).reading.placed.kind, problems.total]).toEqual(["physics", 0]);
  await expect.poll(() => answers.kept.length).toBe(1);
  answers.areKept = false;
  answers.kept[0]();
  await expect.poll(() => problems.list()[0]?.message).toMatch(/one delta for each slot/);
  await send("d", "physics", damaged);
  expect([heard.at(-1).reading, problems.list()[0].count]).toEqual([undefined, 2]);
});

test("nothing is acknowledged, heard or read before an earlier payload is back, whichever thread is first", async () => {
  const { store, threads, answers, heard, send, devices } = await recording(3);
  const huge = gzip({ ...keyframe, padding: padding.repeat(2) });
  answers.areKept = true;
  const acknowledged = [];
  const reads = [];
  for (const [i, payload] of [huge, json({ bodies: [] }), huge].entries()) {
    void send(`d${i}`, "physics", payload).then(() => acknowledged.push(i));
    reads.push(store.session({ game: "g", device: `d${i}`, session: "s" }));
    // A thread is first asked for nothing, to start it.
    await expect.poll(() => answers.kept.length).toBe(i < 2 ? 2 : 3);
  }
  answers.kept.pop()();
  await new Promise(setImmediate);
  expect([threads.length, heard, acknowledged]).toEqual([2, [], []]);
  expect(store.backlogBytes).toBeGreaterThan(2 * huge.length);

  for (const answer of answers.kept) answer();
  await store.committed();
  expect(acknowledged).toEqual([0, 1, 2]);
  expect(await devices()).toEqual(["d0", "d1", "d2"]);
  expect((await Promise.all(reads)).map((session) => session?.device)).toEqual(["d0", "d1", "d2"]);
  await expect.poll(() => store.backlogBytes).toBe(0);
});

test("what a dead reader had is read on the main thread", async () => {
  const { problems, threads, answers, heard, send } = await recording(2);
  answers.areKept = true;
  const commit = send("d", "physics", large);
  await expect.poll(() => threads.length).toBe(1);
  await threads[0].end();
  await commit;
  expect(heard[0].reading.placed.value.ids).toEqual(keyframe.ids);
  expect(problems.list()).toMatchObject([{ source: "readers", count: 1 }]);
});

test("a console that closes while runs are out stores them all", async () => {
  const { testStore, problems, readers, threads, answers, send, devices } = await recording(2);
  answers.areKept = true;
  const commits = [send("a", "physics", large)];
  await expect.poll(() => threads.length).toBe(1);
  commits.push(send("b", "physics", large));
  readers.close();
  await testStore.open();
  await Promise.all(commits);
  expect([await devices(), problems.total, threads.length]).toEqual([["a", "b"], 0, 1]);
});
