// A Rapier 3D world of 2,000 boxes, drawn with Three.js, with a twin that can be tuned and commanded.
import RAPIER from "@dimforge/rapier3d-compat";
import { connect } from "playtwin/sdk";
import * as THREE from "three";
import { z } from "zod";

const COUNT = 2000;
const SIDE = 20;
const STEP_MS = 20;
const COLORS = ["#e4572e", "#f3a712", "#29a19c", "#4f86f7", "#a06cd5"];

await RAPIER.init();
const world = new RAPIER.World({ x: 0, y: 0, z: 0 });
world.timestep = STEP_MS / 1000;
world.createCollider(RAPIER.ColliderDesc.cuboid(40, 0.5, 40).setTranslation(0, -0.5, 0));

const boxes = new THREE.InstancedMesh(new THREE.BoxGeometry(), new THREE.MeshLambertMaterial(), COUNT);
boxes.frustumCulled = false;
const bodies = Array.from({ length: COUNT }, (_, i) => {
  const color = COLORS[Math.floor(i / SIDE ** 2)];
  const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setUserData({ color }));
  world.createCollider(RAPIER.ColliderDesc.cuboid(0.5, 0.5, 0.5), body);
  boxes.setColorAt(i, new THREE.Color(color));
  return body;
});

function drop(height: number): void {
  const across = (cell: number): number => ((cell % SIDE) - SIDE / 2) * 2 + Math.random();
  for (const [i, body] of bodies.entries()) {
    const y = height + Math.floor(i / SIDE ** 2) * 3;
    body.setTranslation({ x: across(i), y, z: across(Math.floor(i / SIDE)) }, true);
    body.setLinvel({ x: 0, y: 0, z: 0 }, true);
    body.setAngvel({ x: Math.random(), y: Math.random(), z: Math.random() }, true);
  }
}
drop(10);

const twin = connect({
  url: new URLSearchParams(location.search).get("url") ?? "ws://127.0.0.1:4800/mqtt",
  game: "falling-bodies",
  config: z.object({ gravity: z.number().min(0).max(30).default(9.8).describe("m/s²") }),
  onConfig({ gravity }) {
    world.gravity.y = -gravity;
  },
  commands: {
    drop: {
      description: "Drop the boxes again",
      args: z.object({ height: z.number().min(1).max(100).default(10) }),
      run: ({ height }) => drop(height),
    },
  },
  onConnection({ state }) {
    document.querySelector("output")?.replaceChildren(`Playtwin: ${state}`);
  },
});
twin.mirrorRapier(world, { contacts: false });

const sun = new THREE.DirectionalLight("white", 2);
sun.position.set(1, 3, 2);
const scene = new THREE.Scene().add(boxes, sun, new THREE.AmbientLight(), new THREE.GridHelper(80, 20));
const camera = new THREE.PerspectiveCamera(50, innerWidth / innerHeight);
camera.position.set(35, 30, 45);
camera.lookAt(0, 4, 0);
const renderer = new THREE.WebGLRenderer({ alpha: true });
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);

const pose = new THREE.Object3D();
let steppedMs = performance.now();
renderer.setAnimationLoop((nowMs) => {
  twin.profiler.beginFrame();
  twin.profiler.begin("Physics");
  // A slow machine runs in slow motion, at two steps a frame.
  for (steppedMs = Math.max(steppedMs, nowMs - 2 * STEP_MS); steppedMs < nowMs; steppedMs += STEP_MS) world.step();
  twin.profiler.end();

  twin.profiler.begin("Render");
  for (const [i, body] of bodies.entries()) {
    pose.position.copy(body.translation());
    pose.quaternion.copy(body.rotation());
    pose.updateMatrix();
    boxes.setMatrixAt(i, pose.matrix);
  }
  boxes.instanceMatrix.needsUpdate = true;
  renderer.render(scene, camera);
  twin.profiler.end();
  twin.profiler.endFrame();
});
