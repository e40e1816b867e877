import { BufferAttribute, BufferGeometry, type TypedArray } from "three";
import { readGlb } from "../../../shared/assets/inspect-asset.ts";
import type { AssetFile, AssetForm } from "./asset-library.ts";

// biome-ignore format: a table
const ARRAY_TYPES: Record<number, new (buffer: ArrayBuffer, at: number, length: number) => TypedArray> = {
  5120: Int8Array, 5121: Uint8Array, 5122: Int16Array, 5123: Uint16Array, 5125: Uint32Array, 5126: Float32Array,
};
const ITEM_SIZES: Record<string, number> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

/** The part of glTF that the SDK writes. `inspectAsset` has checked that each accessor lies within its data. */
interface SdkGltf {
  accessors?: {
    name?: string;
    bufferView: number;
    componentType: number;
    type: string;
    count: number;
    normalized?: boolean;
  }[];
  bufferViews: { byteOffset?: number }[];
  meshes?: {
    primitives: { attributes: Record<string, number>; indices?: number; targets?: Record<string, number>[] }[];
  }[];
  extras?: Record<string, unknown>;
}

/** A .glb of the SDK's, read in place by the names of its accessors. */
export class Arrays {
  readonly extras: Record<string, unknown>;
  readonly #gltf: SdkGltf;
  readonly #attributes: BufferAttribute[];
  readonly #geometries = new Map<string, BufferGeometry>();

  constructor({ bytes }: AssetFile) {
    const { json, binary } = readGlb(bytes);
    const gltf: SdkGltf = JSON.parse(new TextDecoder().decode(json));
    this.#gltf = gltf;
    this.extras = Object(gltf.extras);
    this.#attributes = (gltf.accessors ?? []).map(
      ({ name = "", bufferView, componentType, type, count, normalized }) => {
        const [Type, itemSize] = [ARRAY_TYPES[componentType], ITEM_SIZES[type]];
        if (!Type || !itemSize) throw new TypeError("not the SDK's layout");
        const at = binary.byteOffset + (gltf.bufferViews[bufferView]?.byteOffset ?? 0);
        return Object.assign(new BufferAttribute(new Type(bytes.buffer, at, count * itemSize), itemSize, normalized), {
          name,
        });
      },
    );
  }

  named(name: string): BufferAttribute | undefined {
    return this.#attributes.find((attribute) => attribute.name === name);
  }

  /** Geometries that differ only in their groups share their buffers, so all are freed together. */
  geometry(groups: readonly number[] = []): BufferGeometry | undefined {
    const [primitive] = this.#gltf.meshes?.[0]?.primitives ?? [];
    if (!primitive || !this.named("position")) return undefined;
    const known = this.#geometries.get(groups.join());
    if (known) return known;
    const geometry = new BufferGeometry();
    const listed = (indexes: Record<string, number>): BufferAttribute[] =>
      Object.values(indexes).flatMap((i) => this.#attributes[i] ?? []);
    for (const attribute of listed(primitive.attributes)) geometry.setAttribute(attribute.name, attribute);
    geometry.setIndex(this.#attributes[primitive.indices ?? -1] ?? null);
    for (const name of ["position", "normal", "color"] as const) {
      const targets = (primitive.targets ?? []).flatMap((target) => listed(target).filter((one) => one.name === name));
      if (targets.length > 0) geometry.morphAttributes[name] = targets;
    }
    geometry.morphTargetsRelative = !this.extras.absoluteTargets;
    for (let at = 0; at + 2 < groups.length; at += 3)
      geometry.addGroup(groups[at] as number, groups[at + 1] as number, groups[at + 2]);
    this.#geometries.set(groups.join(), geometry);
    return geometry;
  }

  dispose(): void {
    for (const geometry of this.#geometries.values()) geometry.dispose();
  }
}

export const asArrays: AssetForm<Arrays> = {
  key: "arrays",
  decode: (file) => new Arrays(file),
  dispose: (arrays) => arrays.dispose(),
};
