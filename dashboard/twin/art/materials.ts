import {
  LineBasicMaterial,
  LineDashedMaterial,
  type Material,
  MeshBasicMaterial,
  MeshDepthMaterial,
  MeshLambertMaterial,
  MeshMatcapMaterial,
  MeshNormalMaterial,
  MeshPhongMaterial,
  MeshPhysicalMaterial,
  MeshStandardMaterial,
  MeshToonMaterial,
  PointsMaterial,
  ShadowMaterial,
  SpriteMaterial,
} from "three";
import { materialFields, materialMaps, Probe, physicalFields } from "../../../shared/world/look-fields.ts";
import type { LookOf } from "../../../shared/world/looks.ts";
import { applyValues, numberIn, numbersIn, planesIn } from "./apply-values.ts";
import type { Art } from "./art.ts";
import { shadeAsIn } from "./older-shading.ts";
import { ProbeMaterial } from "./probe-material.ts";
import { textureOf } from "./textures.ts";

type MaterialLook = LookOf<"material">;

const CLASSES: Record<MaterialLook["model"], new () => Material> = {
  basic: MeshBasicMaterial,
  lambert: MeshLambertMaterial,
  phong: MeshPhongMaterial,
  standard: MeshStandardMaterial,
  physical: MeshPhysicalMaterial,
  toon: MeshToonMaterial,
  matcap: MeshMatcapMaterial,
  normal: MeshNormalMaterial,
  depth: MeshDepthMaterial,
  shadow: ShadowMaterial,
  line: LineBasicMaterial,
  dashed: LineDashedMaterial,
  points: PointsMaterial,
  sprite: SpriteMaterial,
};

export interface MadeMaterial {
  material: Material;
  /** The same for materials that differ only in colour, and so can be drawn together. */
  key: string;
  /** Equal for materials that need the same shader. */
  shaderKey: string;
}

/** For each value that can turn a part of the shader on or off, whether it is on. */
const switchesOf = ({ values }: MaterialLook): string =>
  Object.entries(values)
    .map(([name, value]) =>
      typeof value === "boolean" || /^(side|blending|combine|normalMapType)$/.test(name)
        ? name + value
        : /^(opacity|color|emissive|rotation)/.test(name)
          ? ""
          : name,
    )
    .join("");

function update(art: Art, look: MaterialLook, last: MadeMaterial | undefined): MadeMaterial {
  const { model, values, maps = {} } = look;
  const Class = values.probe ? ProbeMaterial : CLASSES[model];
  if (last?.material.constructor !== Class) last?.material.dispose();
  const material = last?.material.constructor === Class ? last.material : new Class();
  applyValues(material, materialFields, values);
  shadeAsIn(material, numberIn(values, "revision", Infinity));
  if (model === "physical") applyValues(material, physicalFields, values);
  if (Number(material.shadowSide) < 0) material.shadowSide = null;
  material.clippingPlanes = planesIn(values);
  const textures = materialMaps
    .filter((slot) => slot in material)
    .map((slot) => [slot, textureOf(art, maps[slot]) ?? null] as const);
  Object.assign(material, Object.fromEntries(textures));
  if (material instanceof ProbeMaterial) {
    const strip = textureOf(art, maps.probe);
    material.show(strip, values.probe === Probe.sky, numbersIn(values, "bounds") ?? []);
    Object.assign(material, { fog: false, visible: material.visible && strip !== undefined });
  }
  const shaderKey =
    switchesOf(look) + textures.map(([, texture]) => (texture ? `${texture.mapping} ${texture.channel}` : "")).join();
  if (shaderKey !== last?.shaderKey) material.needsUpdate = true;
  const key = JSON.stringify([model, { ...values, color: undefined }, textures.map(([, texture]) => texture?.id)]);
  return { material, key, shaderKey };
}

/** The material for a look. Its settings come from the device, but its shader is always the dashboard's own. */
export function materialOf(art: Art, name: string): MadeMaterial | undefined {
  const make = (last: MadeMaterial | undefined): MadeMaterial | undefined => {
    const look = art.look(name, "material");
    return look ? update(art, look, last) : void last?.material.dispose();
  };
  return art.made<MadeMaterial | undefined>("material", name, make, (made) => made?.material.dispose());
}
