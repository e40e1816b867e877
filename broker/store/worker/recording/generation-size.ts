import type { Generation } from "./generation.ts";

const MB = 1024 * 1024;
// A generation's size grows with its number of streams, so that each stream still fills a chunk of a useful size.
const LEAST_BYTES = 4 * MB;
const BYTES_PER_STREAM = 16 * 1024;
const MOST_BYTES = 32 * MB;
/** The share of the size cap that retention always leaves for a generation. */
export const USUAL_SHARE = 1 / 32;
/** A generation ends after this many new sessions. Each costs memory and start-up time until it is compacted. */
const MOST_BEGUN_SESSIONS = 2000;

// Each generation costs every running session several rows, which are later removed one by one. A fleet would fill one
// of the usual size in a second or two, and those rows would be most of the store's work. So its generations are larger.
const FLEET_MS = 20_000;
const FLEET_BYTES_PER_SESSION = 128 * 1024;
const MOST_FLEET_BYTES = 128 * MB;
const MOST_FLEET_SHARE = 1 / 12;
/** A fleet that has filled no generation for this long has gone. */
const FLEET_GONE_MS = 60_000;

/** Decides when a generation is full. */
export class GenerationSize {
  /** How large a generation the size cap has room for at present. */
  roomBytes = (): number => 0;
  readonly #maxStoreBytes: number;
  #fleet = { wantedBytes: 0, roomBytes: 0, atMs: 0 };

  constructor(maxStoreBytes: number) {
    this.#maxStoreBytes = maxStoreBytes;
  }

  /** The size that would suit the present fleet, or 0 without one. Retention makes room for it. */
  get wantedBytes(): number {
    return performance.now() - this.#fleet.atMs < FLEET_GONE_MS ? this.#fleet.wantedBytes : 0;
  }

  /** The largest size of a generation at present. */
  get mostBytes(): number {
    return this.#limitFor(Infinity);
  }

  get mostBytesEver(): number {
    return Math.min(MOST_FLEET_BYTES, MOST_FLEET_SHARE * this.#maxStoreBytes);
  }

  /** From 0 for an empty generation to 1 or more for a full one. */
  fillOf({ bytes, streams, begunSessions }: Generation): number {
    return Math.max(bytes / this.#limitFor(streams), begunSessions / MOST_BEGUN_SESSIONS);
  }

  /** Sizes the next generation by the one that has just been sealed. */
  follow({ bytes, openedAt, storedAt, continuedSessions }: Generation): void {
    const wantedBytes = Math.min(
      (bytes * FLEET_MS) / Math.max(1, storedAt - openedAt),
      continuedSessions * FLEET_BYTES_PER_SESSION,
      this.mostBytesEver,
    );
    this.#fleet = { wantedBytes, roomBytes: this.roomBytes(), atMs: performance.now() };
  }

  #limitFor(streams: number): number {
    const byStreams = Math.max(LEAST_BYTES, streams * BYTES_PER_STREAM);
    const usualBytes = Math.min(byStreams, MOST_BYTES, USUAL_SHARE * this.#maxStoreBytes);
    return Math.max(usualBytes, Math.min(this.wantedBytes, this.#fleet.roomBytes));
  }
}
