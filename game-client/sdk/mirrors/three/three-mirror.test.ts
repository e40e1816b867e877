import RAPIER from "@dimforge/rapier3d-compat";
import fc from "fast-check";
import * as THREE from "three";
import { expect, test } from "vitest";
import { inspectAsset } from "../../../../shared/assets/inspect-asset.ts";
import { toPlainPhysics } from "../../../../shared/kinds/physics/body-frame.ts";
import { slotOf } from "../../../../shared/world/family.ts";
import { Placement } from "../../../../shared/world/placement.ts";
import { worldOf } from "../../../../shared/world/world-steps.ts";
import { recordedRuntime } from "../../../../tests/support/recorded-runtime.ts";
import { createTwin } from "../../create-twin.ts";
import { encodeArt } from "../art/encode-art.ts";
import { RapierMirror } from "../rapier/rapier-mirror.ts";
import { ThreeMirror } from "./three-mirror.ts";

/** The real SDK as far as its payloads, which are read as the console reads them. */
function mirrored(options?, isLoadedLater = false) {
  const [scene, camera] = [new THREE.Scene(), new THREE.PerspectiveCamera(50)];
  const { runtime, timeline, assets, game } = recordedRuntime();
  const problems = [];
  const create = (host) => new ThreeMirror(host, () => ({ encode: encodeArt, close() {} }));
  const settings = {
    url: "ws://x",
    game: "g",
    storage: false,
    now: () => game.t,
    onProblem: (one) => problems.push(one),
  };
  const twin = createTwin(settings, runtime, {
    three: () => (isLoadedLater ? Promise.resolve(create) : create),
    rapier: () => (host) => new RapierMirror(host.channel, () => ({ encode: encodeArt, close() {} })),
  });
  const stop = twin.mirrorThree(scene, options);
  function draw(drawn = scene) {
    game.t += 34;
    drawn.updateMatrixWorld();
    camera.updateMatrixWorld();
    drawn.onAfterRender(undefined, drawn, camera);
  }
  async function seen(drawn = scene) {
    draw(drawn);
    await twin.flush();
    const step = worldOf(timeline).stepAt(Infinity);
    const plain = toPlainPhysics(step);
    const look = (name) => plain.looks.find((one) => one.name === name);
    return { ...plain, step, look, body: (label) => plain.bodies.find((one) => one.label === label) };
  }
  return { scene, camera, twin, game, assets, problems, timeline, draw, seen, stop };
}

const box = (name, material = new THREE.MeshStandardMaterial()) =>
  Object.assign(new THREE.Mesh(new THREE.BoxGeometry(), material), { name });

test.each([false, true])(
  "objects are bodies with their parent, state and look, also if the code loads later (%s)",
  async (isLate) => {
    const { scene, camera, seen, assets } = mirrored({ filter: ({ name }) => name !== "Hud" }, isLate);
    const kart = Object.assign(new THREE.Group(), {
      name: "Kart",
      userData: { hp: 7, ai: "flee", owner: { secret: 1 } },
    });
    const wheel = box("Wheel", new THREE.MeshStandardMaterial({ color: new THREE.Color(1, 0, 0), roughness: 0.25 }));
    wheel.scale.set(2, 3, 4);
    camera.position.z = 9;
    scene.add(kart.add(wheel), box("Hud").add(box("Score")), box("Twin of the wheel"));

    const world = await seen();
    expect(world.bodies.map(({ label }) => label)).toEqual(["Kart", "Wheel", "Twin of the wheel"]);
    expect(world.body("Kart").state).toEqual({ hp: 7, ai: "flee" });
    expect(world.body("Wheel")).toMatchObject({ parent: kart.id, scale: { x: 2, y: 3, z: 4 } });
    expect(world.camera).toMatchObject({ position: { z: 9 }, fov: 50 });
    const mesh = world.look(world.body("Wheel").shape);
    expect(world.look(mesh.material)).toMatchObject({
      model: "standard",
      values: { color: [1, 0, 0], roughness: 0.25 },
    });
    expect(assets.map(({ name, bytes }) => [name, inspectAsset(bytes).type])).toEqual([
      [world.look(mesh.geometry).asset, "glb"],
    ]);
  },
);

