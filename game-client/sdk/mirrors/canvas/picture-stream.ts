import type { Codec } from "./codec.ts";
import type { EncodedPicture } from "./screen-messages.ts";

/** A keyframe comes at least once in this many pictures, which limits how many a seek decodes. */
const MAX_CHAIN = 100;
/** A keyframe also comes after `pictures` others that add up to `times` its size. That limits what a seek reads. */
const KEY_AFTER = { times: 12, pictures: 20 };
/** Unused budget is saved up for at most this long. */
const SAVED_MS = 2000;

function isSame(a: ImageData, b: ImageData): boolean {
  const [first, second] = [new Uint32Array(a.data.buffer), new Uint32Array(b.data.buffer)];
  for (let at = 0; at < first.length; at++) if (first[at] !== second[at]) return false;
  return true;
}

/** Decides which pictures are sent, which are keyframes, and what quality the budget allows. Calls must not overlap. */
export class PictureStream {
  readonly #codec: Codec;
  readonly #bytesPerMs: number;
  readonly #send: (picture: EncodedPicture, t: number) => void;
  readonly #now: () => number;
  #last?: { pixels: ImageData; t: number; isSharp: boolean };
  #chain = { keyBytes: 0, bytes: 0, pictures: 0 };
  /** The time at which the budget will have covered everything sent so far. */
  #paidAtMs = -Infinity;

  constructor(
    codec: Codec,
    maxBytesPerSecond: number,
    send: (picture: EncodedPicture, t: number) => void,
    now: () => number,
  ) {
    this.#codec = codec;
    this.#bytesPerMs = maxBytesPerSecond / 1000;
    this.#send = send;
    this.#now = now;
  }

  /** How long to wait until the budget has room for another picture. */
  get restMs(): number {
    return Math.max(0, this.#owedMs - SAVED_MS);
  }

  /** Resolves to false if it is the same as the last, and so is not sent. */
  async add(pixels: ImageData, t: number): Promise<boolean> {
    const last = this.#last?.pixels;
    const fits = last?.width === pixels.width && last.height === pixels.height;
    if (fits && isSame(last, pixels)) return false;
    const { keyBytes, bytes, pictures } = this.#chain;
    const isLong = pictures >= MAX_CHAIN - 1 || (pictures >= KEY_AFTER.pictures && bytes > KEY_AFTER.times * keyBytes);
    // Quality falls only once half of what was saved up is spent.
    const coarseness = Math.max(0, Math.min(1, (2 * this.#owedMs) / SAVED_MS - 1));
    await this.#encode(pixels, t, !fits || isLong, coarseness);
    return true;
  }

  /** Sends the last picture again at the best quality. It keeps its time, so a seek there shows the sharp one. */
  async sharpen(): Promise<void> {
    const last = this.#last;
    if (last && !last.isSharp) await this.#encode(last.pixels, last.t, false, "sharp");
  }

  async repeat(t: number): Promise<void> {
    const last = this.#last;
    if (last) await this.#encode(last.pixels, Math.max(t, last.t), true, last.isSharp ? "sharp" : 0);
  }

  get #owedMs(): number {
    return Math.max(0, this.#paidAtMs - this.#now());
  }

  async #encode(pixels: ImageData, t: number, isKey: boolean, coarseness: number | "sharp"): Promise<void> {
    const picture = await this.#codec.encode(pixels, { isKey, coarseness });
    const { length } = picture.bytes;
    if (picture.isKey) this.#chain = { keyBytes: length, bytes: 0, pictures: 0 };
    else this.#chain.bytes += length;
    this.#chain.pictures++;
    this.#paidAtMs = this.#now() + this.#owedMs + length / this.#bytesPerMs;
    this.#last = { pixels, t: Math.max(t, this.#last?.t ?? 0), isSharp: coarseness === "sharp" };
    this.#send(picture, this.#last.t);
  }
}
