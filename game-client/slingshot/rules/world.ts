import RAPIER, { type Collider, type World } from "@dimforge/rapier2d-deterministic-compat";
import { STEP_MS } from "../../engine/loop.ts";
import { slabsOf, wallsOf } from "./arena.ts";
import { blocksOf } from "./run.ts";
import type { Run, Tuning } from "./schemas.ts";
import { kinds, type Unit } from "./units.ts";

/** Thicker than the fastest unit travels in a step. */
const WALL_THICKNESS = 6;
/** In N·s. Anything softer is a nudge, not a hit. */
const LEAST_IMPULSE = 0.6;

let loading: Promise<void> | undefined;

/** Must have resolved before the first world is made. A second `init` would replace the memory of living worlds. */
export const loadPhysics = (): Promise<void> => (loading ??= RAPIER.init());

/** A run's walls and blocks, seen from above: there is no gravity. */
export function createWorld(run: Run): World {
  const world = new RAPIER.World({ x: 0, y: 0 });
  world.timestep = STEP_MS / 1000;
  for (const { x, y, width, height } of [...wallsOf(WALL_THICKNESS), ...slabsOf(blocksOf(run))]) {
    const slab = RAPIER.ColliderDesc.cuboid(width / 2, height / 2).setTranslation(x, y);
    world.createCollider(slab.setFriction(0).setRestitution(run.tuning.bounce));
  }
  return world;
}

export function addUnit(world: World, unit: Unit, { damping, bounce }: Tuning): Collider {
  const { radius, mass } = kinds[unit.kind];
  const body = RAPIER.RigidBodyDesc.dynamic()
    .setTranslation(unit.x, unit.y)
    .setLinearDamping(damping)
    .lockRotations()
    .setCanSleep(false)
    .setCcdEnabled(true);
  const ball = RAPIER.ColliderDesc.ball(radius)
    .setMass(mass)
    .setFriction(0)
    .setRestitution(bounce)
    .setActiveEvents(RAPIER.ActiveEvents.CONTACT_FORCE_EVENTS)
    .setContactForceEventThreshold(LEAST_IMPULSE / world.timestep);
  return world.createCollider(ball, world.createRigidBody(body));
}
