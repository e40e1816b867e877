import { type Color, Matrix4, Vector3 } from "three";
import { BODY_STRIDE, type BodyFrame, Offset } from "../../../shared/kinds/physics/body-frame.ts";
import type { BodyId } from "../../../shared/kinds/physics.ts";
import type { Timeline } from "../../../shared/timeline/timeline.ts";
import { parentSlotOf, slotOf } from "../../../shared/world/family.ts";
import { compose, POSE_LENGTH, readPose } from "../../../shared/world/matrices.ts";
import { worldOf } from "../../../shared/world/world-steps.ts";
import { MAX_STEP_MS } from "../../data/playback/playout.ts";
import { INSTANT_MS } from "../../data/playback/stepping.ts";
import { clamp } from "../../data/span.ts";
import type { Point } from "../pose.ts";
import type { Lines } from "./lines.ts";

/** A body where it is drawn in this frame. */
export interface DrawnBody extends Point {
  slot: number;
  color: Color;
  /** About how far it reaches from its origin. */
  reach: number;
}

export const TRAIL_MS = 1000;
const MAX_TRAIL_POINTS = 25;
/** The limit for all trails together: the more bodies, the shorter each trail. */
const MAX_TRAIL_SEGMENTS = 6000;
/** An arrow reaches to where its body would be this much later. */
const ARROW_SECONDS = 0.25;
const ARROW_HEAD = 0.2;
const CONTACT_MS = 400;
const MAX_CONTACTS = 400;
/** A trace follows a body through this many parents, which also ends a cycle of them. */
const MAX_PARENTS = 64;

const pose = new Float64Array(POSE_LENGTH);
const matrix = new Matrix4();

const readVector = ({ values }: BodyFrame, slot: number, offset: number, into: Vector3): Vector3 =>
  into.fromArray(values, slot * BODY_STRIDE + offset);

/** Where a body of any step is in the world. */
function readPlace(frame: BodyFrame, slot: number, into: Vector3): Vector3 {
  readVector(frame, slot, Offset.position, into);
  for (let above = parentSlotOf(frame, slot), depth = 0; above >= 0 && depth < MAX_PARENTS; depth++) {
    readPose(frame.values, above, pose);
    compose(pose, matrix.elements, 0);
    into.applyMatrix4(matrix);
    above = parentSlotOf(frame, above);
  }
  return into;
}

/** A trail ends at a gap, and where its body appeared. */
export function addTrails(lines: Lines, timeline: Timeline, step: BodyFrame, bodies: DrawnBody[]): void {
  if (bodies.length === 0) return;
  const points = clamp(Math.floor(MAX_TRAIL_SEGMENTS / bodies.length), 1, MAX_TRAIL_POINTS);
  const apartMs = Math.min(TRAIL_MS / points, MAX_STEP_MS);
  const steps = worldOf(timeline).steps(step.t - apartMs * points - MAX_STEP_MS, step.t);
  const past: BodyFrame[] = [];
  for (let t = step.t - apartMs; past.length < points; t -= apartMs) {
    const earlier = steps.findLast((frame) => frame.t <= t);
    if (!earlier || t - earlier.t > MAX_STEP_MS) break;
    past.push(earlier);
  }
  const ends = [new Vector3(), new Vector3()];
  for (const body of bodies) {
    const id = step.roster[body.slot]?.id ?? "";
    let from: Point = body;
    for (let i = 0; i < past.length; i++) {
      const earlier = past[i] as BodyFrame;
      const slot = slotOf(earlier, id, body.slot);
      if (slot < 0) break;
      const to = readPlace(earlier, slot, ends[i % 2] as Vector3);
      if (to.x !== from.x || to.y !== from.y || to.z !== from.z) {
        lines.add(from, to, body.color, 1 - i / points, 1 - (i + 1) / points);
      }
      from = to;
    }
  }
}

/** `facing` is the camera's direction, across which the heads are spread. */
export function addArrows(lines: Lines, step: BodyFrame, bodies: DrawnBody[], facing: Vector3, color: Color): void {
  const [shaft, tip, across, barb] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()];
  for (const body of bodies) {
    readVector(step, body.slot, Offset.velocity, shaft);
    const length = shaft.multiplyScalar(ARROW_SECONDS).length();
    if (length <= body.reach / 4) continue;
    const head = Math.min(ARROW_HEAD, body.reach / length / 2);
    tip.addVectors(body, shaft);
    across.crossVectors(shaft, facing).multiplyScalar(head / 2);
    lines.add(body, tip, color, 0.35, 0.9);
    lines.add(tip, barb.copy(tip).addScaledVector(shaft, -head).add(across), color, 0.9);
    lines.add(tip, barb.addScaledVector(across, -2), color, 0.9);
  }
}

export interface ContactSpot extends Point {
  /** From 0 at the contact to 1 when it is no longer shown. */
  age: number;
  impulse: number;
}

/** The latest contacts up to a step. One without a point stands midway between its bodies. */
export function recentContacts(timeline: Timeline, step: BodyFrame): ContactSpot[] {
  const spots: ContactSpot[] = [];
  const [from, to] = [step.t - CONTACT_MS, step.t + INSTANT_MS];
  // Without contacts, skip decoding the steps, which is slow in a large world.
  if (!timeline.range("physics", from, to).some(({ value }) => value.contacts?.length)) return spots;
  for (const frame of worldOf(timeline).steps(from, to).reverse()) {
    const placeOf = (id: BodyId | undefined): Vector3[] => {
      const slot = id === undefined ? -1 : slotOf(frame, id);
      return slot < 0 ? [] : [readPlace(frame, slot, new Vector3())];
    };
    for (const { a, b, point, impulse = 0 } of frame.contacts.slice(0, MAX_CONTACTS - spots.length)) {
      const [first, second] = point ? [] : [...placeOf(a), ...placeOf(b)];
      const at = point ?? first?.lerp(second ?? first, 0.5);
      if (at) spots.push({ x: at.x, y: at.y, z: at.z ?? 0, age: (step.t - frame.t) / CONTACT_MS, impulse });
    }
  }
  return spots;
}
