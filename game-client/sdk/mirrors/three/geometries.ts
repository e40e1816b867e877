import type { BufferAttribute, BufferGeometry, InterleavedBufferAttribute } from "three";
import { assetLimits } from "../../../../shared/assets/limits.ts";
import { copyArray, type NumberArray, type RawArray, type RawArrays, type Sliced } from "../art/raw-art.ts";
import type { LiveLook } from "../live-looks.ts";
import { type MirrorContext, revision } from "./context.ts";
import { shortAll } from "./values.ts";

type Attribute = BufferAttribute | InterleavedBufferAttribute;

/** The attributes that Three.js's own materials read. Any others mean nothing without the game's shaders. */
// biome-ignore format: a list
const ATTRIBUTES = ["position", "normal", "tangent", "color", "uv", "uv1", "uv2", "uv3", "skinIndex", "skinWeight", "lineDistance"];
/** The lines of a `Line2` are instances of one quad. They are sent as plain segments. */
const WIDE_LINE_ATTRIBUTES: Record<string, string> = { position: "instanceStart", color: "instanceColorStart" };
const BOUNDS_SAMPLES = 128;
const MAX_COUNT = 2 ** 31;

const bufferOf = (attribute: Attribute): { array: NumberArray; version: number } =>
  "data" in attribute ? attribute.data : attribute;

/** Not every release gives attributes an id, so each buffer is numbered when it is first seen. */
const serials = new WeakMap<object, number>();
let lastSerial = 0;

function stampOf(attribute: Attribute | null | undefined): number {
  if (!attribute) return 0;
  const buffer = bufferOf(attribute);
  if (!serials.has(buffer)) serials.set(buffer, ++lastSerial);
  return (serials.get(buffer) as number) * 1e6 + buffer.version;
}

function attributesOf({ attributes }: BufferGeometry): [string, Attribute][] {
  const found: [string, Attribute][] = [];
  for (const name of ATTRIBUTES) {
    // Before r152 the second set was called uv2.
    const own = attributes.instanceStart
      ? WIDE_LINE_ATTRIBUTES[name]
      : name === "uv1" && revision() < 152
        ? "uv2"
        : name;
    const attribute = attributes[own ?? ""] as Attribute | undefined;
    if (attribute && bufferOf(attribute).array && attribute.count > 0 && attribute.itemSize <= 4)
      found.push([name, attribute]);
  }
  return found;
}

function* copyGeometry(geometry: BufferGeometry): Sliced<RawArrays[]> {
  const isWide = Boolean(geometry.attributes.instanceStart);
  const copies = new Map<NumberArray, NumberArray>();
  let bytes = 0;
  function* copy(attribute: Attribute): Sliced<RawArray> {
    const { array } = bufferOf(attribute);
    const { itemSize, normalized, count } = attribute;
    if (!copies.has(array)) {
      bytes += array.byteLength;
      if (bytes > assetLimits.maxBytes) throw new RangeError(`it is larger than ${assetLimits.maxBytes} bytes`);
      copies.set(array, yield* copyArray(array));
    }
    const layout =
      "data" in attribute && !isWide ? { stride: attribute.data.stride, offset: attribute.offset } : undefined;
    return {
      array: copies.get(array) as NumberArray,
      itemSize,
      normalized,
      count: isWide ? count * 2 : count,
      ...layout,
    };
  }
  const raw: RawArrays = { type: "arrays", arrays: {} };
  for (const [name, attribute] of attributesOf(geometry)) raw.arrays[name] = yield* copy(attribute);
  if (geometry.index?.count && !isWide) raw.index = yield* copy(geometry.index);
  for (const name of ["position", "normal", "color"] as const) {
    for (const [i, attribute] of geometry.morphAttributes[name]?.entries() ?? []) {
      raw.targets ??= [];
      raw.targets[i] = { ...raw.targets[i], [name]: yield* copy(attribute) };
    }
  }
  if (raw.targets && !geometry.morphTargetsRelative) raw.extras = { absoluteTargets: true };
  return [raw];
}

