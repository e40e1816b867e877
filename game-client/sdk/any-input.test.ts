import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { toPlainPhysics } from "../../shared/kinds/physics/body-frame.ts";
import { upTopic } from "../../shared/protocol/topics.ts";
import { readEntry } from "../../shared/timeline/entry.ts";
import { Timeline } from "../../shared/timeline/timeline.ts";
import { worldOf } from "../../shared/world/world-steps.ts";
import { damagedJson } from "../../tests/support/damage.ts";
import { worldStep } from "../../tests/support/moving-world.ts";
import { createTwin } from "./create-twin.ts";
import { Encoder } from "./uplink/encoder.ts";
import { payloadChecker } from "./uplink/payload-checker.ts";
import { readSettings } from "./uplink/settings.ts";

const OPTIONS = { url: "ws://127.0.0.1:1", game: "g", onProblem() {} };

/** The SDK as far as its payloads, which a timeline reads. Orders are cloned on the way, as for a worker. */
function start(options, { hasRoom = () => true, stored } = {}) {
  const timeline = new Timeline();
  const messages = [];
  const runtime = {
    defaultDevice: () => "d",
    platform: () => "test",
    configMemory: () => ({ read: () => stored, write() {} }),
    heapBytes: () => undefined,
    watch: () => () => {},
    startUplink(given) {
      const encoder = new Encoder(
        readSettings(given, ["ws"]),
        (bytes) => bytes,
        () => {},
      );
      return (posted) => {
        if (!hasRoom()) throw new RangeError("no room");
        const order = structuredClone(posted);
        for (const { kind, count } of order.losses ?? []) if (kind) encoder.skip(kind, count);
        const made =
          order.type === "json" ? encoder.json(order.kind, order.t, order.json) : encoder[order.type]?.(order);
        for (const { kind, payload } of [made ?? []].flat().map((one) => one.number?.()() ?? one))
          messages.push({ topic: upTopic(given, kind), payload });
      };
    },
  };
  const twin = createTwin(options, runtime, {});
  return {
    twin,
    read() {
      twin.close();
      for (const [id, message] of messages.splice(0).entries()) {
        const { t } = JSON.parse(Buffer.from(message.payload));
        timeline.add(readEntry({ ...message, id, t }, { maxJsonDepth: 64 }));
      }
      return timeline;
    },
  };
}

const anything = fc.oneof(
  fc.anything({ maxDepth: 1, withBigInt: true, withMap: true, withTypedArray: true, withNullPrototype: true }),
  fc.constantFrom(() => {}, Symbol("odd"), null, undefined, "", -1, 1e300),
);

test("any options give a twin that can be called, and a closed one names the option at fault", async () => {
  const names = ["url", "game", "device", "tags", "config", "onConfig", "commands", "onConnection", "now", "quanta"];
  const wrong = fc.dictionary(fc.constantFrom(...names, "storage", "profileBatchMs", "maxQos"), anything, {
    maxKeys: 2,
  });
  const property = fc.asyncProperty(wrong, async (options) => {
    const { twin } = start({ ...OPTIONS, ...options });
    await undefined;
    twin.event("shot");
    expect(twin.connection.reason ?? "none").toMatch(new RegExp(`^(none|option (${Object.keys(options).join("|")}))`));
    twin.close();
  });
  await fc.assert(property, { numRuns: 300 });
});

test("whatever a game passes as physics or to the profiler, no call throws and every payload can be read", () => {
  const step = { t: 0, ...worldStep(2, 0), contacts: [{ a: 0, b: "b", point: { x: 1, y: 2 }, impulse: 1 }] };
  const physics = fc.oneof(
    anything,
    damagedJson(step).map(JSON.parse),
    anything.map((id) => ({ bodies: [{ ...step.bodies[0], id }] })),
  );
  const call = fc.oneof(
    { weight: 2, arbitrary: physics.map((input) => (twin) => twin.physics(input)) },
    fc.tuple(anything, anything).map((args) => (twin) => twin.event(...args)),
    fc
      .tuple(
        fc.constantFrom("beginFrame", "endFrame", "begin", "end", "counter", "pause", "watchRenderer"),
        anything,
        anything,
      )
      .map(
        ([name, ...args]) =>
          (twin) =>
            twin.profiler[name](...args),
      ),
    fc.tuple(anything, fc.oneof(anything, damagedJson([{ name: "a", ms: 1, start: 0, depth: 0 }]).map(JSON.parse))).map(
      ([name, zones]) =>
        (twin) =>
          twin.profiler.thread(name).add(zones),
    ),
  );
  const property = fc.property(fc.array(call), (calls) => {
    const { twin, read } = start(OPTIONS);
    twin.profiler.beginFrame();
    twin.profiler.endFrame();
    for (const one of calls) one(twin);
    expect(read().range("profile")).not.toEqual([]);
  });
  fc.assert(property, { numRuns: 300 });
});

