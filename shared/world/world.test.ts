import fc from "fast-check";
import { expect, test } from "vitest";
import { readBody, toBodyFrame, toPlainPhysics } from "../kinds/physics/body-frame.ts";
import { PhysicsPacker } from "../kinds/physics/physics-packer.ts";
import { kinds, readUp } from "../protocol/registry.ts";
import { place } from "../timeline/entry.ts";
import { Timeline } from "../timeline/timeline.ts";
import { slotOf } from "./family.ts";
import { Placement, Standing } from "./placement.ts";
import { stateOf } from "./state.ts";
import { worldOf } from "./world-steps.ts";

const onWire = (value) => JSON.parse(JSON.stringify(value));
const origin = { x: 0, y: 0 };
const read = (json) => readUp("physics", json).value;

function timelineOf(payloads) {
  const timeline = new Timeline();
  for (const [seq, payload] of payloads.entries()) {
    timeline.add({ ...place(readUp("physics", onWire({ ...payload, seq })), payload.t), id: seq });
  }
  return timeline;
}

/** As a mirror's frames. */
const fineFrame = (step, t) => ({ ...toBodyFrame(step, t), digits: [] });

test("parents, scale, colour, state, cameras and looks come through the packed form", () => {
  const look = { type: "material", name: "paint", model: "basic", values: { color: [1, 0, 0] } };
  const kart = { id: 1, parent: 0, shape: "kart", position: { x: 1, y: 2 }, scale: { x: 2, y: 3, z: 4 } };
  const camera = { position: { x: 0, y: 5, z: 9 }, rotation: { x: 0, y: 0, z: 0, w: 1 }, fov: 50 };
  const steps = [
    {
      camera,
      bodies: [
        { id: 0, position: origin, visible: true },
        { ...kart, color: "red", state: { hp: 7 } },
      ],
      looks: [look],
    },
    {
      camera,
      insets: [{ position: origin, height: 9 }],
      bodies: [{ ...kart, parent: "road", visible: false, state: { hp: 6, ai: "flee" } }],
    },
    { bodies: [{ ...kart, morphs: [0.5] }] },
  ];
  const payloads = new PhysicsPacker().pack(steps.map(toBodyFrame));
  expect(payloads).toHaveLength(1);
  const decoded = worldOf(timelineOf(payloads)).steps(0, 10);
  expect(decoded.map(toPlainPhysics)).toEqual(steps.map((step) => ({ ...step, contacts: [] })));
  // The body is back in its first slot, and not in its latest.
  expect(readBody(decoded[2], slotOf(decoded[2], 1)).parent).toBe(0);
});

test("a mirror's values are within a quantum while they move, and all but exact once they rest", () => {
  const move = fc.oneof(
    fc.constant(0),
    fc.integer({ min: -1e7, max: 1e7 }).map((n) => n / 777_777),
  );
  const batch = fc.array(fc.tuple(fc.integer({ min: 0, max: 90 }), move), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(fc.array(batch, { minLength: 1, maxLength: 8 }), (batches) => {
      let [t, x] = [0, 0];
      const sent = [];
      const packer = new PhysicsPacker();
      const frameAfter = ([ms, by]) => {
        t += ms;
        x += by;
        sent.push(x);
        return fineFrame({ bodies: [{ id: 1, position: { x, y: 0 } }] }, t);
      };
      const payloads = [...batches, [[40, 0]]].flatMap((steps) => packer.pack(steps.map(frameAfter)));
      const world = worldOf(timelineOf(payloads));
      const xs = Array.from(world.walk(0, Infinity), (frame) => frame.values[1]);
      expect(world.steps(0, Infinity).map((frame) => frame.values[1])).toEqual(xs);
      for (const [i, value] of sent.entries()) expect(Math.abs(xs[i] - value)).toBeLessThanOrEqual(0.001);
      expect(xs.at(-1)).toBeCloseTo(x, 5);
    }),
  );
});

test("bodies that stand still cost nothing between keyframes, which come seldom but bound a seek", () => {
  const still = Array.from({ length: 500 }, (_, id) => ({ id, position: { x: id / 7, y: 0 } }));
  const packer = new PhysicsPacker();
  const payloads = Array.from({ length: 350 }, (_, i) =>
    packer.pack([fineFrame({ bodies: [...still, { id: "mover", position: { x: i, y: 0 } }] }, i * 200)]),
  ).flat();
  expect(payloads.filter(({ key }) => key).map(({ t }) => t)).toEqual([0, 30_000, 60_000]);
  expect(payloads[100].columns).toEqual({ x: { slots: [500], deltas: [1000] } });
  const step = worldOf(timelineOf(payloads)).stepAt(59_900);
  expect([readBody(step, 500).position.x, readBody(step, 3).position.x]).toEqual([299, expect.closeTo(3 / 7, 5)]);
});

test("a body stands in its parent's space and is hidden with it, however long the chain", () => {
  const chain = Array.from({ length: 30_000 }, (_, i) => ({ id: i, parent: i + 1, position: { x: 1, y: 0 } }));
  const top = { id: 30_000, position: origin, angle: Math.PI / 2, scale: { x: 2, y: 2 }, visible: false };
  const { matrices, standings } = new Placement().place({ step: toBodyFrame({ bodies: [...chain, top] }, 0) });
  expect([matrices[12], matrices[13], standings[0]]).toEqual([
    expect.closeTo(0),
    expect.closeTo(60_000),
    Standing.hidden,
  ]);
});

test("a cycle of parents is named, and its bodies stand by themselves", () => {
  const bodies = [3, 2, 1, 2].map((parent, id) => ({ id, parent, position: { x: 1, y: 0 } }));
  expect(kinds.physics.flaw(read({ bodies }))).toMatch(/parents of body 2 form a cycle/);
  expect(kinds.physics.flaw(new PhysicsPacker().pack([toBodyFrame({ bodies }, 0)])[0])).toMatch(/cycle/);
  expect(kinds.physics.flaw(read({ bodies: bodies.slice(0, 2) }))).toBeUndefined();
  const { standings, matrices } = new Placement().place({ step: toBodyFrame({ bodies }, 0) });
  expect([...standings.slice(0, 4)]).toEqual([Standing.shown, Standing.looped, Standing.looped, Standing.shown]);
  expect([0, 1, 2, 3].map((slot) => matrices[slot * 16 + 12])).toEqual([3, 1, 1, 2]);
});

test("a body's own fields join its state, and what cannot is named with the remedy", () => {
  const step = read({ bodies: [{ id: 1, position: origin, hp: 7, bag: ["key"], state: { ai: "flee", gone: null } }] });
  expect(step.bodies[0].state).toEqual({ hp: 7, ai: "flee" });
  expect(kinds.physics.flaw(step)).toMatch(/"bag" is not shown.*"state"/);
});

test("state is copied only when it changes", () => {
  const source = { hp: 7, name: "a", alive: true, nested: {}, nan: Number.NaN };
  const state = stateOf(source);
  expect(state).toEqual({ hp: 7, name: "a", alive: true });
  expect(stateOf(source, state)).toBe(state);
  expect(stateOf({ hp: 7, name: "a" }, state)).toEqual({ hp: 7, name: "a" });
  expect([stateOf({}, state), stateOf(undefined)]).toEqual([undefined, undefined]);
  expect([stateOf("idle"), stateOf(["idle"])]).toEqual([undefined, undefined]);
});
