import { protocolLimits } from "../../../shared/protocol/limits.ts";
import type { RecordedFrame } from "../orders.ts";
import type { FrameListener, FrameRecorder } from "./frame-recorder.ts";

/** What a browser's `Profiler` gives. Its times are on the clock of `performance.now`. */
export interface Trace {
  resources: string[];
  frames: { name: string; resourceId?: number; line?: number; column?: number }[];
  stacks: { frameId: number; parentId?: number }[];
  samples: { timestamp: number; stackId?: number }[];
}

/** Begins a trace of at most `maxSamples` samples. Throws if the page's policy forbids profiling. */
export type StartTrace = (maxSamples: number) => { stop(): Promise<Trace> };

/** Samples are kept for a frame this slow. That is below the 2.5 times at which Findings reports a hitch. */
const SLOW = { timesUsual: 2, leastMs: 20 };
/** Samples are kept for this long before and after a slow frame. */
const AROUND_MS = 100;
/** A trace can be read only by ending it, and a short one is cheap to end. */
const TRACE_MS = 2000;
/**
 * While the usual frame is longer than `frameMs` and scripts run half of the time, each trace's last `keptMs` is kept.
 */
const STRETCH = { frameMs: 18, keptMs: 400 };
/** The most time that one sample counts for. A longer gap between samples means that the process stood still. */
const LONGEST_SAMPLE_MS = 100;
const MAX_TRACE_SAMPLES = protocolLimits.maxSamples / 2;

/** Samples the game's stack all the time, and keeps the samples around slow frames. */
export class StackSampler implements FrameListener {
  readonly #start: StartTrace;
  readonly #frames: FrameRecorder;
  readonly #clock: () => number;
  #running?: { trace: ReturnType<StartTrace>; startT: number };
  #usualMs = 1000 / 60;
  /** Samples up to this time are kept, because they follow a slow frame. */
  #afterT = -Infinity;

  constructor(start: StartTrace, frames: FrameRecorder, clock: () => number) {
    this.#start = start;
    this.#frames = frames;
    this.#clock = clock;
    this.#begin();
  }

  began(): void {
    if (!this.#running && this.#frames.code.sampling === "on") this.#begin();
  }

  ended({ t, ms }: RecordedFrame): void {
    const running = this.#running;
    if (!running) return;
    const endT = t + ms;
    const isSlow = ms >= Math.max(SLOW.leastMs, SLOW.timesUsual * this.#usualMs);
    // A slow frame counts as at most twice the usual, so that one hitch does not hide the next.
    this.#usualMs += (Math.min(ms, 2 * this.#usualMs) - this.#usualMs) / 8;
    if (isSlow) {
      this.#renew({ from: t - AROUND_MS, to: endT + AROUND_MS });
      this.#afterT = endT + AROUND_MS;
    } else if (endT - running.startT >= TRACE_MS) {
      const isStretch = this.#usualMs > STRETCH.frameMs;
      this.#renew(isStretch ? { from: Math.min(t, endT - STRETCH.keptMs), to: endT, onlyIfBusy: true } : undefined);
    } else if (endT >= this.#afterT && running.startT < this.#afterT) this.#renew();
  }

  rest(): void {
    void this.#running?.trace.stop().catch(() => {});
    this.#running = undefined;
  }

  #begin(): void {
    try {
      this.#running = { trace: this.#start(MAX_TRACE_SAMPLES), startT: this.#clock() };
      this.#frames.code.sampling = "on";
    } catch {
      this.#running = undefined;
      this.#frames.code.sampling = "forbidden";
    }
  }

  /** Starts a new trace. Of the old one it keeps the samples in `wanted`, and those that follow the last slow frame. */
  #renew(wanted?: { from: number; to: number; onlyIfBusy?: boolean }): void {
    const [ended, afterT, endT] = [this.#running, this.#afterT, this.#clock()];
    const originMs = performance.now() - endT;
    // Begin before stopping: the browser's sampling thread ends with its last trace, and is slow to start again.
    this.#begin();
    const keep = (trace: Trace): void => {
      // The first sample is skipped, because it shows only the call that began the trace.
      const samples = trace.samples.slice(1).map(({ timestamp, stackId }) => ({ t: timestamp - originMs, stackId }));
      const busy = samples.filter(({ stackId }) => stackId !== undefined).length;
      const kept = wanted?.onlyIfBusy && busy < samples.length / 2 ? undefined : wanted;
      if (this.#frames.code.size >= MAX_TRACE_SAMPLES) this.#frames.flush();
      const stackOf = this.#stacksOf(trace);
      for (const [i, { t, stackId }] of samples.entries()) {
        const isKept = t < afterT || (kept && t >= kept.from && t < kept.to);
        if (!isKept || t >= endT) continue;
        const ms = Math.min(LONGEST_SAMPLE_MS, Math.min(endT, samples[i + 1]?.t ?? endT) - t);
        this.#frames.code.sample(t, ms, stackOf(stackId));
      }
    };
    const isWanted = wanted || (ended && ended.startT < afterT);
    void ended?.trace.stop().then(isWanted ? keep : undefined, () => {});
  }

  /** Returns the function that copies one of a trace's stacks to the log. */
  #stacksOf({ resources, frames, stacks }: Trace): (id: number | undefined) => number | undefined {
    const copied = new Map<number | undefined, number | undefined>([[undefined, undefined]]);
    const copy = (id: number | undefined): number | undefined => {
      if (copied.has(id)) return copied.get(id);
      const { frameId = -1, parentId } = stacks[id ?? -1] ?? {};
      const { name = "", resourceId = -1, line, column } = frames[frameId] ?? {};
      copied.set(id, this.#frames.code.stack({ name, file: resources[resourceId], line, column }, copy(parentId)));
      return copied.get(id);
    };
    return copy;
  }
}
