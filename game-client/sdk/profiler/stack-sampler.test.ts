import { afterEach, expect, test, vi } from "vitest";
import { codeIn, sampledCalls } from "../../../shared/analysis/code-calls.ts";
import { blameFunction } from "../../../shared/analysis/findings/blame-function.ts";
import { defaultQuanta } from "../../../shared/kinds/physics/packed-physics.ts";
import { kinds, readUp } from "../../../shared/protocol/registry.ts";
import { GameChannel } from "../game-channel.ts";
import { Encoder } from "../uplink/encoder.ts";
import { withoutSecrets } from "./code-log.ts";
import { createProfiler } from "./create-profiler.ts";
import { FrameRecorder } from "./frame-recorder.ts";

afterEach(() => void vi.restoreAllMocks());

const resources = ["http://host/game.js?token=secret", "http://host/node_modules/lib/index.js"];

/** A game whose stack is sampled every 10 ms, read back from its payloads. Names in capitals are a library's. */
function setUp(mayProfile = true) {
  let nowMs = 5000;
  vi.spyOn(performance, "now").mockImplementation(() => nowMs);
  const traces = new Set<{ resources; frames; stacks; samples }>();
  function stacks() {
    if (!mayProfile) throw new Error("JS profiling is disabled by Document Policy.");
    const trace = { resources, frames: [], stacks: [], samples: [{ timestamp: nowMs }] };
    traces.add(trace);
    return { stop: async () => traces.delete(trace) && trace };
  }
  const batches = [];
  const channel = new GameChannel();
  const encoder = new Encoder({ session: "s", quanta: defaultQuanta }, (bytes) => bytes, vi.fn());
  channel.post = (order) => {
    const json = JSON.parse(new TextDecoder().decode(encoder.frames(order as never).payload));
    batches.push(readUp("profile", json));
  };
  const frames = new FrameRecorder(channel, 500);
  const { profiler, measure } = createProfiler({ frames, channel, clock: channel.clock, stacks });
  function run(ms: number, path = "") {
    for (const endMs = nowMs + ms; nowMs < endMs; nowMs++) {
      for (const trace of nowMs % 10 === 5 ? traces : []) {
        let stackId: number | undefined;
        for (const name of path.split(" ").filter(Boolean)) {
          const frame = { name, resourceId: name < "a" ? 1 : 0, line: name.length, column: 7 };
          stackId = trace.stacks.push({ frameId: trace.frames.push(frame) - 1, parentId: stackId }) - 1;
        }
        trace.samples.push({ timestamp: nowMs, stackId });
      }
    }
  }
  async function play(count: number, work = () => run(4, "loop"), restMs = 12) {
    for (let i = 0; i < count; i++) {
      measure.frame();
      await new Promise(setImmediate);
      work();
      run(restMs);
    }
  }
  function code(from = 0, to = Infinity) {
    frames.drain(channel.now());
    return codeIn({ range: () => batches } as never, { from, to });
  }
  return { run, play, code, profiler, measure, frames, traces };
}

test("a steady game sends no sample, and a hitch sends its own and those around it", async () => {
  const { run, play, code } = setUp();
  await play(200);
  await play(1, () => [run(20, "loop draw"), run(100, "loop think findPath SORT")], 0);
  await play(200);
  const { sampling, samples } = code();
  expect(sampling).toBe("on");
  expect(samples.map(({ t }) => t)).toEqual(Array.from({ length: 32 }, (_, i) => 3105 + 10 * i));
  expect(blameFunction(code(3200, 3320), 35)).toEqual({
    text: "10 of 12 stack samples are in findPath (game.js:8:7), called from think ← loop, and most of those in SORT (index.js:4:7).",
    stack: ["findPath", "think", "loop"].map((name) => ({
      name,
      file: "http://host/game.js",
      line: name.length,
      column: 7,
    })),
  });
  const calls = sampledCalls(code(3200, 3320).samples).map(({ called, depth, samples }) => [
    called.name,
    depth,
    samples,
  ]);
  expect(calls.join(" ")).toBe("loop,0,12 draw,1,2 think,1,10 findPath,2,10 SORT,3,10");
});

test.each([
  ["a function that calls itself", ["loop fill fill", "loop fill fill fill"], /^12 of 12 .* in fill .* from loop\.$/],
  ["the caller of several that share the time", ["loop load a", "loop load b", "loop load c"], /in load /],
  ["a library, if no function of the game's is on the stack", ["TICK DRAW"], /in DRAW .* from TICK\.$/],
  ["no function if none ran", [""], /^12 of 12 stack samples show no script/],
  ["the deepest level that is sent", [`${"down ".repeat(256)}bottom`], /in down /],
])("a hitch names %s", async (_, paths, text) => {
  const { run, play, code } = setUp();
  await play(10);
  await play(1, () => paths.map((path) => run(120 / paths.length, path)), 0);
  await play(2);
  expect(blameFunction(code(160, 280), 35)?.text).toMatch(text);
});

test("a game that stays slow sends a part of its samples, unless its thread is mostly free", async () => {
  for (const [workMs, least, most] of [
    [30, 40, 120],
    [3, 0, 0],
  ]) {
    const { run, play, code } = setUp();
    await play(200, () => run(workMs, "loop"), 33 - workMs);
    const { length } = code(1000).samples;
    expect([length >= least, length <= most]).toEqual([true, true]);
  }
});

test("a pause is no slow frame, and a hidden page is not sampled", async () => {
  const { run, play, code, profiler, frames, traces } = setUp();
  await play(5);
  profiler.pause("menu");
  run(500);
  await play(5);
  frames.setHidden(660, true);
  expect(traces.size).toBe(0);
  frames.setHidden(660, false);
  await play(5);
  expect([traces.size, code().samples]).toEqual([1, []]);
});

test("a page that may not sample says so, and its long callbacks name a hitch", async () => {
  const { run, play, code, measure } = setUp(false);
  await play(1, () => run(120), 0);
  await play(1);
  measure.callback(136, { name: "loop", file: resources[0], offset: 275, ms: 119, by: "FrameRequestCallback" });
  expect(code().sampling).toBe("forbidden");
  expect(blameFunction(code(0, 120), 35)?.text).toBe(
    "The callback loop (game.js, character 275), called by FrameRequestCallback, took 119 ms.",
  );
});

test("a script's address leaves without its password, query or content", () => {
  const addresses = ["https://me:pw@host/@fs/a.js?token=1#b", "data:text/javascript,secret()", "blob:http://h/1"];
  expect(addresses.map(withoutSecrets)).toEqual(["https://host/@fs/a.js", "", "blob:http://h/1"]);
});

test.each([
  [{ stacks: [{ name: "a", parent: 0 }] }, /code.stacks\[0\].parent: must be the index of an earlier stack/],
  [{ samples: [{ t: 0, ms: 10, stack: 0 }] }, /code.samples\[0\].stack: must be an index into stacks/],
])("stacks that do not fit together are left out of their message, and named: %j", (code, fault) => {
  const { value } = readUp("profile", { frames: [], code });
  expect(value.code).toBeUndefined();
  expect(kinds.profile.flaw(value)).toMatch(fault);
});
