import { Box3, type Color, Quaternion, Vector3 } from "three";
import { Drawing } from "../../../shared/drawing/drawing.ts";
import type { DrawItem } from "../../../shared/drawing/items.ts";
import type { Vector } from "../../../shared/protocol/fields.ts";
import type { Timeline } from "../../../shared/timeline/timeline.ts";
import { cssColor } from "../css-color.ts";
import type { Point } from "../pose.ts";

const DEFAULT_COLOR = "#ff9f1c";
const CIRCLE_SEGMENTS = 32;
/** With more items than this, spheres are drawn with fewer segments. */
const SMOOTH_UP_TO_ITEMS = 1000;
const HEAD_SHARE = 0.08;
const Z_AXIS = new Vector3(0, 0, 1);

/** Receives the drawing. Points are in the game's world, and are valid only during the call. */
export interface Pen {
  line(from: Point, to: Point, color: Color): void;
  text(at: Point, text: string, color: string): void;
}

const vectorOf = ({ x, y, z = 0 }: Vector): Vector3 => new Vector3(x, y, z);

function drawRay(pen: Pen, { from, direction, length }: DrawItem & { type: "ray" }, color: Color): void {
  const shaft = length === undefined ? vectorOf(direction) : vectorOf(direction).setLength(length);
  const tip = vectorOf(from).add(shaft);
  pen.line(vectorOf(from), tip, color);
  // Two barbs in the plane of a 2D game and two across it, so that the head shows from any side.
  const barb = new Vector3().crossVectors(shaft, shaft.x || shaft.y ? Z_AXIS : new Vector3(1, 0, 0));
  barb.setLength((shaft.length() * HEAD_SHARE) / 2.5);
  const neck = tip.clone().addScaledVector(shaft, -HEAD_SHARE);
  shaft.normalize();
  for (let i = 0; i < 4; i++) pen.line(tip, neck.clone().add(barb.applyAxisAngle(shaft, Math.PI / 2)), color);
}

function drawBox(pen: Pen, { position, size, angle = 0, rotation }: DrawItem & { type: "box" }, color: Color): void {
  const turn = rotation
    ? new Quaternion().copy(rotation).normalize()
    : new Quaternion().setFromAxisAngle(Z_AXIS, angle);
  const [middle, extent] = [vectorOf(position), vectorOf(size)];
  // The bits of a corner's index say on which side of each axis it is. A flat box has one face.
  const corners = Array.from({ length: extent.z ? 8 : 4 }, (_, i) =>
    new Vector3(i & 1, (i >> 1) & 1, i >> 2).subScalar(0.5).multiply(extent).applyQuaternion(turn).add(middle),
  );
  for (const [i, corner] of corners.entries()) {
    for (const bit of [1, 2, 4]) {
      const other = corners[i | bit];
      if (other && other !== corner) pen.line(corner, other, color);
    }
  }
}

function drawSphere(
  pen: Pen,
  { position, radius }: DrawItem & { type: "sphere" },
  color: Color,
  segments: number,
): void {
  const [middle, from, to] = [vectorOf(position), new Vector3(), new Vector3()];
  for (let axis = 0; axis < 3; axis++) {
    for (let i = 0; i <= segments; i++) {
      const angle = (i / segments) * 2 * Math.PI;
      from.copy(to);
      to.set(0, 0, 0)
        .setComponent(axis, Math.cos(angle))
        .setComponent((axis + 1) % 3, Math.sin(angle));
      to.multiplyScalar(radius).add(middle);
      if (i > 0) pen.line(from, to, color);
    }
  }
}

/** Turns what a game drew with `twin.draw` into line segments and texts. */
export class DebugDrawing {
  readonly #drawing = new Drawing();

  /** The box around all that is drawn at a moment. */
  boxAt(timeline: Timeline, t: number): Box3 {
    const box = new Box3();
    const add = (point: Point): Box3 => box.expandByPoint(vectorOf(point));
    this.draw(timeline, t, { line: (from, to) => [from, to].forEach(add), text: add });
    return box;
  }

  /** Returns how many items there were. */
  draw(timeline: Timeline, t: number, pen: Pen): number {
    const items = this.#drawing.at(timeline, t);
    const segments = items.length > SMOOTH_UP_TO_ITEMS ? CIRCLE_SEGMENTS / 4 : CIRCLE_SEGMENTS;
    for (const item of items) {
      const { color: style = DEFAULT_COLOR } = item;
      const color = cssColor(style);
      if (item.type === "line") pen.line(vectorOf(item.from), vectorOf(item.to), color);
      else if (item.type === "ray") drawRay(pen, item, color);
      else if (item.type === "box") drawBox(pen, item, color);
      else if (item.type === "sphere") drawSphere(pen, item, color, segments);
      else pen.text(vectorOf(item.position), item.text, color.getStyle());
    }
    return items.length;
  }
}
