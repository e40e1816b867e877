import { expect, test } from "vitest";
import { Loop, type System } from "./loop.ts";

function loopWith(...systems: System[]) {
  const frames: { zones: string; fixedSteps?: number; droppedMs?: number }[] = [];
  const clock = { nowMs: 0 };
  const frame = () => frames[frames.length - 1];
  const profiler = {
    beginFrame: () => frames.push({ zones: "" }),
    endFrame() {},
    begin: (name: string) => (frame().zones += `${name}(`),
    end: () => (frame().zones += ")"),
    counter: (name: string, value: number) => Object.assign(frame(), { [name]: value }),
  };
  const loop = new Loop({ profiler: profiler as never, now: () => clock.nowMs });
  for (const system of systems) loop.add(system);
  const tick = (...times: number[]) => {
    for (clock.nowMs of times) loop.tick(clock.nowMs);
  };
  return { loop, frames, tick };
}

const nothing = () => {};
const refreshes = (hz: number) => Array.from({ length: hz }, (_, i) => (i * 1000) / hz);

test("a frame reports its phases in order, with Physics inside each fixed step, and draws between steps", () => {
  let blend = 0;
  const phases = { input: nothing, physics: nothing, update: nothing, ai: nothing, lateUpdate: nothing };
  const { frames, tick } = loopWith({ ...phases, render: (at) => (blend = at) });
  tick(0, 45);
  expect(frames[1]).toEqual({
    zones: "Input()FixedUpdate(Physics())FixedUpdate(Physics())Update()AI()LateUpdate()Render()",
    fixedSteps: 2,
    droppedMs: 0,
  });
  expect(blend).toBe(0.25);
});

test("a frame's time is clamped to a third of a second, and the rest is reported and never made up", () => {
  const { frames, tick } = loopWith();
  tick(0, 1000, 1020);
  expect(frames[1].droppedMs).toBeCloseTo(666.67, 1);
  expect(frames.map(({ fixedSteps }) => fixedSteps)).toEqual([0, 16, 1]);
});

test("time spent hidden is not dropped time", () => {
  const { loop, frames, tick } = loopWith();
  tick(0);
  loop.resume();
  tick(60_000);
  expect(frames[1]).toMatchObject({ fixedSteps: 0, droppedMs: 0 });
});

test("time scales multiply and slow only the fixed steps", () => {
  let updatedMs = 0;
  const { frames, tick } = loopWith(
    { timeScale: () => 0.5 },
    { timeScale: () => 0.5, update: (ms) => (updatedMs += ms) },
  );
  tick(0, 160);
  expect([frames[1].fixedSteps, updatedMs]).toEqual([2, 160]);
});

test("each of a frame's steps stands at the time that it was due", () => {
  const times: number[] = [];
  const { loop, tick } = loopWith({ fixedUpdate: () => times.push(loop.stepT) });
  tick(0, 70, 100);
  expect(times).toEqual([20, 40, 60, 80, 100]);
});

test.each([
  [30, 60],
  [20, 60],
  [45, 60],
  [60, 144],
])("a cap of %i on a display of %i Hz gives that many frames", (cap, hz) => {
  const { loop, frames, tick } = loopWith();
  loop.frameCap = cap;
  tick(...refreshes(hz));
  expect(Math.abs(frames.length - cap)).toBeLessThanOrEqual(1);
});
