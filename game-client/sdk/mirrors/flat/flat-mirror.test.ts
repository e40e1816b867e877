import fc from "fast-check";
import { expect, test } from "vitest";
import { toPlainPhysics } from "../../../../shared/kinds/physics/body-frame.ts";
import { slotOf } from "../../../../shared/world/family.ts";
import { flatLookName, Paint, Turn } from "../../../../shared/world/paint.ts";
import { Placement } from "../../../../shared/world/placement.ts";
import { worldOf } from "../../../../shared/world/world-steps.ts";
import { recordedRuntime } from "../../../../tests/support/recorded-runtime.ts";
import { GameChannel } from "../../game-channel.ts";
import { StepRecorder } from "../../step-recorder.ts";
import { FlatMirror } from "./flat-mirror.ts";
import { makeRise } from "./order-keys.ts";
import { nineSlice } from "./shapes.ts";
import { showTiles } from "./tile-layer.ts";

const SCREEN = { canvas: { width: 8, height: 8 }, width: 8, height: 8, background: 0xff000000, isSmooth: false };
const box = (x, y, width, height) => ({ x, y, width, height });
const square = (size) => ({ kind: "Square", pieces: [{ quads: [{ box: box(0, 0, size, size) }] }] });

function mirrored(walk, options = {}) {
  const { post, timeline, game } = recordedRuntime();
  const problems = [];
  const channel = Object.assign(
    new GameChannel(
      () => game.t,
      (one) => problems.push(one),
    ),
    { post },
  );
  const steps = new StepRecorder(channel);
  const read = (world) => {
    world.screen(SCREEN);
    walk(world);
  };
  const mirror = new FlatMirror({ channel, steps }, () => ({ close() {} }), { name: "mirrorToy()", options, read });
  async function seen() {
    game.t += 34;
    const before = game.bytes;
    mirror.rendered();
    await mirror.settle();
    steps.flush();
    const step = worldOf(timeline).stepAt(Infinity);
    const plain = toPlainPhysics(step);
    const body = (label) => plain.bodies.find((one) => one.label === label);
    const look = (label) => plain.looks.find(({ name }) => name === flatLookName(body(label).paint.look));
    return { ...plain, step, body, look, bytes: game.bytes - before };
  }
  return { seen, game, problems, mirror };
}

function visit(parent, objects) {
  for (const object of objects) {
    const node = parent.child(object);
    if (!node) continue;
    node.name(object.name);
    node.place(object.x ?? 0, 0, 0, 1, 1);
    node.paint(Paint.alpha, object.alpha ?? 1);
    node.state(object.state);
    if (node.changed(object.size)) node.show(object.size && square(object.size));
    if (object.isHidden) node.hide();
    else visit(node, object.children ?? []);
  }
}

test("whatever a game does to its tree, the twin has the same objects in the same order", async () => {
  const index = fc.nat(7);
  const act = fc.record({
    who: index,
    into: fc.option(index),
    at: index,
    size: fc.nat(2),
    isHidden: fc.boolean(),
    leaves: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.array(act, { maxLength: 4 }), { maxLength: 12 }), async (frames) => {
      const objects = Array.from({ length: 8 }, (_, i) => ({ name: `o${i}`, children: [] }));
      const top = [...objects];
      const { seen, mirror } = mirrored(({ root }) => visit(root, top));
      for (const acts of frames) {
        for (const { who, into, at, size, isHidden, leaves } of acts) {
          const object = Object.assign(objects[who], {
            size,
            isHidden: isHidden && leaves,
            alpha: 1 - size / 4,
            x: at,
          });
          for (const list of [top, ...objects.map(({ children }) => children)])
            if (list.includes(object)) list.splice(list.indexOf(object), 1);
          if (!leaves || isHidden) (into !== null && into < who ? objects[into].children : top).splice(at, 0, object);
        }
        const { bodies, look } = await seen();
        const inTwin = (parent) =>
          bodies
            .filter((body) => body.parent === parent)
            .sort((a, b) => a.paint.order - b.paint.order)
            .map(({ id, label, position, paint, visible }) => [
              label,
              position.x,
              paint.alpha ?? 1,
              paint.look ? look(label).pieces[0].stamps[2] : 0,
              visible && inTwin(id),
            ]);
        const inGame = (list) =>
          list.map(({ name, x = 0, alpha = 1, size = 0, isHidden, children }) => [
            name,
            x,
            alpha,
            size,
            !isHidden && inGame(children),
          ]);
        expect(inTwin(undefined)).toEqual(inGame(top));
      }
      mirror.stop();
    }),
    { numRuns: 60 },
  );
});

