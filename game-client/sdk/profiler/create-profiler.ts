import { protocolLimits } from "../../../shared/protocol/limits.ts";
import type { ThreeRenderer } from "../mirrors/three-types.ts";
import { toName } from "../names.ts";
import type { Channel } from "../orders.ts";
import type { Runtime, Watcher } from "../runtime.ts";
import type { Profiler } from "../twin.ts";
import type { FrameRecorder } from "./frame-recorder.ts";
import { heapSampler } from "./heap-sampler.ts";
import { OwnZones } from "./own-zones.ts";
import { countRenderer } from "./renderer-counters.ts";
import { StackSampler } from "./stack-sampler.ts";
import { threadsOf } from "./threads.ts";

interface Parts extends Pick<Runtime, "flowStorage" | "stacks"> {
  frames: FrameRecorder;
  channel: Channel;
  /** Session time, unrounded: the cheapest way to read it. */
  clock(): number;
  /** Absent without `autoProfile`. */
  heapBytes?: () => number | undefined;
}

/** Returns `profiler`, which the game calls, and `measure`, through which the runtime reports its own measurements. */
export function createProfiler({ frames, channel, clock, heapBytes, flowStorage, stacks }: Parts) {
  const { zones, code } = frames;
  if (typeof stacks === "function") frames.listener = new StackSampler(stacks, frames, clock);
  else code.sampling = stacks;
  const sampleHeap = heapBytes && heapSampler(heapBytes);
  const renderers = new WeakSet<ThreeRenderer>();
  let gameMarksFrames = false;

  function nextFrame(): void {
    const t = channel.now();
    if (frames.current) sampleHeap?.(frames.current, t);
    frames.beginFrame(t);
  }

  const profiler: Profiler = {
    beginFrame() {
      gameMarksFrames = true;
      nextFrame();
    },
    endFrame: () => frames.endFrame(channel.now()),
    begin(name) {
      if (frames.current) zones.begin(name, clock());
    },
    end() {
      if (frames.current) zones.end(clock());
    },
    counter(name, value) {
      const counters = frames.current?.counters;
      if (!counters) return;
      const key = toName(name);
      if (counters.size < protocolLimits.maxCounters || counters.has(key))
        counters.set(key, typeof value === "number" ? value : Number.NaN);
      else channel.lose("overLimit", `Counters past the first ${protocolLimits.maxCounters} are left out.`);
    },
    thread: threadsOf({ frames, channel, clock, own: new OwnZones(flowStorage?.()) }),
    pause: (reason) => frames.pause(channel.now(), reason),
    watchRenderer: channel.guard("watchRenderer()", (renderer) => {
      if (!renderers.has(renderer)) countRenderer(renderer, () => frames.current);
      renderers.add(renderer);
    }),
  };

  const measure: Watcher["measure"] = {
    frame() {
      if (!gameMarksFrames) nextFrame();
      return !gameMarksFrames;
    },
    worked() {
      const { current } = frames;
      // A time of 0 means that the clock is too coarse for the work, so it is left unmeasured.
      if (current && !gameMarksFrames) current.cpuMs ??= channel.now() - current.t || undefined;
    },
    callback(agoMs, callback) {
      if (code.sampling && frames.current) code.callback({ ...callback, t: channel.now() - agoMs });
    },
    longFrame(agoMs, ms) {
      const counters = frames.frameAt(channel.now() - agoMs + ms / 2)?.counters;
      counters?.set("longFrameMs", (counters.get("longFrameMs") ?? 0) + ms);
    },
    renderer: profiler.watchRenderer,
  };
  return { profiler, measure };
}