test("objects appear, vanish, move to another parent and change colour", async () => {
  const { scene, seen } = mirrored();
  const [a, b, c] = ["a", "b", "c"].map((name) => box(name));
  scene.add(a, b, c);
  await seen();
  a.add(b, box("d"));
  c.removeFromParent();
  a.visible = false;
  b.material.color.setRGB(0, 0, 1);
  b.material.metalness = 0.5;
  const world = await seen();
  expect(world.bodies.map(({ label, parent, visible }) => [label, parent, visible]).sort()).toEqual([
    ["a", undefined, false],
    ["b", a.id, true],
    ["d", a.id, true],
  ]);
  expect(world.look(world.look(world.body("b").shape).material).values).toEqual({ color: [0, 0, 1], metalness: 0.5 });
});

test("any nested transforms, mirrored and flattened too, give the game's own places", async () => {
  const number = fc.integer({ min: -3000, max: 3000 }).map((n) => n / 997);
  const scale = fc.oneof(number, fc.constant(1));
  const pose = fc.tuple(
    number,
    number,
    number,
    number,
    number,
    number,
    scale,
    fc.constantFrom(1, 2, -1),
    fc.constantFrom(1, 0.5, 0),
  );
  const property = fc.asyncProperty(fc.array(pose, { minLength: 1, maxLength: 3 }), async (poses) => {
    const { scene, seen, stop } = mirrored();
    let leaf = scene;
    for (const [x, y, z, rx, ry, rz, sx, sy, sz] of poses) {
      const child = new THREE.Group();
      child.position.set(x, y, z);
      child.rotation.set(rx, ry, rz);
      child.scale.set(sx || 1, sy, sz);
      leaf.add(child);
      leaf = child;
    }
    const { step } = await seen();
    const at = slotOf(step, leaf.id) * 16;
    const placed = [...new Placement().place({ step }).matrices.subarray(at, at + 16)];
    expect(placed).toEqual(leaf.matrixWorld.elements.map((value) => expect.closeTo(value, 3)));
    stop();
  });
  await fc.assert(property, { numRuns: 60 });
});

test("what the game changes after a frame is no part of that frame", async () => {
  const { scene, draw, twin, timeline } = mirrored();
  scene.add(box("Drawn"));
  draw();
  await twin.flush();
  scene.add(box("Not drawn yet"));
  await twin.flush();
  expect(toPlainPhysics(worldOf(timeline).stepAt(Infinity)).bodies).toMatchObject([{ label: "Drawn" }]);
});

test("the game's objects stay as they are, and its hook is its own again afterwards", async () => {
  const { scene, seen, stop } = mirrored();
  const mesh = box("Flag");
  scene
    .add(mesh, new THREE.InstancedMesh(mesh.geometry, mesh.material, 3), new THREE.Sprite(), new THREE.SpotLight())
    .updateMatrixWorld();
  const state = () =>
    JSON.stringify([
      scene.toJSON(),
      scene.children.map((child) => [Object.keys(child), child.geometry?.boundingBox, child.geometry?.boundingSphere]),
    ]);
  const before = state();
  await seen();
  expect(state()).toBe(before);
  stop();
  expect(Object.hasOwn(scene, "onAfterRender")).toBe(false);
});

test("what throws within the mirror is told, and never reaches the game's loop", async () => {
  const { scene, draw, problems, twin } = mirrored({ filter: () => JSON.parse("{") });
  scene.add(box("a"));
  draw();
  twin.mirrorThree(undefined)();
  await twin.flush();
  expect(problems).toEqual([
    expect.stringContaining("mirrorThree() could not read"),
    expect.stringContaining("it takes a THREE.Scene"),
  ]);
});

test("options keep art and state on the device, and a video is never sent", async () => {
  const bare = mirrored({ art: false, state: false });
  bare.scene.add(Object.assign(box("a"), { userData: { hp: 1 } }));
  const world = await bare.seen();
  expect([bare.assets, world.body("a").state]).toEqual([[], undefined]);
  expect(world.look(world.look(world.body("a").shape).geometry)).toMatchObject({
    bounds: [-0.5, -0.5, -0.5, 0.5, 0.5, 0.5],
  });

  const cinema = mirrored();
  const film = Object.assign(new THREE.DataTexture(new Uint8Array(4), 1, 1), { isVideoTexture: true });
  cinema.scene.add(box("Screen", new THREE.MeshBasicMaterial({ map: film })));
  const { look, body } = await cinema.seen();
  expect(cinema.assets).toHaveLength(1);
  expect(look(look(body("Screen").shape).material).approximates).toMatch(/video/);
});