test("one object that comes, goes or fades among a thousand costs its own bytes, and not its state again", async () => {
  const top = Array.from({ length: 1000 }, (_, i) => ({
    name: `o${i}`,
    size: 4,
    x: i,
    state: { story: "x".repeat(500) },
  }));
  const { seen } = mirrored(({ root }) => visit(root, top));
  expect((await seen()).looks.filter(({ type }) => type === "flat")).toHaveLength(1);
  for (const change of [
    () => top.splice(3, 0, { name: "new", size: 4 }),
    () => top.shift(),
    () => top.push(top.shift()),
    () => Object.assign(top[9], { alpha: 0.5 }),
  ]) {
    change();
    expect((await seen()).bytes).toBeLessThan(400);
  }
  expect((await seen()).bytes).toBeLessThan(140);
});

test("keys rise, and many arrivals in one place move few others", () => {
  const keys = Array(1000).fill(Number.NaN);
  makeRise(keys);
  let moved = 0;
  for (let i = 0; i < 1000; i++) {
    keys.splice(500 + (i % 2 ? i : 0), 0, Number.NaN);
    const before = [...keys];
    makeRise(keys);
    moved += keys.filter((key, at) => key !== before[at]).length - 1;
    expect(keys.every((key, at) => Number.isInteger(key) && !(key <= keys[at - 1]))).toBe(true);
  }
  expect(moved).toBeLessThan(10_000);
});

test.each([[[1, 0.5, -0.3, 2]], [[-2, 0, 0.4, 1]], [[0, 1, 1, 0]]])(
  "a matrix that skews or mirrors arrives as it is: %j",
  async (matrix) => {
    const { seen } = mirrored(({ root }) => root.child("a").placeByMatrix(...matrix, 30, 40));
    const { step, bodies } = await seen();
    const at = slotOf(step, bodies[0].id) * 16;
    const { matrices } = new Placement().place({ step });
    expect([0, 1, 4, 5, 12, 13].map((i) => matrices[at + i])).toEqual(
      [...matrix, 30, 40].map((one) => expect.closeTo(one, 2)),
    );
  },
);

test("of a large layer of tiles, only the run with a changed tile is sent again", async () => {
  const tiles = Array.from({ length: 200 * 100 }, (_, i) => i % 7);
  const layer = {
    ...{ columns: 200, rows: 100, keyAt: (x, y) => tiles[y * 200 + x] },
    tileAt: (x, y) => ({ quad: { box: box(x * 16, y * 16, 16, 16), argb: 0xff000000 + tiles[y * 200 + x] } }),
  };
  const { seen } = mirrored((world) => showTiles(world, world.root.child("map"), layer));
  const first = await seen();
  tiles[12_345] = 99;
  const second = await seen();
  expect(second.bytes).toBeLessThan(first.bytes / 40);
  expect(JSON.stringify(second.looks)).toContain(String(0xff000000 + 99));
});

test("a shape that keeps changing stays within its budget", async () => {
  let wave = 0;
  const rope = () => ({
    kind: "Rope",
    pieces: [{ xy: Array.from({ length: 600 }, (_, i) => 99 * Math.sin(i * wave)) }],
  });
  const { mirror, game, seen } = mirrored(({ root }) => root.child("rope")?.showChanging(rope), {
    changingArtBytesPerSecond: 100,
  });
  for (; wave < 300; wave++) {
    game.t += 34;
    mirror.rendered();
  }
  await seen();
  expect(game.bytes).toBeLessThan(60_000);
});

test("an adapter that throws is named to the game, and the next frame is whole", async () => {
  const top = [{ name: "a", size: 1 }];
  const { seen, problems, mirror, game } = mirrored(({ root }) => visit(root, top));
  await seen();
  top.push({ name: "b", children: [null] });
  game.t += 34;
  mirror.rendered();
  top[1].children = [];
  expect((await seen()).bodies.map(({ label }) => label).sort()).toEqual(["a", "b"]);
  expect(problems).toEqual([expect.stringContaining("mirrorToy() could not read")]);
});

test("slices take the right part of a frame that lies turned in its atlas", () => {
  const quad = { box: box(0, 0, 40, 20), frame: box(100, 200, 20, 40), turn: Turn.clockwise };
  const borders = { left: 10, top: 5, right: 10, bottom: 5 };
  const slices = nineSlice({ ...quad, box: box(0, 0, 400, 200), size: quad.box, borders });
  expect(slices[0]).toMatchObject({ box: box(0, 0, 10, 5), frame: box(115, 200, 5, 10) });
  expect(slices[8]).toMatchObject({ box: box(390, 195, 10, 5), frame: box(100, 230, 5, 10) });
});
