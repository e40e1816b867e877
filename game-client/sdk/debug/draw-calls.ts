import { toName } from "../names.ts";
import type { Channel } from "../orders.ts";
import type { DrawRecorder } from "./draw-recorder.ts";
import type { BoxOptions, ColorInput, DebugDrawing, PointInput, RayOptions } from "./draw-types.ts";

type Options = RayOptions & BoxOptions;

const NO_OPTIONS: Options = {};

function optionsOf(given: Options | ColorInput | undefined): Options {
  if (given == null) return NO_OPTIONS;
  return typeof given === "object" && !("getHex" in given) ? given : { color: given };
}

/** Builds `twin.draw`. */
export function drawCalls(recorder: DrawRecorder, channel: Channel): DebugDrawing {
  const { next } = recorder;
  function write(at: number, { x, y, z }: PointInput, scale = 1): void {
    next[at] = x * scale;
    next[at + 1] = y * scale;
    next[at + 2] = (z ?? 0) * scale;
  }
  return {
    line: channel.guard("draw.line()", (from, to, given) => {
      const { color, lifetimeMs } = optionsOf(given);
      write(0, from);
      write(3, to);
      recorder.add("line", color, lifetimeMs);
    }),
    ray: channel.guard("draw.ray()", (from, direction, given) => {
      const { color, lifetimeMs, length } = optionsOf(given);
      write(0, from);
      write(3, direction, length == null ? 1 : length / (Math.hypot(direction.x, direction.y, direction.z ?? 0) || 1));
      recorder.add("ray", color, lifetimeMs);
    }),
    box: channel.guard("draw.box()", (position, size, given) => {
      const { color, lifetimeMs, angle = 0, rotation } = optionsOf(given);
      write(0, position);
      write(3, size);
      write(6, rotation ?? { x: 0, y: 0, z: Math.sin(angle / 2) });
      next[9] = rotation ? rotation.w : Math.cos(angle / 2);
      recorder.add("box", color, lifetimeMs);
    }),
    sphere: channel.guard("draw.sphere()", (position, radius, given) => {
      const { color, lifetimeMs } = optionsOf(given);
      write(0, position);
      next[3] = radius;
      recorder.add("sphere", color, lifetimeMs);
    }),
    text: channel.guard("draw.text()", (position, text, given) => {
      const { color, lifetimeMs } = optionsOf(given);
      write(0, position);
      if (text !== "") recorder.add("text", color, lifetimeMs, toName(text));
    }),
    clear: channel.guard("draw.clear()", () => recorder.clear()),
  };
}
