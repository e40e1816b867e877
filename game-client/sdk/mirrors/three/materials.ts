import type { Material, Mesh, MeshStandardMaterial, ShaderMaterial, Texture } from "three";
import { materialFields, materialMaps, physicalFields } from "../../../../shared/world/look-fields.ts";
import type { LookOf, LookValues } from "../../../../shared/world/looks.ts";
import type { LiveLook } from "../live-looks.ts";
import { has, hasLegacyLights, type MirrorContext, revision } from "./context.ts";
import { ownShaderLook } from "./own-shaders.ts";
import { isVideo, textureLook } from "./textures.ts";
import { numbersOf, planesOf, short, valuesOf } from "./values.ts";

type Model = LookOf<"material">["model"];

/** Each model's name in Three.js. A subclass has its parent's flag too, so it comes first. */
// biome-ignore format: a table
const MODELS = ([
  ["physical", "MeshPhysical"], ["standard", "MeshStandard"], ["basic", "MeshBasic"], ["lambert", "MeshLambert"],
  ["phong", "MeshPhong"], ["toon", "MeshToon"], ["matcap", "MeshMatcap"], ["normal", "MeshNormal"], ["depth", "MeshDepth"],
  ["shadow", "Shadow"], ["dashed", "LineDashed"], ["line", "LineBasic"], ["points", "Points"], ["sprite", "Sprite"],
] as const).map(([model, name]) => ({ model, flags: [`is${name}Material`, `is${name}NodeMaterial`] }));

const modelOf = (material: Material): Model | undefined =>
  MODELS.find(({ flags }) => flags.some((flag) => has(material, flag)))?.model;

/** Says what the twin leaves out of a material, if anything. Any code in `onBeforeCompile` is the game's own. */
function caveatOf(material: Material): string | undefined {
  const hasNodes =
    has(material, "isNodeMaterial") && Object.entries(material).some(([name, value]) => name.endsWith("Node") && value);
  if (hasNodes) return "It has nodes of the game's own, which the twin leaves out.";
  const isPatched = !/^[^{]*\{\s*\}$/.test(String(material.onBeforeCompile));
  return isPatched ? "The game changes its shader, and the twin draws it without that change." : undefined;
}

/** Before r183 the scene's environment lit only standard materials, so each of those is given it as its own. */
export const lightsAllWithEnvironment = (): boolean => revision() >= 183;

function environmentValues({ scene }: MirrorContext): LookValues {
  // Before r163 the material's own intensity counted, and there was no rotation.
  if (revision() < 163) return {};
  return { envMapIntensity: short(scene.environmentIntensity), envMapRotation: numbersOf(scene.environmentRotation) };
}

export function materialLook(context: MirrorContext, mesh: Mesh, given: Material): LiveLook {
  const model = modelOf(given);
  if (!model || has(mesh.geometry, "isInstancedBufferGeometry"))
    return ownShaderLook(context, mesh, given as ShaderMaterial);
  const material = given as MeshStandardMaterial;
  return context.looks.of(material, () => {
    const caveat = caveatOf(material);
    return {
      kind: material.name || material.type,
      glance() {
        const { color, emissive, opacity, visible, map } = material;
        const glow = emissive ? (emissive.r + emissive.g * 3 + emissive.b * 7) * material.emissiveIntensity : 0;
        return (
          (color ? color.r * 1.1 + color.g * 3.7 + color.b * 9.1 : 0) +
          glow +
          opacity * 0.3 +
          (visible ? 0 : 0.77) +
          (map?.id ?? 0)
        );
      },
      describe(use) {
        const values = valuesOf(material, materialFields);
        // The shading of these two models changes between releases, so the twin needs to know which one the game has.
        if ((model === "standard" || model === "physical") && revision() < Infinity) values.revision = revision();
        if (model === "physical") {
          valuesOf(material, physicalFields, values);
          delete values.reflectivity;
        }
        if (material.clippingPlanes?.length && context.renderer?.localClippingEnabled)
          values.clippingPlanes = planesOf(material.clippingPlanes);
        if (material.lightMap && hasLegacyLights(context.renderer))
          values.lightMapIntensity = short(material.lightMapIntensity * Math.PI);
        const textures: [string, Texture][] = [];
        for (const slot of materialMaps) {
          const texture = Reflect.get(material, slot) as Texture | null | undefined;
          if (texture?.isTexture) textures.push([slot, texture]);
        }
        const { environment } = context.scene;
        if (
          environment &&
          !material.envMap &&
          (model === "standard" || model === "physical") &&
          !lightsAllWithEnvironment()
        ) {
          textures.push(["envMap", environment]);
          Object.assign(values, environmentValues(context));
        }
        const maps = Object.fromEntries(textures.map(([slot, texture]) => [slot, use(textureLook(context, texture))]));
        const approximates = textures.some(([, texture]) => isVideo(texture))
          ? "It shows a video, which is never sent."
          : caveat;
        return { type: "material", model, values, maps: textures.length > 0 ? maps : undefined, approximates };
      },
    };
  });
}
