import { expect, test } from "vitest";
import { type Frame, playFrames, toBatches } from "../../tests/support/simulated-frames.ts";
import { analyse } from "./analyzer.ts";
import { spanOf } from "./span.ts";
import { MAX_ZONE_NAMES, MAX_ZONE_PATHS, OTHER_ZONES } from "./zone-tree.ts";

const zone = (name: string, ms: number, depth = 0, thread?: string) => ({ name, ms, depth, thread });
const analyseFrames = (frames: Frame[], span = spanOf()) => analyse(toBatches(frames), [span]);
const totalsOf = (frames: Frame[]) => analyseFrames(frames).zones.map((z) => [z.name, z.calls, z.totalMs, z.selfMs]);

test("self time is a zone's time less that of its direct children, on its own thread", () => {
  const frames = [
    {
      t: 0,
      ms: 16,
      zones: [zone("Update", 10), zone("AI", 6, 1), zone("Path", 4, 2), zone("AI", 1, 1), zone("Path", 7, 0, "Jobs")],
    },
    { t: 16, ms: 17, zones: [zone("Update", 3)] },
  ];
  expect(totalsOf(frames)).toEqual([
    ["Update", 2, 13, 6],
    ["Path", 2, 11, 11],
    ["AI", 2, 7, 3],
  ]);
  const { tree, zones } = analyseFrames(frames);
  expect(tree.map((node) => `${node.depth} ${node.name} ${node.totalMs}`)).toEqual([
    "0 Main 13",
    "1 Update 13",
    "2 AI 7",
    "3 Path 4",
    "0 Jobs 7",
    "1 Path 7",
  ]);
  expect(zones[0]?.frameMs).toMatchObject({ count: 2, min: 3, max: 10 });
  expect(zones[2]?.frameMs).toMatchObject({ count: 1, median: 7 });
});

test.each([
  ["parents first", [0, 1, 2, 3], [0, 0, 5, 5]],
  ["parents first, with every start left at 0", [0, 1, 2, 3], [0, 0, 0, 0]],
  ["as they end", [1, 0, 3, 2], [0, 0, 5, 5]],
  ["by depth", [0, 2, 1, 3], [0, 0, 5, 5]],
  ["with a child before its parent and after another zone", [0, 1, 3, 2], [0, 0, 5, 5]],
])("zones listed %s keep their parents", (_, order, starts) => {
  const calls = [zone("Update", 5), zone("AI", 2, 1), zone("Render", 7), zone("Cull", 3, 1)];
  const zones = order.flatMap((i) => calls.slice(i, i + 1).map((call) => ({ ...call, start: starts[i] })));
  expect(totalsOf([{ t: 0, ms: 16, zones }])).toEqual([
    ["Render", 1, 7, 4],
    ["Update", 1, 5, 3],
    ["Cull", 1, 3, 3],
    ["AI", 1, 2, 2],
  ]);
});

test("recursion counts its time once", () => {
  const frames = [{ t: 0, ms: 16, zones: [zone("Search", 9), zone("Score", 7, 1), zone("Search", 5, 2)] }];
  expect(totalsOf(frames)).toEqual([
    ["Search", 2, 9, 7],
    ["Score", 1, 7, 2],
  ]);
  expect(analyseFrames(frames).zones[0]?.frameMs.max).toBe(9);
});

test("skipped depths and children longer than their parent give no negative time", () => {
  expect(totalsOf([{ t: 0, ms: 16, zones: [zone("Outer", 2, 3), zone("Inner", 5, 9)] }])).toEqual([
    ["Inner", 1, 5, 5],
    ["Outer", 1, 2, 0],
  ]);
});

test("a range holds the frames that begin in it, and what was not measured is absent", () => {
  const frames = [0, 10, 20, 30].map((t) => ({ t, ms: 10, cpuMs: t === 10 ? 4 : undefined }));
  const analysis = analyseFrames(frames, { from: 10, to: 30 });
  expect(analysis).toMatchObject({ frames: 2, cpuMs: { count: 1, mean: 4 }, gpuMs: undefined });
  expect(analyseFrames(frames, { from: 31, to: 99 })).toMatchObject({ frames: 0, frameMs: undefined, zones: [] });
});

test("the ten worst frames, and all else, do not depend on the order of the messages", () => {
  const frames = playFrames(10, (t) => ({
    ms: 10 + (Math.floor(t) % 13),
    zones: [zone(`Z${Math.floor(t) % 3}`, 1.5)],
  }));
  const analysis = analyseFrames(frames);
  const worst = frames.toSorted((a, b) => b.ms - a.ms).slice(0, 10);
  expect(analysis.worst).toEqual(worst.map(({ t, ms }) => ({ t, ms })));
  const backwards = analyse(toBatches(frames).reverse(), [spanOf()]);
  expect({ ...backwards, tree: [] }).toEqual({ ...analysis, tree: [] });
});

test("names past the limit are counted under one name, and no time is lost", () => {
  const frames = Array.from({ length: MAX_ZONE_NAMES + 50 }, (_, t) => ({ t, ms: 1, zones: [zone(`Enemy ${t}`, 1)] }));
  const { zones, foldedCalls } = analyseFrames(frames);
  expect(zones).toHaveLength(MAX_ZONE_NAMES + 1);
  expect(zones[0]).toMatchObject({ name: OTHER_ZONES, totalMs: 50 });
  expect(foldedCalls).toBe(50);
});

test("paths past the limit are folded too", () => {
  const frames = Array.from({ length: 200 * 200 }, (_, t) => ({
    t,
    ms: 1,
    zones: [zone(`A${t % 200}`, 1), zone(`B${Math.floor(t / 200)}`, 0.5, 1)],
  }));
  const { tree, zones } = analyseFrames(frames);
  expect(tree.length).toBeLessThan(MAX_ZONE_PATHS + 300);
  expect(zones.reduce((sum, { selfMs }) => sum + selfMs, 0)).toBe(frames.length);
});
