import type { Camera, Material, Matrix4, Mesh, Scene } from "three";
import { Probe } from "../../../../shared/world/look-fields.ts";
import { drawAndRead, finishRead, type Readback } from "../art/gpu-reader.ts";
import type { RawArt, Sliced } from "../art/raw-art.ts";
import type { Renderer } from "./context.ts";

const FACE_PX = { sky: 128, sides: 256 };
/** A game that draws no frame within this time is not probed. */
const WAIT_MS = 3000;

export interface ProbeRequest {
  mesh: Mesh;
  material: Material;
  mode: (typeof Probe)[keyof typeof Probe];
  /** The bounds of the mesh's geometry, least corner first. */
  bounds: number[];
}

/**
 * From the camera's space to one face's picture. Face `2 x axis + 1` is the negative side of an axis. The picture's
 * right is the next axis, or its opposite where that keeps the winding, and its up is the one after.
 */
function projectionOf({ mesh, mode, bounds }: ProbeRequest, camera: Camera, face: number): Matrix4 {
  const [axis, sign] = [face >> 1, face & 1 ? -1 : 1];
  const row = (along: number, scale: number, shift = 0): number[] =>
    [0, 1, 2].map((i) => (i === along % 3 ? scale : 0)).concat(shift);
  const sizeOf = (along: number): number =>
    Math.max((bounds[(along % 3) + 3] as number) - (bounds[along % 3] as number), 1e-6);
  const fitted = (along: number, scale: number): number[] =>
    row(along, scale, -scale * ((bounds[along % 3] as number) + sizeOf(along) / 2));
  const depth = Math.max(sizeOf(0), sizeOf(1), sizeOf(2)) * 2;
  const rows =
    mode === Probe.sky
      ? [row(axis + 1, -sign), row(axis + 2, 1), row(axis, sign * 0.99, -0.01), row(axis, sign)]
      : [
          fitted(axis + 1, (2 * sign) / sizeOf(axis + 1)),
          fitted(axis + 2, 2 / sizeOf(axis + 2)),
          fitted(axis, -sign / depth),
          [0, 0, 0, 1],
        ];
  const toSpace = camera.matrixWorld.clone();
  if (mode === Probe.sky) toSpace.setPosition(0, 0, 0);
  else toSpace.premultiply(mesh.matrixWorld.clone().invert());
  return toSpace.clone().fromArray(rows.flat()).transpose().multiply(toSpace);
}

function drawFaces(request: ProbeRequest, renderer: Renderer, scene: Scene, camera: Camera): Readback {
  const { mesh, material, mode } = request;
  const gl = renderer.getContext() as WebGL2RenderingContext;
  const side = mode === Probe.sky ? FACE_PX.sky : FACE_PX.sides;
  // The renderer writes to these matrices, so it gets copies, and the game's objects stay as they are.
  const modelViewMatrix = camera.matrixWorldInverse.clone().multiply(mesh.matrixWorld);
  const normalMatrix = mesh.normalMatrix.clone().getNormalMatrix(modelViewMatrix);
  const object = Object.create(mesh, {
    modelViewMatrix: { value: modelViewMatrix },
    normalMatrix: { value: normalMatrix },
  });
  const counts = { ...renderer.info.render };
  const readback = drawAndRead(gl, side * 6, side, renderer.getRenderTarget() !== null, () => {
    for (let face = 0; face < 6; face++) {
      gl.viewport(face * side, 0, side, side);
      const lens = Object.create(camera, { projectionMatrix: { value: projectionOf(request, camera, face) } });
      renderer.renderBufferDirect(lens, scene, mesh.geometry, material, object, null as never);
    }
  });
  // Restore the state that a render leaves, or the game's next clear would do nothing.
  const { depth, color } = renderer.state.buffers;
  depth.setTest(true);
  for (const buffer of [depth, color]) buffer.setMask(true);
  Object.assign(renderer.info.render, counts);
  return readback;
}

/**
 * A game's own shaders never leave the device. Instead the game's renderer draws such a mesh alone and small, from six
 * sides, and those pictures are sent. Only the projection differs from the game's frame, so light and fog are right.
 */
export class ShaderProbes {
  readonly #waiting = new Map<ProbeRequest, (readback: Readback | Error) => void>();

  /** For `ArtSource.copy`. It waits for the game's next frame, and gives nothing if none comes. */
  *probe(request: ProbeRequest): Sliced<RawArt[]> {
    const drawn = (yield new Promise((resolve) => {
      this.#waiting.set(request, resolve);
      setTimeout(resolve, WAIT_MS);
    })) as Readback | Error | undefined;
    this.#waiting.delete(request);
    if (drawn instanceof Error) throw drawn;
    return drawn ? [yield* finishRead(drawn)] : [];
  }

  /** Call it at the end of a render, while the renderer still has that render's lights. */
  draw(renderer: Renderer, scene: Scene, camera: Camera): void {
    for (const [request, done] of this.#waiting) {
      this.#waiting.delete(request);
      try {
        done(drawFaces(request, renderer, scene, camera));
      } catch (error) {
        done(error as Error);
      }
    }
  }
}
