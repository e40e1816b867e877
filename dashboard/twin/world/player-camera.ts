import { type Camera, MathUtils, Matrix4, OrthographicCamera, PerspectiveCamera } from "three";
import { cameraId } from "../../../shared/kinds/physics/body-frame.ts";
import type { Lens } from "../../../shared/kinds/physics.ts";
import { protocolLimits } from "../../../shared/protocol/limits.ts";
import { slotOf } from "../../../shared/world/family.ts";
import { numberIn } from "../art/apply-values.ts";
import type { World } from "./world.ts";

const DEFAULT = { fov: 50, nearMetres: 0.1, farMetres: 10_000 };

/** A camera, and the part of the canvas that it fills in shares from the bottom left. */
export interface CameraView {
  camera: Camera;
  viewport?: Lens["viewport"];
  over?: boolean;
  /** It shows a 2D game's screen, and nothing beside it. */
  isScreen?: boolean;
}

/** `matrix` is in the game's space. */
function placed(camera: Camera, { root }: World, matrix: Matrix4): Camera {
  camera.matrix.copy(root.matrix).multiply(matrix).multiply(root.matrix);
  camera.updateMatrixWorld(true);
  return camera;
}

/** The game's cameras as the player had them. */
export class PlayerCameras {
  readonly #cameras: { deep: PerspectiveCamera; flat: OrthographicCamera }[] = [];

  /**
   * The game's views, the player's first, or none without a camera. A canvas of another shape shows more, never less.
   */
  viewsOf(world: World, canvasAspect: number, unitsPerMetre: number): CameraView[] {
    const flat = world.flat.playerCamera();
    if (flat) {
      const camera = this.#cameraOf(0, flat.lens, flat.lens.aspect ?? 1, canvasAspect / flat.screenAspect, 1);
      return [{ camera: placed(camera, world, flat.matrix), isScreen: true }];
    }
    const views: CameraView[] = [];
    for (let i = 0; i < protocolLimits.maxCameras; i++) {
      const slot = slotOf(world.step, cameraId(i));
      const lens = world.step.details[slot]?.lens;
      if (!lens) break;
      const { width = 1, height = 1 } = lens.viewport ?? {};
      const screenAspect = numberIn(
        world.art.looks.setting?.values,
        "screenAspect",
        lens.aspect ? (lens.aspect * height) / width : canvasAspect,
      );
      const camera = this.#cameraOf(
        i,
        lens,
        lens.aspect || (canvasAspect * width) / height,
        canvasAspect / Math.abs(screenAspect),
        unitsPerMetre,
      );
      placed(camera, world, new Matrix4().fromArray(world.placement.matrices, slot * 16));
      camera.layers.mask = lens.layers ?? 1;
      views.push({ camera, viewport: lens.viewport, over: lens.over });
    }
    return views;
  }

  /** `wider` is the canvas's aspect ratio divided by that of the player's screen. */
  #cameraOf(index: number, lens: Lens, aspect: number, wider: number, unitsPerMetre: number): Camera {
    const cameras = this.#cameras[index] ?? { deep: new PerspectiveCamera(), flat: new OrthographicCamera() };
    this.#cameras[index] = cameras;
    const isFlat = !lens.fov && Boolean(lens.height);
    const far = lens.far || DEFAULT.farMetres * unitsPerMetre;
    // A flat game's camera often stands in the very plane that it shows.
    const near = isFlat ? (lens.near ?? -far) : lens.near || DEFAULT.nearMetres * unitsPerMetre;
    const halfHeight = isFlat
      ? (lens.height ?? 0) / 2
      : near * Math.tan(MathUtils.degToRad((lens.fov || DEFAULT.fov) / 2));
    const [middleX, middleY] = [(lens.shift?.x ?? 0) * halfHeight * aspect, (lens.shift?.y ?? 0) * halfHeight];
    const [halfX, halfY] = [halfHeight * aspect * Math.max(1, wider), halfHeight / Math.min(1, wider)];
    const camera = Object.assign(isFlat ? cameras.flat : cameras.deep, { near, far, matrixAutoUpdate: false });
    const edges = [middleX - halfX, middleX + halfX, middleY + halfY, middleY - halfY, near, far] as const;
    if (isFlat) camera.projectionMatrix.makeOrthographic(...edges);
    else camera.projectionMatrix.makePerspective(...edges);
    camera.projectionMatrixInverse.copy(camera.projectionMatrix).invert();
    return camera;
  }
}
