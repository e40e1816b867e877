import type { Channel, UplinkNotice } from "../orders.ts";
import { ArtQueue } from "./art/art-queue.ts";
import type { ArtEncoder } from "./art/raw-art.ts";
import type { LiveLooks } from "./live-looks.ts";

const DEFAULT_UPDATES_PER_SECOND = 30;
/** Frames come a little unevenly, so one that is slightly early is still sampled. Otherwise 60 Hz would not give 30. */
const PERIOD_SLACK = 0.85;
/** After this long without a frame the game is taken to draw on demand, and its last frame is read in full. */
const IDLE_MS = 120;
/** Limits `settle`, since a game that adds objects all the time would keep a `flush` waiting for ever. */
const MAX_SETTLING_SLICES = 10_000;

export interface Sampled {
  /** How many looks were read in full. */
  looksRead: number;
  /** Some work was put off for lack of time. */
  isPartial: boolean;
}

/** The mirror that a sampler reads. */
interface Subject {
  /** The SDK call that began the mirror, for problems' messages. */
  name: string;
  looks(): LiveLooks | undefined;
  /** Sends the last frame as one step. Undefined if there is none. */
  sample(isIdle: boolean): Sampled | undefined;
}

/**
 * Returns a function that says whether time is left. The time starts at its first call, so that a long walk does not
 * use it up.
 */
export function frameBudget(ms: number): () => boolean {
  let endMs: number | undefined;
  return () => {
    endMs ??= performance.now() + ms;
    return performance.now() < endMs;
  };
}

/** Decides when a mirror reads its game, and holds its art. */
export class Sampler {
  readonly #channel: Channel;
  readonly #makeEncoder: () => ArtEncoder;
  readonly #subject: Subject;
  #art?: ArtQueue;
  #frameT = -Infinity;
  #sampledT = -Infinity;
  /** How many looks have yet to be read in full since the last frame. */
  #unread = 0;
  #frameAtMs = 0;
  #isPartial = false;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(channel: Channel, makeEncoder: () => ArtEncoder, subject: Subject) {
    this.#channel = channel;
    this.#makeEncoder = makeEncoder;
    this.#subject = subject;
  }

  frameEnded(t: number, updatesPerSecond = DEFAULT_UPDATES_PER_SECOND): void {
    this.#frameT = t;
    if (t === this.#sampledT || t - this.#sampledT >= (1000 / updatesPerSecond) * PERIOD_SLACK) this.#sample(false);
    this.#frameAtMs = performance.now();
    this.#unread = Math.max(1, this.#subject.looks()?.size ?? 0);
    this.#goOn();
  }

  artFor(options: { art?: boolean; changingArtBytesPerSecond?: number }): ArtQueue | undefined {
    if (options.art === false) return undefined;
    this.#art ??= new ArtQueue(this.#channel, this.#makeEncoder(), options.changingArtBytesPerSecond, ({ shownBy }) => {
      for (const key of shownBy) this.#subject.looks()?.refresh(key);
      this.#unread = Math.max(1, this.#unread);
      this.#goOn();
    });
    return this.#art;
  }

  hear(notice: UplinkNotice): void {
    if (notice.type === "asset-taken") this.#art?.taken(notice.name);
    if (notice.type === "assets-wanted") this.#art?.wanted(notice.names);
  }

  /** Resolves once the last frame and its art are with the uplink. */
  async settle(): Promise<void> {
    // Twice, since some art turns up only after other art, such as an image that had to load or a shader to be drawn.
    for (let round = 0; round < 2; round++) {
      await this.#readAll(round === 0);
      await this.#art?.drain();
    }
    await this.#readAll(false);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#art?.close();
  }

  async #readAll(inFull: boolean): Promise<void> {
    let left = inFull ? (this.#subject.looks()?.size ?? 0) : 0;
    for (let slices = 0; slices < MAX_SETTLING_SLICES; slices++) {
      left -= this.#sample(inFull);
      if (left <= 0 && !this.#isPartial) return;
      await new Promise((resolve) => setTimeout(resolve));
    }
  }

  /** Returns how many looks it has read in full. */
  #sample(isIdle: boolean): number {
    let sampled: Sampled | undefined;
    this.#sampledT = this.#frameT;
    this.#channel.guard(this.#subject.name, () => {
      sampled = this.#subject.sample(isIdle);
    })();
    this.#isPartial = sampled?.isPartial ?? false;
    return sampled?.looksRead ?? Infinity;
  }

  /** Continues between frames with work that was put off. Once frames stop, it reads the last one in full. */
  #goOn(): void {
    if (this.#timer !== undefined || !(this.#isPartial || this.#unread > 0)) return;
    const waitMs = this.#isPartial ? 0 : Math.max(0, this.#frameAtMs + IDLE_MS - performance.now());
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      if (performance.now() - this.#frameAtMs >= IDLE_MS) this.#unread -= this.#sample(true);
      else if (this.#isPartial) this.#sample(false);
      this.#goOn();
    }, waitMs);
  }
}
