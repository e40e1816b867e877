import {
  BODY_STRIDE,
  type BodyDetails,
  type BodyIdentity,
  Form,
  Offset,
} from "../../../shared/kinds/physics/body-frame.ts";
import type { Look } from "../../../shared/world/looks.ts";
import { type PaintField, paintNames, withPaint } from "../../../shared/world/paint.ts";
import { MOVE_STRIDE, Move, type WorldChanges } from "../recorded-steps.ts";

const DEEP = { form: Form.present | Form.z | Form.rotation, scaled: Form.scale | Form.scaleZ, axes: 3 };
const FLAT = { form: Form.present | Form.angle, scaled: Form.scale, axes: 2 };

interface Mirrored {
  identity: BodyIdentity;
  details?: BodyDetails;
  digits: number;
  values: Float64Array;
}

/** A mirror's whole world, rebuilt from the changes that it sends. */
export class MirroredWorld {
  /**
   * `bodies` is a new array whenever a body comes, goes or changes its identity, and `looks` whenever a look changes.
   */
  bodies: Mirrored[] = [];
  looks: (Look | undefined)[] = [];
  readonly #byHandle = new Map<number, Mirrored>();

  /** Applies one step. Its numbers are at the start of `moves`. */
  apply({ anew, bodies, details, paints, looks, moves: count }: WorldChanges, moves: Float64Array): void {
    const byHandle = this.#byHandle;
    if (anew) byHandle.clear();
    for (const [handle, identity] of bodies) {
      const known = byHandle.get(handle) ?? { digits: 0, values: new Float64Array(BODY_STRIDE) };
      if (identity) byHandle.set(handle, { ...known, identity });
      else byHandle.delete(handle);
    }
    if (anew || bodies.length > 0) this.bodies = [...byHandle.values()];
    for (const [handle, given] of details) {
      const body = byHandle.get(handle);
      if (body) body.details = body.details?.paint ? { ...given, paint: body.details.paint } : given;
    }
    for (let at = 0; at < paints.length; at += 3) {
      const body = byHandle.get(paints[at] as number);
      const field = paintNames[paints[at + 1] as number] as PaintField;
      if (body)
        body.details = { ...body.details, paint: withPaint(body.details?.paint, field, paints[at + 2] as number) };
    }
    if (anew || looks.length > 0) this.looks = anew ? [] : this.looks.slice();
    for (const [slot, look] of looks) this.looks[slot] = look;

    for (let at = 0; at < count * MOVE_STRIDE; at += MOVE_STRIDE) {
      const body = byHandle.get(moves[at + Move.handle] as number);
      if (!body) continue;
      const { values } = body;
      const isFlat = moves[at + Move.flat];
      const { form, scaled, axes } = isFlat ? FLAT : DEEP;
      let isScaled = false;
      for (let i = 0; i < axes; i++) isScaled ||= !(Math.abs((moves[at + Move.scale + i] as number) - 1) < 1e-6);
      const visibility = moves[at + Move.visible] ? Form.shown : Form.hidden;
      values[Offset.form] = form | visibility | (isScaled ? scaled : 0);
      for (let i = 0; i < axes; i++) values[Offset.position + i] = moves[at + Move.position + i] as number;
      if (isFlat) values[Offset.angle] = moves[at + Move.rotation] as number;
      else for (let i = 0; i < 4; i++) values[Offset.rotation + i] = moves[at + Move.rotation + i] as number;
      for (let i = 0; i < axes; i++) values[Offset.scale + i] = isScaled ? (moves[at + Move.scale + i] as number) : 0;
      body.digits = moves[at + Move.digits] as number;
    }
  }
}
