import type { Texture } from "three";
import { drawAndRead, finishRead } from "../art/gpu-reader.ts";
import type { RawArt, Sliced } from "../art/raw-art.ts";
import { has, type Renderer } from "./context.ts";

const MAX_SIDE = { face: 256, flat: 512 };
/** In older releases a prefiltered environment is one flat atlas of six faces. */
const CUBE_UV_MAPPING = 306;

export const isAtlasOfCube = (texture: Texture): boolean => (texture.mapping as number) === CUBE_UV_MAPPING;

function onGpu(renderer: Renderer | undefined, texture: Texture): { gl: WebGL2RenderingContext; handle: WebGLTexture } {
  const gl = renderer?.backend ? renderer.backend.gl : (renderer?.getContext() as WebGL2RenderingContext | undefined);
  const handle =
    renderer?.backend?.get(texture).textureGPU ?? Object(renderer?.properties?.get(texture)).__webglTexture;
  if (!gl?.blitFramebuffer || !handle)
    throw new Error("it exists only on the GPU, which can be read only through WebGL 2");
  return { gl, handle };
}

interface Source {
  target: number;
  /** The corners to read, from the bottom left to the top right. */
  corners: [number, number, number, number];
}

/**
 * Where to read one face of a cube. Three.js mirrors a cube of images in X, but not one that it has drawn, so the two X
 * faces swap and every face is mirrored. An atlas holds +X, +Y, +Z and over them -X, -Y, -Z, each upside down.
 */
function faceOf(gl: WebGL2RenderingContext, texture: Texture, face: number, side: number): Source {
  const drawn = face < 2 ? 1 - face : face;
  if (!isAtlasOfCube(texture)) return { target: gl.TEXTURE_CUBE_MAP_POSITIVE_X + drawn, corners: [side, 0, 0, side] };
  const [x, y] = [(drawn >> 1) * side, (drawn & 1) * side];
  return { target: gl.TEXTURE_2D, corners: [x + 1, y + side - 1, x + side - 1, y + 1] };
}

/** Reads a texture that the game has drawn: one picture, or the six faces of a cube. */
export function* readTexture(
  renderer: Renderer | undefined,
  texture: Texture,
  size: { width: number; height: number },
): Sliced<RawArt[]> {
  const { gl, handle } = onGpu(renderer, texture);
  const isCube = has(texture, "isCubeTexture") || isAtlasOfCube(texture);
  const side = isAtlasOfCube(texture) ? size.height / 4 : size.width;
  const shrink = Math.min(1, MAX_SIDE.flat / Math.max(size.width, size.height));
  const [width, height] = [size.width, size.height].map((full) =>
    isCube ? Math.min(side, MAX_SIDE.face) : Math.ceil(full * shrink),
  ) as [number, number];
  const whole: Source = { target: gl.TEXTURE_2D, corners: [0, 0, size.width, size.height] };
  const pictures: RawArt[] = [];
  for (let face = 0; face < (isCube ? 6 : 1); face++) {
    const { target, corners } = isCube ? faceOf(gl, texture, face, side) : whole;
    const readback = drawAndRead(gl, width, height, true, () => {
      const source = gl.createFramebuffer();
      gl.bindFramebuffer(gl.READ_FRAMEBUFFER, source);
      gl.framebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, target, handle, 0);
      gl.blitFramebuffer(...corners, 0, 0, width, height, gl.COLOR_BUFFER_BIT, gl.LINEAR);
      gl.deleteFramebuffer(source);
    });
    pictures.push(yield* finishRead(readback));
  }
  return pictures;
}
