import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { replayOptionsSchema } from "../../../shared/api/replays.ts";
import { inBatches } from "../../../tests/support/recordings.ts";
import { Replay } from "./replay.ts";

beforeEach(() => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => vi.useRealTimers());

const at = (time, topic = "a", more = {}) => ({
  time,
  topic,
  qos: 1,
  retain: true,
  payload: Buffer.from("x"),
  ...more,
});

function play(messages, options = {}, target = {}) {
  const sent = [];
  const start = performance.now();
  const publish = async (message) => {
    sent.push({ ...message, ms: performance.now() - start });
    await target.answer?.(message);
  };
  const replay = new Replay(
    () => inBatches(messages),
    { keepsOrder: false, publish, ...target },
    replayOptionsSchema.parse(options),
  );
  return { replay, sent, times: () => sent.map(({ ms }) => ms) };
}

/** Streams need turns of the real event loop. */
async function pass(ms) {
  for (let left = ms; left >= 0; left -= 50) {
    await new Promise(setImmediate);
    await vi.advanceTimersByTimeAsync(Math.min(left, 50));
  }
}

test("keeps the recorded timing at any speed, and shortens a long silence if told to", async () => {
  const plain = play([at(5000), at(5100), at(5050), at(5400)], { speed: 2 });
  const shortened = play([at(0), at(3_600_000), at(3_600_010)], { maxGapMs: 100 });
  await pass(300);
  expect(plain.times()).toEqual([0, 50, 50, 200]);
  expect(shortened.times()).toEqual([0, 100, 110]);
  expect(plain.replay.progress).toMatchObject({ state: "done", sent: 4 });
});

test("a target's lead-in moves the whole replay", async () => {
  const { times } = play([at(0), at(50)], {}, { leadInMs: 100 });
  await pass(200);
  expect(times()).toEqual([100, 150]);
});

test("what was in force at a clip's start is sent at once, however old", async () => {
  const inForce = (time) => at(time, "a", { inForce: true });
  const { times } = play([inForce(0), inForce(60_000), at(3_600_000), at(3_600_100)]);
  await pass(200);
  expect(times()).toEqual([0, 0, 0, 100]);
});

test("a pause moves all that follows, and a stop ends it", async () => {
  const { replay, times } = play([at(0), at(100), at(200), at(5000)]);
  await pass(50);
  replay.control("paused");
  await pass(1000);
  replay.control("playing");
  await pass(200);
  replay.control("stopped");
  await replay.ended;
  expect(times()).toEqual([0, 1100, 1200]);
  expect(replay.progress.state).toBe("stopped");
});

const kinds = [
  at(0, `playtwin/v1/up/g/${"d".repeat(64)}/board`),
  at(0, "playtwin/v1/down/g/d/config"),
  at(0, "$SYS/x"),
  at(0, "a/b"),
];

test("by default it sends no down topic, sets no retain flag, and gives each device a fresh id on each pass", async () => {
  const { replay, sent } = play(kinds, { loop: true });
  await pass(1500);
  replay.control("stopped");
  const fresh = expect.stringMatching(/^playtwin\/v1\/up\/g\/d{44}-replay-\w{8}\/board$/);
  expect(sent.map(({ topic }) => topic)).toEqual([fresh, "a/b", fresh, "a/b"]);
  expect(sent[0].topic).not.toBe(sent[2].topic);
  expect(sent.some(({ retain }) => retain)).toBe(false);
});

test("each default has its own switch, and a prefix goes before every topic", async () => {
  const plays = ["sendDown", "keepRetain", "keepDevices"].map((flag) => play(kinds, { [flag]: true }));
  const prefixed = play([at(0, "a/b")], { prefix: "test" });
  await pass(0);
  await pass(0);
  const facts = ({ sent }) => [sent.length === 3, sent[0].retain, sent[0].topic === kinds[0].topic];
  expect(plays.map(facts)).toEqual([
    [true, false, false],
    [false, true, false],
    [false, false, true],
  ]);
  expect(prefixed.sent[0].topic).toBe("test/a/b");
});

test("at most 20 QoS 2 messages are on their way, and no other overtakes them", async () => {
  const answer = () => new Promise((resolve) => setTimeout(resolve, 10));
  const { times } = play([...Array(21).fill(at(0, "a", { qos: 2 })), at(0, "a", { qos: 0 })], {}, { answer });
  await pass(100);
  expect(times()).toEqual([...Array(20).fill(0), 10, 20]);
});

test("a lost connection ends it with the cause, and a loop over nothing ends by itself", async () => {
  const lost = play(
    [at(0), at(1e6)],
    {},
    { lost: new Promise((resolve) => setTimeout(resolve, 20, new Error("gone"))) },
  );
  const empty = play([], { loop: true });
  await pass(50);
  expect(lost.replay.progress).toMatchObject({ state: "failed", error: "gone", sent: 1 });
  expect(empty.replay.progress.state).toBe("done");
});
