import type { Camera, Scene } from "three";
import type { Lens } from "../../../../shared/kinds/physics.ts";
import { has, type Renderer } from "./context.ts";
import { short } from "./values.ts";

/** One render of a mirrored scene, as it was at its end. A game may move one camera between renders. */
export interface Pass {
  scene: Scene;
  camera: Camera;
  renderer?: Renderer;
  matrix: number[];
  lens: Lens;
  toScreen: boolean;
  /** Its render target has several samples for each pixel. */
  isSmooth?: boolean;
  /** How likely it is to be what the player sees. */
  weight: number;
  clearAlpha: number;
  clearColor?: { r: number; g: number; b: number };
}

/** Reads the lens from the projection matrix, which includes zoom and view offsets. */
function lensOf(camera: Camera): Lens {
  const e = camera.projectionMatrix.elements;
  const { near, far } = camera as Camera & { near?: number; far?: number };
  const isFlat = e[15] === 1;
  const [x, y] = isFlat ? [-e[12], -e[13]] : [e[8], e[9]];
  return {
    fov: isFlat ? undefined : short((Math.atan(1 / Math.abs(e[5])) * 360) / Math.PI),
    height: isFlat ? short(2 / e[5]) : undefined,
    aspect: short(e[5] / e[0]),
    near: near === undefined ? undefined : short(near),
    far: far === undefined ? undefined : short(Math.min(far, 1e12)),
    shift: x || y ? { x: short(x), y: short(y) } : undefined,
    layers: camera.layers.mask === 1 ? undefined : camera.layers.mask,
  };
}

/** A target for the renderer's getters, which copy into a vector or colour. The SDK cannot make a real one of those. */
const taker = { copy: (from: object) => ({ ...from }) } as never;

/** Undefined for a render that is not a view of the game, such as a reflection or a depth pass. */
export function passOf(
  scene: Scene,
  given: Camera,
  renderer: Renderer | undefined,
  isNested: boolean,
): Pass | undefined {
  // A headset's camera holds one for each eye.
  const camera = (given as Camera & { cameras?: Camera[] })?.cameras?.[0] ?? given;
  if (!camera?.isCamera || scene.overrideMaterial) return undefined;
  const lens = lensOf(camera);
  const pass = {
    scene,
    camera,
    renderer,
    lens,
    matrix: camera.matrixWorld.elements.slice(),
    toScreen: true,
    weight: 1,
    clearAlpha: 1,
  };
  if (!renderer) return pass;
  const target = renderer.getRenderTarget();
  if (isNested || has(target?.texture, "isCubeTexture")) return undefined;
  const ratio = renderer.getPixelRatio();
  const [width, height] = [renderer.domElement.width / ratio, renderer.domElement.height / ratio];
  const clear = { clearAlpha: renderer.getClearAlpha(), clearColor: renderer.getClearColor(taker) };
  if (target && !has(target, "isXRRenderTarget")) {
    const hasScreensShape = Math.abs((target.width / target.height) * (height / width) - 1) < 0.03;
    const weight = Math.min(1, (target.width * target.height) / (width * height)) * (hasScreensShape ? 0.99 : 0.05);
    return { ...pass, ...clear, toScreen: false, weight, isSmooth: target.samples > 0 };
  }
  const { x, y, z, w } = renderer.getViewport(taker);
  // A `WebGPURenderer` counts from the top.
  const bottom = renderer.backend ? height - y - w : y;
  const viewport = {
    x: short(x / width),
    y: short(bottom / height),
    width: short(z / width),
    height: short(w / height),
  };
  const share = viewport.width * viewport.height;
  if (share < 0.99) lens.viewport = viewport;
  if (!renderer.autoClear) lens.over = true;
  return { ...pass, ...clear, weight: share < 0.99 ? share : 1 };
}

export const isSameView = (a: Pass, b: Pass): boolean =>
  a.camera === b.camera &&
  a.lens.layers === b.lens.layers &&
  JSON.stringify(a.lens.viewport) === JSON.stringify(b.lens.viewport);

/** The player's view first, and then the other views of its scene that are drawn on the screen. */
export function viewsAmong(passes: Pass[]): Pass[] {
  const main = passes.reduce<Pass | undefined>(
    (best, pass) => (best && best.weight >= pass.weight ? best : pass),
    undefined,
  );
  if (!main) return [];
  const isInset = (pass: Pass): boolean =>
    pass.toScreen && pass.scene === main.scene && pass.renderer === main.renderer && !isSameView(pass, main);
  return [main, ...passes.filter(isInset)];
}
