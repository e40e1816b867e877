export type Gl = WebGLRenderingContext | WebGL2RenderingContext;

const GL_DRAWS = [
  ...["clear", "clearBufferfv", "blitFramebuffer", "drawArrays", "drawElements", "drawRangeElements"],
  ...["drawArraysInstanced", "drawElementsInstanced"],
];
const DRAWS = {
  WebGLRenderingContext: GL_DRAWS,
  WebGL2RenderingContext: GL_DRAWS,
  GPUCanvasContext: ["getCurrentTexture"],
};

/**
 * Calls `listener` as soon as a game's callback that drew on the canvas returns, because a browser empties a WebGL or
 * WebGPU canvas once it has shown it. It wraps the context classes, since `getContext` could create a context. Returns
 * the function that stops it.
 */
export function onGpuDraw(canvas: object, listener: (gl?: Gl) => void): () => void {
  let isQuiet = false;
  let isStopped = false;
  function drawing(context: Gl | { canvas: object }): void {
    if (context.canvas !== canvas) return;
    const gl = "getParameter" in context ? context : undefined;
    if (gl?.getParameter(gl.FRAMEBUFFER_BINDING)) return;
    isQuiet = true;
    queueMicrotask(() => {
      if (isStopped) return;
      listener(gl);
      isQuiet = false;
    });
  }
  const restores = Object.entries(DRAWS).flatMap(([className, methods]) => {
    const owner = Reflect.get(globalThis, className)?.prototype;
    return methods
      .filter((name) => owner?.[name])
      .map((name) => {
        const original = owner[name];
        function hooked(this: Gl, ...args: unknown[]): unknown {
          if (!isQuiet) drawing(this);
          return original.apply(this, args);
        }
        owner[name] = hooked;
        // If other code has wrapped the method since, this wrapper must stay.
        return () => owner[name] === hooked && Reflect.set(owner, name, original);
      });
  });
  return () => {
    isQuiet = isStopped = true;
    for (const restore of restores) restore();
  };
}
