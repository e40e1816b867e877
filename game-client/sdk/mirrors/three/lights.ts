import type { DirectionalLight, Light, LightProbe, SpotLight } from "three";
import { lightFields, shadowCameraFields, shadowFields } from "../../../../shared/world/look-fields.ts";
import type { LookOf } from "../../../../shared/world/looks.ts";
import type { LiveLook } from "../live-looks.ts";
import { has, hasLegacyLights, type MirrorContext } from "./context.ts";
import { textureLook } from "./textures.ts";
import { numbersOf, short, valuesOf } from "./values.ts";

// biome-ignore format: a table
const MODELS: [LookOf<"light">["model"], string][] = [
  ["probe", "isLightProbe"], ["ambient", "isAmbientLight"], ["hemisphere", "isHemisphereLight"], ["sun", "isSunLight"],
  ["directional", "isDirectionalLight"], ["point", "isPointLight"], ["spot", "isSpotLight"], ["area", "isRectAreaLight"],
];

/** One axis of the vector from a light to its target. That stays the same for a light that follows the player. */
function aimOf({ target, matrixWorld }: DirectionalLight, axis: number): number {
  const way = target
    ? (target.matrixWorld.elements[12 + axis] as number) - (matrixWorld.elements[12 + axis] as number)
    : 0;
  return Math.round(way * 1e5) / 1e5;
}

export function lightLook(context: MirrorContext, given: Light): LiveLook | undefined {
  const [model] = MODELS.find(([, flag]) => has(given, flag)) ?? [];
  const light = given as DirectionalLight;
  if (!model) return undefined;
  return context.looks.of(light, () => ({
    kind: light.type,
    urgent: true,
    glance: () =>
      light.intensity +
      light.color.r +
      light.color.g * 3 +
      light.color.b * 7 +
      aimOf(light, 0) +
      aimOf(light, 1) * 1.3 +
      aimOf(light, 2) * 1.7,
    describe(use) {
      const values = valuesOf(light, lightFields);
      if (light.layers.mask !== 1) values.layers = light.layers.mask;
      if (model === "probe") values.sh = (given as LightProbe).sh.coefficients.flatMap(numbersOf);
      else if (model !== "area" && hasLegacyLights(context.renderer)) {
        Object.assign(values, { intensity: short(light.intensity * Math.PI), evenFalloff: true });
      }
      const { map } = given as SpotLight;
      const hasShadow = light.castShadow && light.shadow;
      return {
        type: "light",
        model,
        values,
        aim: light.target ? [0, 1, 2].map((axis) => short(aimOf(light, axis))) : undefined,
        shadow: hasShadow
          ? valuesOf(light.shadow.camera, shadowCameraFields, valuesOf(light.shadow, shadowFields))
          : undefined,
        maps: map?.isTexture ? { map: use(textureLook(context, map)) } : undefined,
      };
    },
  }));
}
