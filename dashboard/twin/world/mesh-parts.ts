import { type BufferGeometry, type Color, type Material, Matrix4 } from "three";
import { Probe } from "../../../shared/world/look-fields.ts";
import type { LookOf } from "../../../shared/world/looks.ts";
import { numbersIn } from "../art/apply-values.ts";
import { type Arrays, asArrays } from "../art/arrays.ts";
import type { Art } from "../art/art.ts";
import { materialOf } from "../art/materials.ts";
import type { Part } from "./part.ts";
import { boxMatrix, standIn, unitBox } from "./stand-in.ts";

/** How many equal parts make a batch. A few are better drawn singly, since only then are they culled and sorted. */
const BATCH_FROM = { opaque: 8, transparent: 500 };

interface Loaded {
  asset?: string;
  arrays?: Arrays;
}

/** A geometry's arrays. While a later asset is loading, the earlier one stays. */
function arraysOf(art: Art, name: string): Loaded {
  return art.made("geometry", name, (last: Loaded = {}) => {
    const { asset } = art.look(name, "geometry") ?? {};
    const arrays = asset ? art.asset(asset, asArrays) : undefined;
    if (arrays || !asset || !last.asset) return arrays ? { asset, arrays } : {};
    art.keep(last.asset);
    return last;
  });
}

function skinOf(art: Art, { bones, inverses, bind }: NonNullable<LookOf<"mesh">["skin"]>): Part["skin"] {
  const matrices = arraysOf(art, inverses).arrays?.named("matrices");
  if (matrices?.itemSize !== 16 || matrices.count < bones.length) return undefined;
  return {
    bones,
    bind: new Matrix4().fromArray(bind),
    inverses: bones.map((_, i) => new Matrix4().fromArray(matrices.array, i * 16)),
  };
}

function copiesOf(art: Art, name: string): Part["copies"] {
  const { arrays } = arraysOf(art, name);
  const [matrices, colors] = [arrays?.named("matrices"), arrays?.named("colors")];
  return matrices?.itemSize === 16
    ? { matrices, colors: colors?.count === matrices.count ? colors : undefined }
    : undefined;
}

const canBatch = (look: LookOf<"mesh">, geometry: BufferGeometry): boolean =>
  look.draw === "triangles" && !look.skin && !look.copies && Object.keys(geometry.morphAttributes).length === 0;

/** The part of a mirror's mesh. */
export function meshParts(art: Art, look: LookOf<"mesh">): Part[] {
  const { draw, values } = look;
  const shape = art.look(look.geometry, "geometry");
  const names = [look.material].flat();
  const made = names.map((name) => materialOf(art, name));
  const first = made.find((one) => one !== undefined);
  if (!shape || !first) return [];
  const firstValues = art.look(names[0], "material")?.values;
  if (firstValues?.probe === Probe.box) {
    const local = boxMatrix(numbersIn(firstValues, "bounds") ?? []);
    const geometry = art.made(
      "geometry",
      look.name,
      (last?: BufferGeometry) => (last ?? unitBox.clone()).copy(unitBox).applyMatrix4(local),
      (one) => one.dispose(),
    );
    return [{ draw, geometry, material: first.material, values }];
  }

  const geometry = arraysOf(art, look.geometry).arrays?.geometry(shape.groups);
  const skin = look.skin && skinOf(art, look.skin);
  const copies = look.copies === undefined ? undefined : copiesOf(art, look.copies);
  if (!geometry || (look.skin && !skin) || (look.copies && !copies)) {
    // No stand-in box for instances, whose places are not known yet, or for a sky, lines or points, which it would
    // hide.
    const hasBox =
      shape.bounds &&
      draw === "triangles" &&
      !look.copies &&
      first.material.visible &&
      !firstValues?.probe &&
      first.material.side !== 1;
    return hasBox
      ? [
          {
            ...standIn(shape.bounds ?? [], (first.material as { color?: Color }).color),
            values: { layers: values.layers ?? 1 },
          },
        ]
      : [];
  }
  const material = Array.isArray(look.material) ? (made.map((one) => one?.material) as Material[]) : first.material;
  const part: Part = { draw, geometry, material, values, range: shape.range, skin, copies };
  if (!canBatch(look, geometry) || firstValues?.probe) return [part];
  // A batch has one colour for each body, which several materials cannot share.
  const materialKey = Array.isArray(material) ? [names, made.map((one) => one?.key)] : first.key;
  part.batchKey = JSON.stringify([geometry.id, shape.range, materialKey, values]);
  part.batchFrom = values.instanced
    ? 1
    : made.some((one) => one?.material.transparent)
      ? BATCH_FROM.transparent
      : BATCH_FROM.opaque;
  return [part];
}
