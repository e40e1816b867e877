import { gzipSync } from "node:zlib";
import type { Physics } from "../../shared/protocol/kinds/physics.ts";
import type { Scene } from "../../shared/protocol/kinds/scene.ts";
import { toBodyFrame } from "../../shared/protocol/physics/body-frame.ts";
import { PhysicsPacker } from "../../shared/protocol/physics/physics-packer.ts";

export const STEP_MS = 20;
export const BATCH_MS = 100;

export const worldScene: Scene = {
  shapes: [
    { name: "ball", type: "sphere", radius: 0.3, color: "#e4572e" },
    { name: "crate", type: "box", size: { x: 0.5, y: 0.5, z: 0.5 }, color: "#f2b134" },
    { name: "pill", type: "capsule", radius: 0.18, height: 0.8, color: "#4fb0c6" },
    { name: "floor", type: "box", size: { x: 24, y: 0.2, z: 24 } },
  ],
  fixtures: [{ shape: "floor", position: { x: 0, y: -0.1, z: 0 } }],
};

/** A 3D world in which every body circles, bounces and spins, each at its own rate. */
export function worldStep(bodyCount: number, step: number): Physics {
  const seconds = (step * STEP_MS) / 1000;
  const bodies = Array.from({ length: bodyCount }, (_, id) => {
    const radius = 2 + 9 * Math.sqrt((id + 0.5) / bodyCount);
    const rate = 0.2 + ((id * 0.7321) % 1) * 0.4;
    const turn = id * 2.4 + rate * seconds;
    const hop = id + seconds * (1.5 + rate);
    const [sin, cos] = [Math.sin(turn), Math.cos(turn)];
    return {
      id,
      shape: ["ball", "crate", "pill"][id % 3],
      label: id < 3 ? `Runner ${id}` : undefined,
      position: { x: radius * cos, y: 0.4 + 2 * Math.abs(Math.sin(hop)), z: radius * sin },
      rotation: { x: sin * 0.6, y: 0, z: sin * 0.8, w: cos },
      velocity: {
        x: -radius * rate * sin,
        y: 2 * (1.5 + rate) * Math.cos(hop) * Math.sign(Math.sin(hop)),
        z: radius * rate * cos,
      },
    };
  });
  const contacts = bodies
    .filter(({ position }) => position.y < 0.43)
    .map(({ id, position }) => ({ a: id, point: { ...position, y: 0 }, impulse: 2 }));
  return { step, bodies, contacts };
}

/** That world's batches as the SDK packs them, each with its `seq`. */
export function worldBatches(bodyCount: number, durationMs: number): { seq: number; t: number }[] {
  const packer = new PhysicsPacker();
  const perBatch = BATCH_MS / STEP_MS;
  return Array.from({ length: durationMs / BATCH_MS }, (_, batch) => {
    const steps = Array.from({ length: perBatch }, (_, i) => batch * perBatch + i);
    return packer.pack(steps.map((step) => toBodyFrame(worldStep(bodyCount, step), step * STEP_MS)));
  })
    .flat()
    .map((payload, seq) => ({ ...payload, seq }));
}

export const gzipped = (payload: object): Buffer => gzipSync(JSON.stringify(payload), { level: 1 });
