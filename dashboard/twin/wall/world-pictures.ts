import { PerspectiveCamera, Sphere, Vector3, WebGLRenderer } from "three";
import type { Api } from "../../../shared/api/client.ts";
import type { BodyFrame } from "../../../shared/kinds/physics/body-frame.ts";
import type { Scene } from "../../../shared/kinds/scene.ts";
import { hasDepth } from "../../../shared/world/depth.ts";
import { AssetLibrary } from "../art/asset-library.ts";
import { extentOf } from "../world/extent.ts";
import { Painter } from "../world/painter.ts";
import { type CameraView, PlayerCameras } from "../world/player-camera.ts";
import { World } from "../world/world.ts";
import type { Miniature } from "./miniature.ts";

const [WIDTH, HEIGHT] = [320, 180];
/** Each picture waits this long after its last, and drawing takes at most this share of the worker's time. */
const PERIOD_MS = 250;
const TIME_SHARE = 0.2;
const STYLE = { showsColliders: false, fixtureFinish: "solid", lineColor: "#8a93a6" } as const;

/** One session's miniature. */
export interface WorldPicture {
  /** A new picture, if anything has changed and it is this session's turn. */
  take(scene: Scene | undefined, step: BodyFrame | undefined): Miniature | undefined;
  close(): void;
}

/** For a world without a camera: all of it, from the front if it is flat and otherwise from above at a slant. */
function overview(world: World, scene: Scene | undefined): CameraView {
  const isFlat = !hasDepth(scene, world.step);
  const box = extentOf(world, scene?.unitsPerMetre || 1).applyMatrix4(world.root.matrix);
  const [{ center, radius }, size] = [box.getBoundingSphere(new Sphere()), box.getSize(new Vector3())];
  const halfHeight = isFlat ? Math.max(size.y, (size.x * HEIGHT) / WIDTH) / 2 : radius * 0.8;
  const distance = halfHeight / Math.tan(Math.PI / 36);
  const camera = new PerspectiveCamera(10, WIDTH / HEIGHT, distance / 10, distance * 10);
  camera.position
    .copy(isFlat ? new Vector3(0, 0, 1) : new Vector3(0.45, 0.6, 1))
    .setLength(distance)
    .add(center);
  camera.lookAt(center);
  return { camera };
}

/** Draws small pictures of worlds that have art, in turn, with the twin's own renderer. It runs in a worker. */
export class WorldPictures {
  readonly #api: Api;
  readonly #renderer = new WebGLRenderer({ canvas: new OffscreenCanvas(WIDTH, HEIGHT), alpha: true, antialias: true });
  readonly #libraries = new Map<string, AssetLibrary>();
  /** The sessions that have something new to show, in the order in which they asked. */
  readonly #waiting = new Set<object>();
  #freeAtMs = 0;

  constructor(api: Api) {
    this.#api = api;
  }

  open(game: string): WorldPicture {
    const library = this.#libraries.get(game) ?? new AssetLibrary(this.#api, game);
    this.#libraries.set(game, library);
    let shown: { scene?: Scene; step?: BodyFrame } | undefined;
    let drawnAtMs = -Infinity;
    const world = new World(library, () => {
      shown = undefined;
    });
    const [painter, cameras] = [new Painter(), new PlayerCameras()];
    return {
      take: (scene, step) => {
        const nowMs = performance.now();
        if ((shown && shown.scene === scene && shown.step === step) || nowMs - drawnAtMs < PERIOD_MS) return undefined;
        const [next] = this.#waiting.add(world);
        if (next !== world || nowMs < this.#freeAtMs) return undefined;
        this.#waiting.delete(world);
        [shown, drawnAtMs] = [{ scene, step }, nowMs];
        world.setMoment(step && { step });
        world.orient(scene);
        const views = cameras.viewsOf(world, WIDTH / HEIGHT, scene?.unitsPerMetre || 1).slice(0, 1);
        world.draw(
          scene,
          STYLE,
          views[0]
            ? new Vector3().setFromMatrixPosition(views[0].camera.matrixWorld).multiply(world.root.scale)
            : new Vector3(),
        );
        // Shadow maps would take more of the GPU's memory than all else on the wall.
        painter.paint(this.#renderer, world, views.length > 0 ? views : [overview(world, scene)], {
          shadows: false,
          ...(world.flat.layout && { aliased: false }),
        });
        const pixels = new Uint8Array(WIDTH * HEIGHT * 4);
        const gl = this.#renderer.getContext();
        gl.readPixels(0, 0, WIDTH, HEIGHT, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
        this.#freeAtMs = nowMs + Math.min(2000, (performance.now() - nowMs) / TIME_SHARE);
        return { width: WIDTH, height: HEIGHT, quads: new Float32Array(), looks: [], pixels };
      },
      close: () => {
        this.#waiting.delete(world);
        for (const part of [world, painter]) part.dispose();
      },
    };
  }
}
