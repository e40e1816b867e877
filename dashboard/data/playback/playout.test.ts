import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { expect, test } from "vitest";
import { Timeline } from "../../../shared/timeline/timeline.ts";
import { Playout } from "./playout.ts";

const FRAME_MS = 1000 / 60;
/** The page's clock and the game's have nothing in common. */
const CLOCK_OFFSET_MS = 123_456;

/** Plays batches of five steps at 50 Hz over a network that keeps their order. Returns each frame's lag and pace. */
function play(seconds: number, delayOf: (t: number) => number) {
  const [timeline, playout] = [new Timeline(), new Playout()];
  const frames = [];
  let batch = { seq: 0, t: 0, arrives: 80 + delayOf(0) };
  for (let gameT = 0, lastT = 0; gameT < seconds * 1000; gameT += FRAME_MS) {
    while (batch.arrives <= gameT) {
      const { seq, t, arrives } = batch;
      timeline.add({ kind: "physics", id: seq, seq, t, endT: t + 80, standsAlone: true, value: { bodies: [] } });
      playout.observe(timeline, arrives + CLOCK_OFFSET_MS);
      batch = { seq: seq + 1, t: t + 100, arrives: Math.max(arrives, t + 180 + delayOf(t)) };
    }
    const t = playout.timeAt(gameT + CLOCK_OFFSET_MS);
    frames.push({ gameT, behindMs: gameT - t, pace: (t - lastT) / FRAME_MS });
    lastT = t;
  }
  return (fromSecond: number, toSecond = seconds) =>
    frames.filter(({ gameT }) => gameT >= fromSecond * 1000 && gameT < toSecond * 1000);
}

const uneven = (frames) => frames.filter(({ pace }) => Math.abs(pace - 1) > 0.101);
const mostBehind = (frames) => Math.max(...frames.map(({ behindMs }) => behindMs));

test("on a clean network motion is even, and at most 200 ms behind the game", () => {
  const frames = play(20, () => 5)(0.5);
  expect(uneven(frames)).toEqual([]);
  expect(mostBehind(frames)).toBeLessThan(200);
});

test.each([1, 2, 3, 4, 5])("under 100 ms of jitter no frame stalls or jumps (seed %i)", (seed) => {
  const random = xoroshiro128plus(seed);
  const frames = play(120, () => 5 + 100 * uniformFloat64(random))(3);
  expect(uneven(frames)).toEqual([]);
  expect(mostBehind(frames)).toBeLessThan(300);
});

test("a stall is not waited out, time never goes back, and the buffer shrinks again", () => {
  const between = play(30, (t) => (t === 5000 ? 4000 : 5));
  expect(between(1).filter(({ pace }) => pace < 0)).toEqual([]);
  expect(mostBehind(between(10))).toBeLessThan(600);
  expect(mostBehind(between(22))).toBeLessThan(200);
});
