import type { Pause } from "../../../shared/protocol/kinds/profile.ts";
import { MAIN_THREAD } from "../../../shared/protocol/profile/frame-batch.ts";
import { toName } from "../names.ts";
import type { Channel, RecordedFrame } from "../orders.ts";
import { ZoneTape } from "./zone-tape.ts";

/** A gap this long between two frames is taken for a suspended process, not for a slow frame. */
const SUSPENDED_MS = 5000;
/** How long a frame is kept back for the measurements that come after it: GPU time and long frames. */
const SETTLE_MS = 100;
/** It bounds a batch when the clock stands still. */
const MAX_FRAMES = 2000;

/** Divides session time into frames and pauses, and hands them over in batches. */
export class FrameRecorder {
  /** The frame that is running. There is none before the first, and none in a pause. */
  current?: RecordedFrame;
  readonly zones: ZoneTape;
  readonly threads = [MAIN_THREAD];
  readonly #channel: Channel;
  readonly #batchMs: number;
  #frames: RecordedFrame[] = [];
  #pauses: Pause[] = [];
  #pause?: Pause;
  #hidden = false;
  /** The zones of `#frames`. */
  #endedZones = 0;
  #lastMs = 1000 / 60;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(channel: Channel, batchMs: number) {
    this.#channel = channel;
    this.#batchMs = batchMs;
    this.zones = new ZoneTape(channel);
  }

  beginFrame(t: number): void {
    if (this.#hidden) return;
    const { current } = this;
    if (current && t - current.t - (current.cpuMs ?? 0) >= SUSPENDED_MS) this.pause(t, "suspended");
    else if (current) this.#finish(current, t - current.t);
    this.#endPause(t);
    this.current = { t, ms: 0, cpuMs: undefined, gpuMs: undefined, zones: 0, counters: new Map() };

    const [first] = this.#frames;
    if (this.#frames.length === MAX_FRAMES) this.flush();
    else if (first && t - first.t >= this.#batchMs + SETTLE_MS) {
      this.#send(this.#frames.findIndex((frame) => frame.t + frame.ms > t - SETTLE_MS));
    }
    if (this.#frames.length > 0) this.#timer ??= setTimeout(() => this.flush(), 2 * this.#batchMs + SETTLE_MS);
  }

  endFrame(t: number): void {
    if (!this.current) return;
    this.zones.endAll(t);
    this.current.cpuMs = t - this.current.t;
  }

  /** The frame that covers `t`, if it has not been handed over. */
  frameAt(t: number): RecordedFrame | undefined {
    return this.current && t >= this.current.t ? this.current : this.#frames.findLast((frame) => frame.t <= t);
  }

  /** Nothing ends the running frame, so it lasts as long as the one before it, or as its own work if that is longer. */
  pause(t: number, reason: string): void {
    const { current } = this;
    let pauseT = t;
    if (current) {
      const ms = Math.max(current.cpuMs ?? 0, Math.min(t - current.t, this.#lastMs));
      this.#finish(current, ms);
      pauseT = current.t + ms;
    } else this.#endPause(t);
    this.#pause = { t: pauseT, ms: 0, reason: toName(reason) };
  }

  setHidden(t: number, hidden: boolean): void {
    if (hidden && !this.#hidden) this.pause(t, "hidden");
    this.#hidden = hidden;
  }

  /** Hands over every frame that has ended. */
  flush(): void {
    this.#send(this.#frames.length);
  }

  /** Also hands over the running frame, or the pause so far. */
  drain(t: number): void {
    if (this.current) {
      this.pause(t, "suspended");
      this.#pause = undefined;
    } else if (this.#pause) this.pause(t, this.#pause.reason ?? "");
    this.flush();
  }

  #finish(frame: RecordedFrame, ms: number): void {
    this.zones.endAll(frame.t + ms);
    frame.ms = ms;
    frame.zones = this.zones.count - this.#endedZones;
    this.#endedZones = this.zones.count;
    this.#frames.push(frame);
    this.#lastMs = ms;
    this.current = undefined;
  }

  #endPause(t: number): void {
    if (this.#pause && t > this.#pause.t) this.#pauses.push({ ...this.#pause, ms: t - this.#pause.t });
    this.#pause = undefined;
  }

  #send(count: number): void {
    if (count === 0 && this.#frames.length > 0) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const frames = this.#frames.splice(0, count < 0 ? this.#frames.length : count);
    const pauses = this.#pauses.splice(0);
    if (frames.length + pauses.length === 0) return;
    const zoneCount = frames.reduce((sum, frame) => sum + frame.zones, 0);
    this.#endedZones -= zoneCount;
    const { threads } = this;
    this.#channel.send({
      type: "frames",
      t: this.#channel.now(),
      frames,
      pauses,
      threads,
      ...this.zones.cut(zoneCount),
    });
  }
}
