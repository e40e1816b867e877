import type { Color, Fog, FogExp2, Texture } from "three";
import { sceneFields } from "../../../../shared/world/look-fields.ts";
import type { LookValues } from "../../../../shared/world/looks.ts";
import type { LiveLook } from "../live-looks.ts";
import { backdropOf } from "../page-backdrop.ts";
import { isSrgb, type MirrorContext, type Renderer, revision } from "./context.ts";
import { lightsAllWithEnvironment } from "./materials.ts";
import type { Pass } from "./passes.ts";
import type { PostEffects } from "./post-effects.ts";
import { textureLook } from "./textures.ts";
import { numbersOf, planesOf, short, shortAll, valuesOf } from "./values.ts";

/** Styles are read this seldom, because reading one makes the browser recompute them all. */
const CANVAS_PERIOD_MS = 5000;

const toLinear = (srgb: number): number => (srgb < 0.04045 ? srgb / 12.92 : ((srgb + 0.055) / 1.055) ** 2.4);

function canvasValues(renderer: Renderer, isOpaque: boolean): LookValues {
  const isSmooth = renderer.backend ? Number(Object(renderer).samples) > 0 : renderer.getContextAttributes()?.antialias;
  return {
    ...(isOpaque ? {} : backdropOf(renderer.domElement)),
    ...(isSmooth ? {} : { aliased: true }),
  };
}

/** How the renderer turns light into the picture. */
function outputValues({ renderer, toScreen, isSmooth }: Pass, effects: PostEffects): LookValues {
  if (!renderer) return { shadows: 1 };
  const { width, height } = renderer.domElement;
  const values: LookValues = {
    exposure: short(renderer.toneMappingExposure),
    toneMapping: renderer.toneMapping,
    screenAspect: short(width / height),
  };
  let encodes = isSrgb(renderer, "outputColorSpace");
  // In these two cases blending and fog happen in linear light, and the whole picture is tone mapped at the end.
  if (renderer.backend) values.deferred = true;
  else if (effects.reachesScreen && (!toScreen || effects.encodes)) {
    // Before r154, materials mapped their tones into a render target too.
    Object.assign(values, {
      deferred: true,
      toneMapping: effects.toneMapping ?? (revision() < 154 ? renderer.toneMapping : 0),
    });
    if (effects.bloom) values.bloom = shortAll(effects.bloom);
    // Before r185 the renderer's own buffer for effects did not smooth edges.
    if (revision() < 185) values.aliased = true;
    encodes = effects.encodes;
  }
  if (!encodes) values.linearOutput = true;
  if (!toScreen && !renderer.backend) values.aliased = !isSmooth;
  if (renderer.shadowMap.enabled) values.shadows = renderer.shadowMap.type ?? 1;
  if (renderer.clippingPlanes?.length) values.clippingPlanes = planesOf(renderer.clippingPlanes);
  return values;
}

/** `latest` gives the player's view and the effects of the last frame. */
export function settingLook(context: MirrorContext, latest: () => { view: Pass; effects: PostEffects }): LiveLook {
  const { scene } = context;
  let canvas = { atMs: -Infinity, isOpaque: true, values: {} };
  return context.looks.of(scene, () => ({
    kind: "Setting",
    urgent: true,
    describe(use) {
      const { view, effects } = latest();
      const background = scene.background as (Color & Texture) | null;
      const isOpaque = Boolean(background) || view.clearAlpha === 1;
      if (view.renderer && (performance.now() - canvas.atMs > CANVAS_PERIOD_MS || isOpaque !== canvas.isOpaque)) {
        canvas = { atMs: performance.now(), isOpaque, values: canvasValues(view.renderer, isOpaque) };
      }
      const values = valuesOf(scene, sceneFields, { ...canvas.values, ...outputValues(view, effects) });
      const fog = scene.fog as (Fog & FogExp2) | null;
      const sample = fog?.color ?? (background?.isColor ? background : undefined);
      // Without colour management, which was off by default before r152, these two colours go to the screen as they are.
      const isManaged = sample ? sample.clone().setHex(0x808080).r < 0.4 : revision() >= 152;
      const light = (color: object): number[] =>
        isManaged || values.deferred || values.linearOutput
          ? numbersOf(color)
          : shortAll(numbersOf(color).map(toLinear));
      values.background = background?.isColor
        ? [...light(background), 1]
        : [...light(view.clearColor ?? [0, 0, 0]), short(view.clearAlpha)];
      if (fog?.color) values.fogColor = light(fog.color);
      if (fog?.density !== undefined) values.fogDensity = short(fog.density);
      else if (fog) values.fogRange = shortAll([fog.near, fog.far]);
      const maps: Record<string, string> = {};
      if (background?.isTexture) maps.background = use(textureLook(context, background));
      if (scene.environment && lightsAllWithEnvironment())
        maps.environment = use(textureLook(context, scene.environment));
      return { type: "setting", values, maps };
    },
  }));
}
