import { MAIN_THREAD } from "../../../shared/kinds/profile/frame-batch.ts";
import type { Pause } from "../../../shared/kinds/profile.ts";
import { toName } from "../names.ts";
import type { Channel, RecordedFrame } from "../orders.ts";
import { CodeLog } from "./code-log.ts";
import { IdleWatch } from "./idle-watch.ts";
import { ZoneTape } from "./zone-tape.ts";

/** A game that draws nothing for this long, while its thread is free, has stopped its loop. */
const IDLE_MS = 5000;
/** If a pause begins more than this many frame times after the last frame did, the loop had already stopped. */
const OVERDUE = 1.5;
/** How long a frame is kept back for the measurements that come after it: GPU time and long frames. */
const SETTLE_MS = 100;
/** Limits a batch even if the clock stands still. */
const MAX_FRAMES = 2000;
/** The longest delay of `setTimeout`. With a longer one it fires at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

export interface FrameListener {
  began(): void;
  ended(frame: RecordedFrame): void;
  /** No frame will begin for a while, or ever. */
  rest(): void;
}

/** Divides session time into frames and pauses, and hands them over in batches. */
export class FrameRecorder {
  /** The frame that is running. There is none before the first, and none in a pause. */
  current?: RecordedFrame;
  listener?: FrameListener;
  readonly zones: ZoneTape;
  readonly code = new CodeLog();
  readonly threads = [MAIN_THREAD];
  readonly #channel: Channel;
  readonly #batchMs: number;
  readonly #idle: IdleWatch;
  #frames: RecordedFrame[] = [];
  #pauses: Pause[] = [];
  #pause?: Pause;
  #announced = false;
  #hidden = false;
  /** How many zones on the tape belong to the finished frames in `#frames`. */
  #endedZones = 0;
  #lastMs = 1000 / 60;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(channel: Channel, batchMs: number) {
    this.#channel = channel;
    this.#batchMs = batchMs;
    this.zones = new ZoneTape(channel);
    this.#idle = new IdleWatch(() => channel.now());
  }

  beginFrame(t: number): void {
    if (this.#hidden) return;
    const { current } = this;
    if (current && this.#idle.isIdle && t - current.t >= IDLE_MS) this.pause(t, "idle");
    else if (current) this.#finish(current, t - current.t);
    this.#endPause(t);
    this.current = { t, ms: 0, cpuMs: undefined, gpuMs: undefined, zones: 0, counters: new Map() };
    this.#idle.beginFrame();
    this.listener?.began();

    const [first] = this.#frames;
    if (this.#frames.length === MAX_FRAMES) this.flush();
    else if (first && t - first.t >= this.#batchMs + SETTLE_MS) {
      this.#send(this.#frames.findIndex((frame) => frame.t + frame.ms > t - SETTLE_MS));
    }
    if (this.#frames.length > 0) this.#flushSoon();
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

  pause(t: number, reason: string): void {
    const { current } = this;
    let pauseT = t;
    if (current) {
      const ms = this.#lastFrameMs(current, t);
      if (ms !== undefined) this.#finish(current, ms);
      this.current = undefined;
      pauseT = current.t + (ms ?? 0);
    } else this.#endPause(t);
    this.#idle.stop();
    this.#pause = { t: pauseT, ms: 0, reason: toName(reason) };
    this.#announced = false;
    this.#flushSoon();
  }

  setHidden(t: number, hidden: boolean): void {
    if (hidden && !this.#hidden) this.pause(t, "hidden");
    if (hidden) this.listener?.rest();
    this.#hidden = hidden;
  }

  /** Hands over every frame that has ended. A pause that is still going on is announced once, with a length of 0. */
  flush(): void {
    if (this.#pause && !this.#announced) this.#pauses.push(this.#pause);
    this.#announced = true;
    this.#send(this.#frames.length);
  }

  /** Like `flush`, but also hands over the running frame, or the pause so far. */
  drain(t: number): void {
    if (this.current) {
      this.pause(t, "");
      this.#pause = undefined;
    } else if (this.#pause) this.pause(t, this.#pause.reason ?? "");
    this.flush();
  }

  /**
   * The length of the last frame before a pause. It lasts until `t` if it was still under way then, and otherwise as
   * long as its own work. Returns undefined if none of its work was measured, and the frame is then left out.
   */
  #lastFrameMs({ t: startT, cpuMs }: RecordedFrame, t: number): number | undefined {
    const inZone = this.zones.depth > 0 && this.#idle.ticks <= 1;
    if (inZone || t - startT <= OVERDUE * this.#lastMs) return t - startT;
    const workEndT = cpuMs === undefined ? this.zones.lastEndT(this.#endedZones) : startT + cpuMs;
    const endT = Math.max(workEndT, this.#idle.blockedUntilT ?? -Infinity);
    return endT === -Infinity ? undefined : Math.max(cpuMs ?? 0, Math.min(endT, t) - startT);
  }

  #finish(frame: RecordedFrame, ms: number): void {
    this.zones.endAll(frame.t + ms);
    frame.ms = ms;
    frame.zones = this.zones.count - this.#endedZones;
    this.#endedZones = this.zones.count;
    this.#frames.push(frame);
    this.#lastMs = ms;
    this.current = undefined;
    this.listener?.ended(frame);
  }

  #flushSoon(): void {
    this.#timer ??= setTimeout(() => this.flush(), Math.min(2 * this.#batchMs + SETTLE_MS, MAX_TIMEOUT_MS));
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
    if (frames.length + pauses.length + this.code.size === 0) return;
    const zoneCount = frames.reduce((sum, frame) => sum + frame.zones, 0);
    this.#endedZones -= zoneCount;
    const { threads } = this;
    this.#channel.send({
      type: "frames",
      t: this.#channel.now(),
      frames,
      pauses,
      threads,
      code: this.code.take(),
      ...this.zones.cut(zoneCount),
    });
  }
}