test("bodies that are no array are refused, and the steps around them are right", () => {
  const { twin, read } = start(OPTIONS);
  for (const bodies of [7, [{ id: "a", position: { x: 1, y: 2 } }], {}]) twin.physics({ bodies });
  expect(worldOf(read()).stepAt(Infinity)).toMatchObject({ roster: [{ id: "a" }] });
});

test("a body's own field is named, whichever body has it and whenever it gains it", async () => {
  const problems = [];
  const { twin } = start({ ...OPTIONS, onProblem: (problem) => problems.push(problem) });
  const bodies = [0, 1, 2, 3].map((id) => ({ id, position: { x: id, y: 0 }, ...(id === 2 && { hp: 7 }) }));
  twin.physics({ bodies });
  bodies[1].ammo = 3;
  for (const _ of bodies) twin.physics({ bodies });
  await undefined;
  twin.close();
  expect(problems).toEqual(["hp", "ammo"].map((field) => `A body's "${field}" is not sent; put it into "state".`));
});

test.each([
  ["state", "idle"],
  ["state", ["idle"]],
  ["scale", 2],
  ["scale", { width: 2 }],
  ["color", 0xff0000],
  ["visible", 0],
  ["morphs", "wolf"],
  ["parent", { update() {} }],
])("a body's own %s of %o is left out and named, and the body is sent", async (field, value) => {
  const problems = [];
  const { twin, read } = start({ ...OPTIONS, onProblem: (problem) => problems.push(problem) });
  const body = { id: 1, position: { x: 1, y: 2 }, angle: 0.5 };
  for (const step of [1, 2]) twin.physics({ step, bodies: [{ ...body, [field]: value }] });
  await undefined;
  expect(toPlainPhysics(worldOf(read()).stepAt(Infinity))).toEqual({ step: 2, bodies: [body], contacts: [] });
  expect(problems).toEqual([expect.stringContaining(`A body's "${field}" is not sent`)]);
});

test.each([
  [{ camera: "main" }, "camera", undefined],
  [{ camera: { x: 1, y: 2, zoom: 3 } }, "camera", undefined],
  [{ camera: { position: { x: 3, y: 4 } }, insets: { top: 20 } }, "insets", { position: { x: 3, y: 4 } }],
])("a step with the game's own %o is sent without it", async (own, field, camera) => {
  const problems = [];
  const { twin, read } = start({ ...OPTIONS, onProblem: (problem) => problems.push(problem) });
  const bodies = [{ id: 1, position: { x: 1, y: 2 } }];
  for (const step of [1, 2]) twin.physics({ step, bodies, ...own });
  await undefined;
  expect(toPlainPhysics(worldOf(read()).stepAt(Infinity))).toEqual({ step: 2, bodies, camera, contacts: [] });
  expect(problems).toEqual([expect.stringContaining(`A step's "${field}" is not sent`)]);
});

test("a scene's field in the wrong form is named once", () => {
  const problems = [];
  const check = payloadChecker((problem) => problems.push(problem));
  for (const scale of [{ x: 2, y: 2 }, 2, 3]) check("scene", JSON.stringify({ fixtures: [{ shape: "wall", scale }] }));
  expect(problems).toEqual([expect.stringMatching(/scene\(\).*fixtures\[0\]\.scale/)]);
});

test("any stored config gives a config that fits the schema", () => {
  const config = z.object({ gravity: z.number().max(30).default(9.8) });
  const property = fc.property(fc.oneof(fc.json(), damagedJson({ rev: "a", values: { gravity: 3 } })), (stored) => {
    const { twin, read } = start({ ...OPTIONS, config }, { stored });
    expect(read().latestAt("reported", Infinity).value.values).toEqual(config.parse(twin.config));
  });
  fc.assert(property);
});

test("what the uplink has no room for shows as a gap, and the bodies after it are right", () => {
  let nowMs = 0;
  const { twin, read } = start({ ...OPTIONS, now: () => nowMs }, { hasRoom: () => nowMs < 200 || nowMs >= 300 });
  for (; nowMs < 400; nowMs += 20) {
    twin.physics({ bodies: [{ id: nowMs < 150 ? "old" : "new", position: { x: 1, y: 2 } }] });
    if (nowMs % 100 === 0) twin.board({ cols: 1, cells: [nowMs] });
  }
  const timeline = read();
  expect(["board", "physics"].map((kind) => timeline.range(kind).map(({ seq }) => seq))).toEqual([
    [0, 1, 3],
    [0, 2, 3],
  ]);
  expect(worldOf(timeline).stepAt(400)).toMatchObject({ t: 380, roster: [{ id: "new" }] });
});