test("a shader's code stays on the device, and its material says that it is approximated", async () => {
  const { scene, seen } = mirrored();
  const uniforms = { tint: { value: new THREE.Color(0, 1, 0) } };
  scene.add(box("Lava", new THREE.ShaderMaterial({ uniforms, fragmentShader: "void main() { secret(); }" })));
  const { looks, look, body } = await seen();
  expect(JSON.stringify(looks)).not.toContain("secret");
  expect(look(look(body("Lava").shape).material)).toMatchObject({
    values: { color: [0, 1, 0] },
    approximates: expect.stringContaining("shader"),
  });
});

test("a texture that keeps changing stays within its budget, and one that the console wants is sent again", async () => {
  const { scene, seen, assets, game } = mirrored({ changingArtBytesPerSecond: 100 });
  const map = new THREE.DataTexture(new Uint8Array(64 * 64 * 4), 64, 64);
  scene.add(box("Sign", new THREE.MeshBasicMaterial({ map })));
  for (let frame = 1; frame <= 30; frame++) {
    map.image.data.fill(frame);
    map.needsUpdate = true;
    await seen();
  }
  // The geometry, the first image, and those that 270 seconds' worth of budget allow.
  expect(assets).toHaveLength(4);
  const { asset } = (await seen()).looks.find(({ type }) => type === "geometry");
  game.notify({ type: "assets-wanted", names: [asset, "f".repeat(64)] });
  await seen();
  expect(assets.slice(4)).toMatchObject([{ name: asset }]);
});

test("objects that stand still cost nothing, however many there are", async () => {
  const bytesWith = async (count) => {
    const { scene, seen, draw, game, twin } = mirrored();
    const mover = box("Mover");
    scene.add(mover);
    for (let i = 0; i < count; i++) scene.add(mover.clone().translateX(i / 3));
    await seen();
    game.bytes = 0;
    for (let frame = 0; frame < 25; frame++) draw(mover.translateY(0.1).parent);
    await twin.flush();
    return game.bytes;
  };
  expect(await bytesWith(2000)).toBeLessThan((await bytesWith(0)) * 1.2);
});

test("many instances that stand still are one asset, and become bodies once they move", async () => {
  const { scene, seen } = mirrored();
  const crowd = Object.assign(new THREE.InstancedMesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial(), 1000), {
    name: "Crowd",
  });
  scene.add(crowd);
  const still = await seen();
  expect([still.bodies.length, still.look(still.look(still.body("Crowd").shape).copies).asset]).toEqual([
    1,
    expect.any(String),
  ]);
  for (let x = 1; x <= 5; x++) {
    crowd.setMatrixAt(999, new THREE.Matrix4().makeTranslation(x, 0, 0));
    crowd.instanceMatrix.needsUpdate = true;
    await seen();
  }
  const { bodies } = await seen();
  expect([bodies.length, bodies.find(({ id }) => id === `${crowd.id}:999`).position.x]).toEqual([1001, 5]);
});

test("the game's own steps join the same world, which is whole again after a lost batch and follows the scene that is drawn", async () => {
  const { scene, seen, twin, game } = mirrored();
  scene.add(box("Mesh"));
  await seen();
  game.isFull = true;
  scene.add(box("Added meanwhile"));
  await seen();
  game.isFull = false;
  twin.physics({ bodies: [{ id: "c1", label: "Collider", position: { x: 1, y: 0 }, state: { asleep: true } }] });
  const world = await seen();
  expect(world.bodies.map(({ label }) => label).sort()).toEqual(["Added meanwhile", "Collider", "Mesh"]);
  expect(world.body("Collider").state).toEqual({ asleep: true });

  const menu = new THREE.Scene().add(box("Button"));
  twin.mirrorThree(menu);
  expect((await seen(menu)).bodies.map(({ label }) => label).sort()).toEqual(["Button", "Collider"]);
});

test("Rapier's colliders never take the id of an object of the scene", async () => {
  await RAPIER.init();
  const { scene, twin, seen } = mirrored();
  const mesh = new THREE.Mesh();
  scene.add(mesh);
  const world = new RAPIER.World({ x: 0, y: 0, z: 0 });
  for (let i = 0; i <= mesh.id; i++) {
    const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(3 * i, 0, 0));
    world.createCollider(RAPIER.ColliderDesc.ball(1), body);
  }
  twin.mirrorRapier(world);
  world.step();
  const ids = (await seen()).bodies.map(({ id }) => id);
  expect(ids.length).toBeGreaterThan(mesh.id + 1);
  expect(ids.filter((id) => id === mesh.id)).toHaveLength(1);
});