/** Estimates the bounds from a few vertices. Calling `computeBoundingBox` would change what the game's rays hit. */
export function boundsOf({ attributes, boundingBox }: BufferGeometry, samples = BOUNDS_SAMPLES): number[] | undefined {
  const position = (attributes.instanceStart ?? attributes.position) as Attribute | undefined;
  if (boundingBox && !boundingBox.isEmpty())
    return shortAll([...boundingBox.min.toArray(), ...boundingBox.max.toArray()]);
  if (!position?.count || !bufferOf(position).array) return undefined;
  const bounds = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
  for (let sample = 0; sample < Math.min(position.count, samples); sample++) {
    // The first, the last, and others spread by the golden ratio, since an even stride can run down one column of a grid.
    const spread = sample === 1 ? position.count - 1 : Math.floor(((sample * 0.618034) % 1) * position.count);
    const i = position.count <= samples ? sample : spread;
    for (let axis = 0; axis < 3; axis++) {
      const value =
        axis === 0 ? position.getX(i) : axis === 1 ? position.getY(i) : position.itemSize > 2 ? position.getZ(i) : 0;
      if (value < (bounds[axis] as number)) bounds[axis] = value;
      if (value > (bounds[axis + 3] as number)) bounds[axis + 3] = value;
    }
  }
  return shortAll(bounds);
}

/** `range` picks one of the geometries within a `BatchedMesh`'s. */
export function geometryLook(
  { looks, art, problem }: MirrorContext,
  geometry: BufferGeometry,
  range?: [number, number],
): LiveLook {
  const key = range ? `${geometry.uuid} ${range}` : geometry;
  return looks.of(key, () => {
    const source = {
      what: `The geometry "${geometry.name || geometry.type}"`,
      essential: true,
      copy: () => copyGeometry(geometry),
    };
    const positionOf = (): Attribute | undefined => geometry.attributes.position as Attribute | undefined;
    let bounds: number[] | undefined;
    return {
      kind: "Geometry",
      glance: () =>
        stampOf(positionOf()) + geometry.drawRange.start * 0.31 + Math.min(geometry.drawRange.count, MAX_COUNT) * 0.17,
      describe() {
        const attributes = attributesOf(geometry);
        const version = attributes.reduce((sum, [, attribute]) => sum + stampOf(attribute), stampOf(geometry.index));
        const held = attributes[0]?.[0] === "position" ? art?.of(geometry, version, key, source) : undefined;
        const position = positionOf();
        const isFreed = position && !bufferOf(position).array;
        const asset = (isFreed ? art?.known(geometry) : held)?.files?.[0]?.name;
        if (art && isFreed && !asset)
          problem(`${source.what} cannot be sent to the twin, since the game has freed its arrays.`);
        bounds ??= boundsOf(geometry);
        const { start, count } = geometry.drawRange;
        const groups = geometry.groups.flatMap((group) => [
          group.start,
          Math.min(group.count, MAX_COUNT),
          group.materialIndex ?? 0,
        ]);
        return {
          type: "geometry",
          asset,
          bounds,
          range: range ?? (start > 0 || count < Infinity ? [start, Math.min(count, MAX_COUNT)] : undefined),
          groups: groups.length > 0 ? groups : undefined,
        };
      },
    };
  });
}

/** A look for arrays that are not a mesh. `read` returns their current contents. */
export function arraysLook(
  { looks, art }: MirrorContext,
  owner: object,
  version: () => number,
  read: () => Record<string, RawArray>,
): LiveLook {
  function* copy(): Sliced<RawArrays[]> {
    const arrays = read();
    for (const raw of Object.values(arrays)) raw.array = yield* copyArray(raw.array, raw.count * raw.itemSize);
    return [{ type: "arrays", arrays }];
  }
  return looks.of(owner, () => ({
    kind: "Matrices",
    glance: version,
    describe: () => ({
      type: "geometry",
      asset: art?.of(owner, version(), owner, { what: "A mesh's matrices", essential: true, copy }).files?.[0]?.name,
    }),
  }));
}
