import type { Renderer, TextureSource } from "./parts.ts";

const SLICE_BYTES = 1024 * 1024;

function readPixels(gl: WebGLRenderingContext, texture: WebGLTexture, width: number, height: number): ImageData {
  const pixels = new ImageData(width, height);
  // Phaser caches which framebuffer is bound, so the binding is restored afterwards.
  const bound = gl.getParameter(gl.FRAMEBUFFER_BINDING);
  const framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(pixels.data.buffer));
  gl.bindFramebuffer(gl.FRAMEBUFFER, bound);
  gl.deleteFramebuffer(framebuffer);
  return pixels;
}

function unpremultiply(data: Uint8ClampedArray): void {
  for (let at = 0; at < data.length; at += 4) {
    const alpha = data[at + 3] as number;
    if (alpha > 0 && alpha < 255) for (let i = at; i < at + 3; i++) data[i] = ((data[i] as number) * 255) / alpha;
  }
}

/** What the game has drawn into a render texture. It is read at once, so the texture may be destroyed after the call. */
export async function drawnPixels(renderer: Renderer, source: TextureSource): Promise<ImageBitmap | undefined> {
  const { gl } = renderer;
  if (!gl) return createImageBitmap(source.image);
  const texture =
    source.glTexture && "webGLTexture" in source.glTexture ? source.glTexture.webGLTexture : source.glTexture;
  if (!texture || !gl.isTexture(texture)) return undefined;
  const pixels = readPixels(gl, texture, Math.floor(source.width), Math.floor(source.height));
  // The top row comes first only in Phaser 3.60 to 3.90.
  const imageOrientation = "isSpriteTexture" in source.texture ? "from-image" : "flipY";
  for (let at = 0; at < pixels.data.length; at += SLICE_BYTES) {
    await new Promise((resolve) => setTimeout(resolve));
    unpremultiply(pixels.data.subarray(at, at + SLICE_BYTES));
  }
  return createImageBitmap(pixels, { imageOrientation, premultiplyAlpha: "none" });
}
