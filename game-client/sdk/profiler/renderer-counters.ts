import type { ThreeRenderer } from "../mirrors/three-types.ts";
import type { RecordedFrame } from "../orders.ts";
import { GpuTimer } from "./gpu-timer.ts";

const add = ({ counters }: RecordedFrame, name: string, value: number): unknown =>
  counters.set(name, (counters.get(name) ?? 0) + value);

/** Wraps `render`, so that a frame of several passes counts them all. `currentFrame` gives none once the twin closes. */
export function countRenderer(renderer: ThreeRenderer, currentFrame: () => RecordedFrame | undefined): void {
  const { render, info } = renderer;
  // A `WebGPURenderer` has no WebGL context to time, and resets its counts once a frame instead of once a render.
  const isWebGl = info.render.drawCalls === undefined;
  const gpu = isWebGl ? new GpuTimer(renderer.getContext() as WebGL2RenderingContext) : undefined;
  const draws = (): number => info.render.drawCalls ?? info.render.calls;
  let counted = { frame: undefined as RecordedFrame | undefined, textures: 0, geometries: 0 };
  let rendering = false;

  renderer.render = (...args) => {
    const frame = currentFrame();
    if (!frame || rendering) return render.apply(renderer, args);
    const resets = isWebGl && info.autoReset;
    const [drawsBefore, trianglesBefore] = resets ? [0, 0] : [draws(), info.render.triangles];
    const draw = (): unknown => render.apply(renderer, args);
    let result: unknown;
    rendering = true;
    try {
      result = gpu ? gpu.time(frame, draw) : draw();
    } finally {
      rendering = false;
    }
    add(frame, "drawCalls", draws() - drawsBefore);
    add(frame, "triangles", info.render.triangles - trianglesBefore);
    // These count what is in memory, so they add up over renderers, but not over the passes of one renderer.
    const { textures, geometries } = info.memory;
    add(frame, "textures", textures - (counted.frame === frame ? counted.textures : 0));
    add(frame, "geometries", geometries - (counted.frame === frame ? counted.geometries : 0));
    counted = { frame, textures, geometries };
    return result;
  };
}
