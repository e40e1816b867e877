// A game may pass its own objects as bodies, and those may have a field of the protocol's name in another form.
import { isJsonObject } from "../../shared/protocol/json-object.ts";
import type { BodyInput, PhysicsInput } from "./twin.ts";

export type CameraInput = NonNullable<PhysicsInput["camera"]>;

const isVector = (value: { x: unknown; y: unknown } | undefined): boolean =>
  typeof value?.x === "number" && typeof value.y === "number";

export const isCamera = (camera: CameraInput | undefined): camera is CameraInput => isVector(camera?.position);

/** The first such field of a body. It runs for every body in every step. */
function misfitField({ parent, scale, visible, color, state, morphs }: BodyInput): keyof BodyInput | undefined {
  if (parent != null && typeof parent !== "number" && typeof parent !== "string" && typeof parent !== "bigint")
    return "parent";
  if (scale != null && !isVector(scale)) return "scale";
  if (visible != null && typeof visible !== "boolean") return "visible";
  if (color != null && typeof color !== "string") return "color";
  if (state != null && !isJsonObject(state)) return "state";
  if (morphs != null && !Array.isArray(morphs) && !ArrayBuffer.isView(morphs)) return "morphs";
  return undefined;
}

/** The body itself if it has none. A copy is made field by field, since an engine's fields may be getters. */
export function withoutMisfits(body: BodyInput, onMisfit: (field: string) => void): BodyInput {
  if (!misfitField(body)) return body;
  const { id, parent, shape, label, position, angle, rotation, scale, velocity, visible, color, state, morphs } = body;
  const copy = { id, parent, shape, label, position, angle, rotation, scale, velocity, visible, color, state, morphs };
  for (let field = misfitField(copy); field; field = misfitField(copy)) {
    (copy as Record<string, unknown>)[field] = undefined;
    onMisfit(field);
  }
  return copy;
}
