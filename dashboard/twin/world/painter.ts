import {
  Color,
  Fog,
  FogExp2,
  HalfFloatType,
  LinearSRGBColorSpace,
  type Material,
  NoToneMapping,
  PCFShadowMap,
  type Scene,
  type ShadowMapType,
  SRGBColorSpace,
  type ToneMapping,
  Vector2,
  Vector3,
  type WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import { OutputPass } from "three/addons/postprocessing/OutputPass.js";
import { UnrealBloomPass } from "three/addons/postprocessing/UnrealBloomPass.js";
import { sceneFields } from "../../../shared/world/look-fields.ts";
import type { LookValues } from "../../../shared/world/looks.ts";
import { applyValues, numberIn, numbersIn, planesIn } from "../art/apply-values.ts";
import { textureOf } from "../art/textures.ts";
import { type Affine, after, inverse } from "../flat/affine.ts";
import { FlatPainter } from "../flat/flat-painter.ts";
import type { Layout } from "../flat/layout.ts";
import type { CameraView } from "./player-camera.ts";
import type { World } from "./world.ts";

/** The tone mappings of Three.js, except the custom one, which a game's own shader defines. */
const TONE_MAPPINGS = [0, 1, 2, 3, 4, 6, 7];
/** The shadow types that are used as given: basic and variance. Three.js has merged the two filtered types. */
const OWN_SHADOW_TYPES = [0, 3];

function fogOf(values: LookValues, last: Scene["fog"]): Scene["fog"] {
  const [color, range] = [numbersIn(values, "fogColor"), numbersIn(values, "fogRange")];
  if (!color) return null;
  // The fog object is reused where possible, because a new one makes every material look up its shader again.
  const fog = range
    ? Object.assign(last instanceof Fog ? last : new Fog(0), { near: range[0], far: range[1] })
    : Object.assign(last instanceof FogExp2 ? last : new FogExp2(0), { density: numberIn(values, "fogDensity", 0) });
  fog.color.fromArray(color);
  return fog;
}

/** The game's page behind its canvas, as CSS. It is built from numbers alone. */
function backdropIn(values: LookValues): string {
  const [page = [], angle] = [numbersIn(values, "page"), numberIn(values, "pageAngle", 180)];
  const stops = Array.from(
    { length: page.length >> 2 },
    (_, i) => `rgb(${page.slice(i * 4, i * 4 + 3).join()}) ${page[i * 4 + 3]}%`,
  );
  const way = angle < 0 ? "radial-gradient(" : `linear-gradient(${angle}deg,`;
  return stops.length > 0 ? `${way}${[stops[0], ...stops].join()})` : "";
}

/** Makes a renderer draw as the game's does or, for no values, as a new one does. */
export function setUpRenderer(renderer: WebGLRenderer, values: LookValues = {}): void {
  const [r = 0, g = 0, b = 0, alpha = 0] = numbersIn(values, "background") ?? [];
  const toneMapping = numberIn(values, "toneMapping", NoToneMapping);
  const shadows = numberIn(values, "shadows", -1);
  const colorSpace = values.linearOutput ? LinearSRGBColorSpace : SRGBColorSpace;
  // Set the colour space only when it changes, since setting it clears the canvas.
  if (renderer.outputColorSpace !== colorSpace) renderer.outputColorSpace = colorSpace;
  renderer.toneMapping = (TONE_MAPPINGS.includes(toneMapping) ? toneMapping : NoToneMapping) as ToneMapping;
  renderer.toneMappingExposure = numberIn(values, "exposure", 1);
  renderer.shadowMap.enabled = shadows >= 0;
  renderer.shadowMap.type = (OWN_SHADOW_TYPES.includes(shadows) ? shadows : PCFShadowMap) as ShadowMapType;
  renderer.localClippingEnabled = true;
  renderer.clippingPlanes = planesIn(values);
  renderer.setClearColor(new Color(r, g, b), alpha);
}

/** Turns a world into a picture as the game's renderer did: background, fog, shadows, bloom and tone mapping. */
export class Painter {
  #target?: WebGLRenderTarget;
  #output?: OutputPass;
  #bloom?: UnrealBloomPass;
  #flat?: FlatPainter;
  #shadows: unknown;

  /** `changes` replace the setting's values. Returns the CSS background of the page behind a canvas that is not opaque. */
  paint(renderer: WebGLRenderer, world: World, [main, ...insets]: CameraView[], changes: LookValues = {}): string {
    const { scene, art } = world;
    const { values: given, maps } = art.looks.setting ?? {};
    const values = { ...given, ...changes };
    setUpRenderer(renderer, values);
    applyValues(scene, sceneFields, values);
    scene.background = textureOf(art, maps?.background) ?? null;
    scene.environment = textureOf(art, maps?.environment) ?? null;
    scene.fog = fogOf(values, scene.fog);
    if (values.shadows !== this.#shadows) {
      this.#shadows = values.shadows;
      scene.traverse((object) => {
        for (const material of [Object(object).material ?? []].flat() as Material[])
          if (material) material.needsUpdate = true;
      });
    }
    const { layout } = world.flat;
    if (main && layout) this.#drawFlat(renderer, world, layout, main, values, changes.aliased === undefined);
    else if (main && values.deferred) this.#drawDeferred(renderer, scene, main, values, values.aliased ? 0 : 4);
    else if (main) drawView(renderer, scene, main, true);
    for (const inset of insets) drawView(renderer, scene, inset, false);
    return backdropIn(values);
  }

  dispose(): void {
    for (const part of [this.#target, this.#output, this.#bloom, this.#flat]) part?.dispose();
  }

  /** A 2D game's looks, and over them the shapes of its plain bodies. */
  #drawFlat(
    renderer: WebGLRenderer,
    world: World,
    layout: Layout,
    view: CameraView,
    values: LookValues,
    isBare: boolean,
  ): void {
    const { camera, isScreen = false } = view;
    camera.updateMatrixWorld();
    const seen = (x: number, y: number): Vector3 => new Vector3(x, y).applyMatrix4(world.root.matrix).project(camera);
    const [origin, right, down] = [seen(0, 0), seen(1, 0), seen(0, 1)];
    const fromWorld: Affine = [
      right.x - origin.x,
      right.y - origin.y,
      down.x - origin.x,
      down.y - origin.y,
      origin.x,
      origin.y,
    ];
    const hasOwnSize = isScreen && (isBare || values.pixelated === true);
    renderer.clear();
    renderer.autoClear = false;
    this.#flat ??= new FlatPainter(renderer, world.flat);
    this.#flat.paint(
      layout,
      { toClip: after(fromWorld, inverse(layout.toScreen)), isPlayer: isScreen, hasOwnSize },
      values,
    );
    renderer.render(world.scene, camera);
    renderer.autoClear = true;
  }

  #drawDeferred(
    renderer: WebGLRenderer,
    scene: Scene,
    { camera }: CameraView,
    values: LookValues,
    samples: number,
  ): void {
    const size = renderer.getDrawingBufferSize(new Vector2());
    if (this.#target?.samples !== samples) {
      this.#target?.dispose();
      this.#target = new WebGLRenderTarget(size.x, size.y, { type: HalfFloatType, samples });
    }
    const target = this.#target;
    target.setSize(size.x, size.y);
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    const [strength, radius = 0, threshold = 0] = numbersIn(values, "bloom") ?? [];
    if (strength) {
      this.#bloom ??= new UnrealBloomPass(size, 0, 0, 0);
      Object.assign(this.#bloom, { strength, radius, threshold }).setSize(size.x, size.y);
      this.#bloom.render(renderer, target, target, 0, false);
    }
    this.#output ??= Object.assign(new OutputPass(), { renderToScreen: true });
    this.#output.render(renderer, target, target, 0, false);
  }
}

function drawView(
  renderer: WebGLRenderer,
  scene: Scene,
  { camera, viewport, over }: CameraView,
  isFirst: boolean,
): void {
  const { x: width, y: height } = renderer.getSize(new Vector2());
  const { x = 0, y = 0, width: across = 1, height: up = 1 } = viewport ?? {};
  const area = [x * width, y * height, across * width, up * height] as const;
  if (isFirst && viewport) renderer.clear();
  renderer.setViewport(...area);
  renderer.setScissor(...area);
  renderer.setScissorTest(viewport !== undefined);
  // A colour as the scene's background has always cleared, and here it is the clear colour.
  renderer.autoClearColor = isFirst || !over || viewport !== undefined;
  renderer.render(scene, camera);
  renderer.autoClearColor = true;
  renderer.setScissorTest(false);
  renderer.setViewport(0, 0, width, height);
}
