import type { Gl } from "./gpu-draws.ts";
import type { GlPixels } from "./screen-messages.ts";

const isSecond = (gl: Gl): gl is WebGL2RenderingContext => "blitFramebuffer" in gl;

/**
 * Keeps the latest WebGL frame in case it is the game's last. A snapshot of every frame would cost too much, so it
 * copies the frame within the GPU, and reads it only if no other follows. It leaves the context's state unchanged.
 */
export class GlKeeper {
  readonly #gl: Gl;
  readonly #texture: WebGLTexture;
  readonly #attributes: WebGLContextAttributes;
  #width = 0;
  #height = 0;

  /** A drawing buffer in another format cannot be copied to a plain texture. */
  static suits(gl: Gl): boolean {
    const [RGB8, RGBA8] = [0x8051, 0x8058];
    return [undefined, RGB8, RGBA8].includes(Reflect.get(gl, "drawingBufferFormat"));
  }

  constructor(gl: Gl) {
    this.#gl = gl;
    this.#texture = gl.createTexture();
    this.#attributes = gl.getContextAttributes() ?? {};
  }

  keep(): void {
    const gl = this.#gl;
    const { drawingBufferWidth: width, drawingBufferHeight: height } = gl;
    const bound = gl.getParameter(gl.TEXTURE_BINDING_2D);
    gl.bindTexture(gl.TEXTURE_2D, this.#texture);
    this.#reading(null, () => {
      if (width === this.#width && height === this.#height)
        gl.copyTexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 0, 0, width, height);
      else gl.copyTexImage2D(gl.TEXTURE_2D, 0, this.#attributes.alpha ? gl.RGBA : gl.RGB, 0, 0, width, height, 0);
    });
    gl.bindTexture(gl.TEXTURE_2D, bound);
    [this.#width, this.#height] = [width, height];
  }

  read(): GlPixels {
    const gl = this.#gl;
    const [width, height] = [this.#width, this.#height];
    const pixels = new Uint8Array(width * height * 4);
    const framebuffer = gl.createFramebuffer();
    this.#reading(framebuffer, (target) => {
      gl.framebufferTexture2D(target, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, this.#texture, 0);
      this.#packingPlainly(() => gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels));
    });
    gl.deleteFramebuffer(framebuffer);
    return { width, height, pixels, isPremultiplied: this.#attributes.premultipliedAlpha !== false };
  }

  close(): void {
    this.#gl.deleteTexture(this.#texture);
  }

  #reading(framebuffer: WebGLFramebuffer | null, action: (target: number) => void): void {
    const gl = this.#gl;
    const target = isSecond(gl) ? gl.READ_FRAMEBUFFER : gl.FRAMEBUFFER;
    const bound = gl.getParameter(isSecond(gl) ? gl.READ_FRAMEBUFFER_BINDING : gl.FRAMEBUFFER_BINDING);
    gl.bindFramebuffer(target, framebuffer);
    action(target);
    gl.bindFramebuffer(target, bound);
  }

  #packingPlainly(action: () => void): void {
    const gl = this.#gl;
    const layout = isSecond(gl) ? [gl.PACK_ROW_LENGTH, gl.PACK_SKIP_PIXELS, gl.PACK_SKIP_ROWS] : [];
    const settings = [gl.PACK_ALIGNMENT, ...layout].map((name) => [name, gl.getParameter(name)] as const);
    const buffer = isSecond(gl) && gl.getParameter(gl.PIXEL_PACK_BUFFER_BINDING);
    for (const [name] of settings) gl.pixelStorei(name, name === gl.PACK_ALIGNMENT ? 4 : 0);
    if (isSecond(gl)) gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
    action();
    if (isSecond(gl)) gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
    for (const [name, value] of settings) gl.pixelStorei(name, value);
  }
}
