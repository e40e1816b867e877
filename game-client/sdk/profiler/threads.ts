import { toName } from "../names.ts";
import type { Channel } from "../orders.ts";
import type { ProfilerThread } from "../twin.ts";
import type { FrameRecorder } from "./frame-recorder.ts";
import { ZoneTape } from "./zone-tape.ts";

const MAX_THREADS = 64;

/** Returns `profiler.thread`. */
export function threadsOf(frames: FrameRecorder, channel: Channel, clock: () => number) {
  const threads = new Map<string, ProfilerThread>();
  return (name: string): ProfilerThread => {
    const known = threads.get(name);
    if (known) return known;
    if (threads.size === MAX_THREADS) {
      const lose = (): void =>
        channel.lose("overLimit", `Zones of threads past the first ${MAX_THREADS} are left out.`);
      return { begin: lose, add: lose, end() {} };
    }
    const thread = newThread(frames.threads.push(toName(name)) - 1, frames, channel, clock);
    threads.set(name, thread);
    return thread;
  };
}

function newThread(index: number, frames: FrameRecorder, channel: Channel, clock: () => number): ProfilerThread {
  // Zones wait here until the outermost has ended, so that children stay in their parent's frame.
  const waiting = new ZoneTape(channel);
  const handOver = (): void => {
    if (waiting.depth === 0) waiting.moveTo(frames.current && frames.zones, index);
  };
  return {
    begin: (name) => waiting.begin(name, clock()),
    end() {
      waiting.end(clock());
      handOver();
    },
    add: channel.guard("A thread's add()", (zones, startT) => {
      const nextStart = [0];
      let jobMs = 0;
      const placed = zones.map(({ name, ms, depth = 0, start = nextStart[depth] ?? 0 }) => {
        nextStart[depth] = start + ms;
        nextStart[depth + 1] = start;
        if (start + ms > jobMs) jobMs = start + ms;
        return { name, ms, depth, start };
      });
      const jobT = startT ?? clock() - jobMs;
      for (const { name, ms, depth, start } of placed) waiting.add(name, index, depth, jobT + start, jobT + start + ms);
      handOver();
    }),
  };
}
