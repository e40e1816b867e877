import type { ThreeRenderer } from "../mirrors/three-types.ts";
import type { RecordedFrame } from "../orders.ts";
import { GpuTimer } from "./gpu-timer.ts";

const add = ({ counters }: RecordedFrame, name: string, value: number): unknown =>
  counters.set(name, (counters.get(name) ?? 0) + value);

/** Wraps `render`, so that a frame of several passes counts them all. `currentFrame` gives none once the twin closes. */
export function countRenderer(renderer: ThreeRenderer, currentFrame: () => RecordedFrame | undefined): void {
  const { render, info } = renderer;
  const gpu = new GpuTimer(renderer.getContext() as WebGL2RenderingContext);
  let counted = { frame: undefined as RecordedFrame | undefined, textures: 0, geometries: 0 };
  let rendering = false;

  renderer.render = (...args) => {
    const frame = currentFrame();
    if (!frame || rendering) return render.apply(renderer, args);
    const callsBefore = info.autoReset ? 0 : info.render.calls;
    const trianglesBefore = info.autoReset ? 0 : info.render.triangles;
    rendering = true;
    try {
      gpu.time(frame, () => render.apply(renderer, args));
    } finally {
      rendering = false;
    }
    add(frame, "drawCalls", info.render.calls - callsBefore);
    add(frame, "triangles", info.render.triangles - trianglesBefore);
    // These are levels, not work: they add up over renderers, but not over passes.
    const { textures, geometries } = info.memory;
    add(frame, "textures", textures - (counted.frame === frame ? counted.textures : 0));
    add(frame, "geometries", geometries - (counted.frame === frame ? counted.geometries : 0));
    counted = { frame, textures, geometries };
  };
}
