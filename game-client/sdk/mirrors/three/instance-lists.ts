import type { InstancedMesh, Mesh } from "three";

export interface Range {
  start: number;
  count: number;
}

/** The private fields that list a `BatchedMesh`'s instances. It has no API for that, and releases differ in names. */
interface Batched extends Mesh {
  _matricesTexture: { image: { data: Float32Array } };
  _colorsTexture?: { image: { data: Float32Array } } | null;
  _instanceInfo?: { active: boolean; visible: boolean; geometryIndex: number }[];
  _drawInfo?: Batched["_instanceInfo"];
  _geometryInfo?: Range[];
  _drawRanges?: Range[];
  _active?: boolean[];
  _visibility?: boolean[];
}

export interface InstanceList {
  count: number;
  matrices: ArrayLike<number>;
  colors?: ArrayLike<number>;
  colorStride: number;
  /** For a `BatchedMesh`: the part of its geometry that an instance shows, if it is shown. */
  rangeOf?(index: number): Range | undefined;
}

function listBatched(mesh: Batched): InstanceList {
  const infos = mesh._instanceInfo ?? mesh._drawInfo;
  const ranges = mesh._geometryInfo ?? mesh._drawRanges ?? [];
  return {
    count: (infos ?? ranges).length,
    matrices: mesh._matricesTexture.image.data,
    colors: mesh._colorsTexture?.image.data,
    colorStride: 4,
    rangeOf(index) {
      const info = infos?.[index];
      const isShown = info ? info.active && info.visible : mesh._active?.[index] && mesh._visibility?.[index];
      return isShown ? ranges[info?.geometryIndex ?? index] : undefined;
    },
  };
}

/** Lists the instances of an `InstancedMesh` or a `BatchedMesh`. */
export function listInstances(mesh: Mesh): InstanceList {
  const { instanceMatrix, instanceColor, count } = mesh as InstancedMesh;
  if (!instanceMatrix) return listBatched(mesh as Batched);
  return {
    count: Math.min(count, instanceMatrix.count),
    matrices: instanceMatrix.array,
    colors: instanceColor?.array,
    colorStride: 3,
  };
}
