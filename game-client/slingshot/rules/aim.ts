import RAPIER, { type Collider } from "@dimforge/rapier2d-deterministic-compat";
import type { Impulse, Tuning } from "./schemas.ts";
import type { Turn, Vector } from "./turn.ts";
import { kinds, type Unit } from "./units.ts";

/** A little under the unit's own radius, so that a wall which it touches or grazes does not end the line. */
const CAST_RADIUS_SHARE = 0.9;
const MAX_BOUNCES = 4;

/** Not `Math.hypot`, whose last bit differs between engines. */
export const lengthOf = ({ x, y }: Vector): number => Math.sqrt(x * x + y * y);

/** The power of a pull of 0 to 1 or more. It is 0 through the dead zone, and the rest is stretched over 0 to 1. */
export const powerOf = (pull: number, deadZone: number): number =>
  Math.max(0, (Math.min(1, pull) - deadZone) / (1 - deadZone));

/** In mN·s. */
export const fullImpulse = (unit: Unit, { shootPower }: Tuning): number => shootPower * unit.speed * 1000;

/** `direction` may have any length but 0. */
export function impulseOf(direction: Vector, power: number, unit: Unit, tuning: Tuning): Impulse {
  const scale = (power * fullImpulse(unit, tuning)) / lengthOf(direction);
  return { x: Math.trunc(direction.x * scale) + 0, y: Math.trunc(direction.y * scale) + 0 };
}

/** The corners of the shooter's path, from where it stands, for `length` metres or a few bounces. */
export function aimLine({ simulation: { world, bodies }, shooter }: Turn, direction: Vector, length: number): Vector[] {
  if (!shooter) return [];
  const circle = new RAPIER.Ball(kinds[shooter.unit.kind].radius * CAST_RADIUS_SHARE);
  const own = bodies.get(shooter);
  let at = shooter.position;
  let heading = { x: direction.x / lengthOf(direction), y: direction.y / lengthOf(direction) };
  let justHit: Collider | undefined;
  const corners = [at];
  for (let left = length; left > 0 && corners.length <= MAX_BOUNCES + 1; ) {
    const hit = world.castShape(at, 0, heading, circle, 0, left, false, undefined, undefined, justHit, own);
    const travelled = hit?.time_of_impact ?? left;
    at = { x: at.x + heading.x * travelled, y: at.y + heading.y * travelled };
    corners.push(at);
    if (!hit) break;
    const { x, y } = hit.normal1;
    const into = heading.x * x + heading.y * y;
    heading = { x: heading.x - 2 * into * x, y: heading.y - 2 * into * y };
    justHit = hit.collider;
    left -= travelled;
  }
  return corners;
}
