import type { RawArt, Sliced } from "./raw-art.ts";

const READ_BYTES = 256 * 1024;

/** Runs some GL work and then restores the bindings. The game's engine caches them, and must find them unchanged. */
function withGlState<Result>(gl: WebGL2RenderingContext, work: () => Result): Result {
  const [read, draw, renderbuffer, packBuffer, viewport] = [
    gl.READ_FRAMEBUFFER_BINDING,
    gl.DRAW_FRAMEBUFFER_BINDING,
    gl.RENDERBUFFER_BINDING,
    gl.PIXEL_PACK_BUFFER_BINDING,
    gl.VIEWPORT,
  ].map((name) => gl.getParameter(name));
  const hadScissor = gl.isEnabled(gl.SCISSOR_TEST);
  gl.disable(gl.SCISSOR_TEST);
  try {
    return work();
  } finally {
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, read);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, draw);
    gl.bindRenderbuffer(gl.RENDERBUFFER, renderbuffer);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, packBuffer);
    gl.viewport(viewport[0], viewport[1], viewport[2], viewport[3]);
    if (hadScissor) gl.enable(gl.SCISSOR_TEST);
  }
}

/** Pixels on their way from the GPU. */
export interface Readback {
  gl: WebGL2RenderingContext;
  buffer: WebGLBuffer;
  fence: WebGLSync | null;
  width: number;
  height: number;
  isFloat: boolean;
}

type Region = Record<"x" | "y" | "width" | "height", number>;

function beginRead(gl: WebGL2RenderingContext, { x, y, width, height }: Region, isFloat: boolean): Readback {
  const buffer = gl.createBuffer();
  gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
  gl.bufferData(gl.PIXEL_PACK_BUFFER, width * height * (isFloat ? 16 : 4), gl.STREAM_READ);
  gl.readPixels(x, y, width, height, gl.RGBA, isFloat ? gl.FLOAT : gl.UNSIGNED_BYTE, 0);
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  gl.flush();
  return { gl, buffer, fence, width, height, isFloat };
}

/** Divides colours by their alpha, a slice at a time. A lossy encoder would otherwise brighten transparent parts. */
export async function unpremultiplied(pixels: Uint8ClampedArray<ArrayBuffer>, width: number): Promise<ImageData> {
  for (let at = 0; at < pixels.length; at += 4) {
    const alpha = pixels[at + 3] as number;
    if (alpha > 0 && alpha < 255) for (let i = at; i < at + 3; i++) pixels[i] = ((pixels[i] as number) * 255) / alpha;
    if (at % READ_BYTES === READ_BYTES - 4) await new Promise((resolve) => setTimeout(resolve));
  }
  return new ImageData(pixels, width);
}

/** Reads a region of a premultiplied texture without blocking on the GPU. Rows keep their uploaded order. */
export async function readRegion(
  gl: WebGL2RenderingContext,
  texture: WebGLTexture,
  region: Region,
): Promise<ImageData> {
  const reading = finishRead(
    withGlState(gl, () => {
      const framebuffer = gl.createFramebuffer();
      gl.bindFramebuffer(gl.READ_FRAMEBUFFER, framebuffer);
      gl.framebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
      const readback = beginRead(gl, region, false);
      gl.deleteFramebuffer(framebuffer);
      return readback;
    }),
  );
  let step = reading.next();
  for (; !step.done; step = reading.next()) await step.value;
  return unpremultiplied(new Uint8ClampedArray(step.value.pixels.buffer as ArrayBuffer), region.width);
}

/** Has `draw` fill a new framebuffer, and begins to read that without waiting for the GPU. */
export function drawAndRead(
  gl: WebGL2RenderingContext,
  width: number,
  height: number,
  wantsFloat: boolean,
  draw: () => void,
): Readback {
  const isFloat = wantsFloat && gl.getExtension("EXT_color_buffer_float") !== null;
  return withGlState(gl, () => {
    const framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    const formats = [
      [gl.COLOR_ATTACHMENT0, isFloat ? gl.RGBA16F : gl.RGBA8],
      [gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24],
    ] as const;
    const renderbuffers = formats.map(([attachment, format]) => {
      const renderbuffer = gl.createRenderbuffer();
      gl.bindRenderbuffer(gl.RENDERBUFFER, renderbuffer);
      gl.renderbufferStorage(gl.RENDERBUFFER, format, width, height);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, renderbuffer);
      return renderbuffer;
    });
    try {
      draw();
      gl.bindFramebuffer(gl.READ_FRAMEBUFFER, framebuffer);
      return beginRead(gl, { x: 0, y: 0, width, height }, isFloat);
    } finally {
      for (const renderbuffer of renderbuffers) gl.deleteRenderbuffer(renderbuffer);
      gl.deleteFramebuffer(framebuffer);
    }
  });
}

export function* finishRead({
  gl,
  buffer,
  fence,
  width,
  height,
  isFloat,
}: Readback): Sliced<RawArt & { type: "pixels" }> {
  try {
    while (fence && gl.clientWaitSync(fence, 0, 0) === gl.TIMEOUT_EXPIRED)
      yield new Promise((resolve) => setTimeout(resolve, 8));
    if (gl.isContextLost()) throw new Error("the WebGL context is lost");
    const pixels = isFloat ? new Float32Array(width * height * 4) : new Uint8Array(width * height * 4);
    const chunk = READ_BYTES / pixels.BYTES_PER_ELEMENT;
    for (let at = 0; at < pixels.length; at += chunk) {
      const before = gl.getParameter(gl.PIXEL_PACK_BUFFER_BINDING);
      gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
      gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, at * pixels.BYTES_PER_ELEMENT, pixels.subarray(at, at + chunk));
      gl.bindBuffer(gl.PIXEL_PACK_BUFFER, before);
      yield;
    }
    return { type: "pixels", pixels, width, height };
  } finally {
    gl.deleteSync(fence);
    gl.deleteBuffer(buffer);
  }
}
