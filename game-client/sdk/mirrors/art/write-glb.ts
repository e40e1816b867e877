import { GlbWriter } from "../../../../shared/assets/glb-writer.ts";
import type { NumberArray, RawArray, RawArrays } from "./raw-art.ts";

// The SDK writes its own .glb, since a glTF library would be a tenth of the whole SDK for this one layout.

const COMPONENT_TYPES = new Map<unknown, number>([
  [Int8Array, 5120],
  [Uint8Array, 5121],
  [Uint8ClampedArray, 5121],
  [Int16Array, 5122],
  [Uint16Array, 5123],
  [Uint32Array, 5125],
  [Float32Array, 5126],
]);
const ITEM_TYPES: Record<number, string> = { 1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4" };
// biome-ignore format: a table
const SEMANTICS: Record<string, string> = {
  position: "POSITION", normal: "NORMAL", tangent: "TANGENT", color: "COLOR_0", skinIndex: "JOINTS_0", skinWeight: "WEIGHTS_0",
  uv: "TEXCOORD_0", uv1: "TEXCOORD_1", uv2: "TEXCOORD_2", uv3: "TEXCOORD_3",
};
const LINES_MODE = 1;

/** The items without stride or offset, in a number type that glTF has. */
function packed({ array, itemSize, count, stride = itemSize, offset = 0 }: RawArray): NumberArray {
  const Type = (COMPONENT_TYPES.has(array.constructor) ? array.constructor : Float32Array) as new (
    n: number,
  ) => NumberArray;
  if (array instanceof Type && stride === itemSize && offset === 0) return array.subarray(0, count * itemSize);
  const items = new Type(count * itemSize);
  for (let i = 0; i < items.length; i++)
    items[i] = array[Math.floor(i / itemSize) * stride + offset + (i % itemSize)] ?? 0;
  return items;
}

/** The glTF standard requires `min` and `max` on a position accessor. */
function extremes(numbers: NumberArray, itemSize: number): { min: number[]; max: number[] } {
  const [min, max] = [Infinity, -Infinity].map((start) => new Array<number>(itemSize).fill(start)) as [
    number[],
    number[],
  ];
  for (let i = 0; i < numbers.length; i++) {
    const [value, axis] = [numbers[i] as number, i % itemSize];
    if (value < (min[axis] as number)) min[axis] = value;
    if (value > (max[axis] as number)) max[axis] = value;
  }
  const finite = (values: number[]): number[] => values.map((value) => (Number.isFinite(value) ? value : 0));
  return { min: finite(min), max: finite(max) };
}

/** Each accessor has the name of its array, by which the dashboard reads it. */
export function writeGlb({ arrays, index, lines, targets, extras }: RawArrays): Uint8Array<ArrayBuffer> {
  const glb = new GlbWriter();
  const accessors: object[] = [];
  function add(name: string, raw: RawArray): number {
    const numbers = packed(raw);
    const bufferView = glb.add(numbers);
    const { count, itemSize, normalized } = raw;
    const layout = { componentType: COMPONENT_TYPES.get(numbers.constructor), type: ITEM_TYPES[itemSize], count };
    const bounds = name === "position" ? extremes(numbers, itemSize) : undefined;
    return accessors.push({ name, bufferView, ...layout, normalized: normalized || undefined, ...bounds }) - 1;
  }
  const addAll = (all: Record<string, RawArray>): Record<string, number> =>
    Object.fromEntries(
      Object.entries(all).map(([name, raw]) => [SEMANTICS[name] ?? `_${name.toUpperCase()}`, add(name, raw)]),
    );

  const primitive = {
    mode: lines ? LINES_MODE : undefined,
    attributes: addAll(arrays),
    indices: index && add("index", index),
    targets: targets?.map(addAll),
  };
  const mesh = arrays.position && {
    meshes: [{ primitives: [primitive] }],
    nodes: [{ mesh: 0 }],
    scenes: [{ nodes: [0] }],
  };
  return glb.write({ ...mesh, accessors }, extras);
}
