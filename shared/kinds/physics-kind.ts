import type { JsonObject } from "../protocol/fields.ts";
import {
  isMisfit,
  lenientFields,
  misfitFinder,
  misfitFlaw,
  misfitOf,
  notingMisfits,
  withMisfit,
} from "../protocol/lenient.ts";
import { findCycle } from "../world/family.ts";
import { assetsOfLook } from "../world/look-assets.ts";
import { isStateValue } from "../world/state.ts";
import { kind } from "./kind.ts";
import { joinedBodies, type PackedPhysics, packedPhysicsSchema, stepTimes } from "./physics/packed-physics.ts";
import { bodySchema, type Physics, physicsSchema } from "./physics.ts";

/** A plain step remembers the first field of a body that could not be shown. */
type PlainStep = Physics & { unshown?: string };

const lenient = lenientFields(bodySchema);
/** Whether each field of a body is lenient. */
const BODY_FIELDS = new Map(Object.keys(bodySchema.shape).map((field) => [field, lenient.has(field)]));
const misfitInBody = misfitFinder(bodySchema);

/** A body's fields that are no part of the protocol, or not in its form. `given` is the body as it came. */
function ownFieldsOf(given: JsonObject, body: JsonObject): [string, unknown][] {
  const own: [string, unknown][] = [];
  for (const field in given) {
    const isLenient = BODY_FIELDS.get(field);
    if (isLenient === undefined || (isLenient && isMisfit(field, given, body))) own.push([field, given[field]]);
  }
  return own;
}

/** Whether the schema kept every field. Counting them is quicker than looking each one up. */
function isReadWhole(given: JsonObject, body: JsonObject): boolean {
  let lost = 0;
  for (const _ in given) lost++;
  for (const field in body) if (body[field] !== undefined) lost--;
  return lost === 0;
}

function isAllShown(state: JsonObject | undefined): boolean {
  for (const key in state) if (!isStateValue(state[key])) return false;
  return true;
}

/** A body's own numbers, strings and booleans are taken as part of its `state`. */
function withOwnFields(step: PlainStep, json: JsonObject): PlainStep {
  let misfit = misfitOf(step);
  for (const [i, body] of step.bodies.entries()) {
    const given = (json.bodies as JsonObject[])[i] as JsonObject;
    const own = isReadWhole(given, body) ? [] : ownFieldsOf(given, body);
    if (own.length === 0 && isAllShown(body.state)) continue;
    const found = !misfit && own.some(([field]) => lenient.has(field)) && misfitInBody(given, body);
    if (found) misfit = `bodies[${i}].${found}`;
    const entries = [...own, ...Object.entries(body.state ?? {})];
    const shown = entries.filter(([, value]) => isStateValue(value));
    step.unshown ??= entries.find(([, value]) => value !== null && !isStateValue(value))?.[0];
    if (shown.length > 0 || body.state) body.state = Object.fromEntries(shown) as typeof body.state;
  }
  return withMisfit(step, misfit);
}

function flawOf(value: PackedPhysics | PlainStep): string | undefined {
  const bodies = "packed" in value ? (value.parents ? joinedBodies(value) : []) : value.bodies;
  const looped = findCycle(bodies);
  if (looped !== undefined) {
    return `The parents of body ${JSON.stringify(looped)} form a cycle, so it is drawn as a box; correct "parent".`;
  }
  if (misfitOf(value) || value.unshown === undefined) return misfitFlaw(value);
  return `A body's "${value.unshown}" is not shown; put its numbers, strings and booleans directly into "state".`;
}

function outlineOf(value: PackedPhysics | PlainStep): PackedPhysics | PlainStep {
  if (!("packed" in value)) return { bodies: [], looks: value.looks?.filter((look) => assetsOfLook(look).length > 0) };
  const looks = value.looks?.filter(({ look }) => assetsOfLook(look).length > 0);
  return { packed: 1, key: value.key, times: value.times, columns: {}, looks };
}

export const physicsKind = kind<PackedPhysics | PlainStep>({
  qos: 1,
  retain: false,
  reader({ read }) {
    const [plain, packed] = [notingMisfits(read, physicsSchema), notingMisfits(read, packedPhysicsSchema)];
    return (json) => (json.packed ? packed(json) : withOwnFields(plain(json), json));
  },
  bulk: {
    fields: ["columns", "steps", "predicted", "details", "paints", "contacts"],
    emptied: (head) => ({ ...head, columns: {} }),
  },
  outline: outlineOf,
  place: (value, t) => ("packed" in value ? { standsAlone: value.key === true, times: stepTimes(value, t) } : {}),
  flow: "stream",
  inForceAtClipStart: true,
  tier: "detail",
  drawn: true,
  assets: (value) =>
    ("packed" in value ? value.looks?.map(({ look }) => look) : value.looks)?.flatMap(assetsOfLook) ?? [],
  flaw: flawOf,
});
