// Packs a step's bodies for the uplink. Each body is a bit mask (its form) followed by only the numbers that it has:
// six of fifteen for a usual 2D body. That matters because the game's thread writes each number and then posts it.
import { BODY_STRIDE, Form, formOfBody, Offset } from "../../shared/kinds/physics/body-frame.ts";
import type { Tape } from "./tape.ts";
import type { BodyInput } from "./twin.ts";

/** The groups of numbers, in the order in which `appendBody` writes them. */
const GROUPS = [
  { bit: Form.present, offset: Offset.position, count: 2 },
  { bit: Form.z, offset: Offset.position + 2, count: 1 },
  { bit: Form.angle, offset: Offset.angle, count: 1 },
  { bit: Form.rotation, offset: Offset.rotation, count: 4 },
  { bit: Form.velocity, offset: Offset.velocity, count: 2 },
  { bit: Form.velocityZ, offset: Offset.velocity + 2, count: 1 },
  { bit: Form.scale, offset: Offset.scale, count: 2 },
  { bit: Form.scaleZ, offset: Offset.scale + 2, count: 1 },
];

export function appendBody(tape: Tape, body: BodyInput): void {
  const { position, angle, rotation, velocity, scale } = body;
  const form = formOfBody(body);
  let at = tape.extend(BODY_STRIDE);
  const { numbers } = tape;
  numbers[at++] = form;
  numbers[at++] = position.x;
  numbers[at++] = position.y;
  if (form & Form.z) numbers[at++] = position.z ?? 0;
  if (form & Form.angle) numbers[at++] = angle ?? 0;
  if (form & Form.rotation) {
    numbers[at++] = rotation?.x ?? 0;
    numbers[at++] = rotation?.y ?? 0;
    numbers[at++] = rotation?.z ?? 0;
    numbers[at++] = rotation?.w ?? 0;
  }
  if (form & Form.velocity) {
    numbers[at++] = velocity?.x ?? 0;
    numbers[at++] = velocity?.y ?? 0;
    if (form & Form.velocityZ) numbers[at++] = velocity?.z ?? 0;
  }
  if (form & Form.scale) {
    numbers[at++] = scale?.x ?? 0;
    numbers[at++] = scale?.y ?? 0;
    if (form & Form.scaleZ) numbers[at++] = scale?.z ?? 0;
  }
  tape.length = at;
}

/** Unpacks the first `count` bodies into a `BodyFrame`'s values. `length` is how many numbers were read. */
export function readBodies(numbers: Float64Array, count: number): { values: Float64Array; length: number } {
  const values = new Float64Array(count * BODY_STRIDE);
  let length = 0;
  for (let at = 0; at < values.length; at += BODY_STRIDE) {
    const form = numbers[length++] ?? 0;
    values[at + Offset.form] = form;
    for (const group of GROUPS) {
      if (!(form & group.bit)) continue;
      for (let i = 0; i < group.count; i++) values[at + group.offset + i] = numbers[length++] ?? 0;
    }
  }
  return { values, length };
}
