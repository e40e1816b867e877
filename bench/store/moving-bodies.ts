import type { Physics } from "../../shared/protocol/kinds/physics.ts";
import { toBodyFrame } from "../../shared/protocol/physics/body-frame.ts";
import { PhysicsPacker, type PhysicsPayload } from "../../shared/protocol/physics/physics-packer.ts";

export const STEP_MS = 20;
const STEPS_PER_BATCH = 5;

/** To the protocol's quanta, so that plain JSON is no longer than it needs to be. */
const round = (value: number): number => Math.round(value * 1000) / 1000;

/** One step at 50 Hz, with a third of the bodies moving, each on a path of its own. */
export function physicsStep(bodies: number, step: number): Physics {
  return {
    step,
    bodies: Array.from({ length: bodies }, (_, id) => {
      const moves = id % 3 === 0;
      const speed = 1 + ((id * 0.618) % 2);
      const phase = id + (moves ? (speed * step * STEP_MS) / 1000 : 0);
      const rate = moves ? speed : 0;
      return {
        id,
        shape: "ball",
        position: { x: round(id / 2 + 3 * Math.sin(phase)), y: round(2 * Math.cos(1.3 * phase)) },
        angle: round(Math.sin(0.7 * phase)),
        velocity: { x: round(3 * rate * Math.cos(phase)), y: round(-2.6 * rate * Math.sin(1.3 * phase)) },
      };
    }),
  };
}

/** Those steps as the SDK packs them: 100 ms a message, with a keyframe each second. */
export function packedSteps(bodies: number, seconds: number): PhysicsPayload[] {
  const packer = new PhysicsPacker();
  return Array.from({ length: (seconds * 1000) / STEP_MS / STEPS_PER_BATCH }, (_, batch) => {
    const steps = Array.from({ length: STEPS_PER_BATCH }, (_, i) => batch * STEPS_PER_BATCH + i);
    return packer.pack(steps.map((step) => toBodyFrame(physicsStep(bodies, step), step * STEP_MS)));
  }).flat();
}
