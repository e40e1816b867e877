import type { PictureEntry } from "../../../shared/screen/picture-chain.ts";
import { elementDecoder } from "./element-decoder.ts";
import { imageDecoder } from "./image-decoder.ts";
import type { Paint, PictureDecoder } from "./picture-decoder.ts";
import { videoDecoder } from "./video-decoder.ts";

/** The picture that was last painted, or why it could not be. */
export interface Played {
  id?: number;
  error?: string;
}

const openVideo = (): PictureDecoder => ("VideoDecoder" in globalThis ? videoDecoder() : elementDecoder());

/** Paints one session's pictures. It decodes only new ones, and skips any that a later one replaces while it waits. */
export class ScreenPlayer {
  readonly #paint: Paint;
  readonly #onPlayed?: (played: Played) => void;
  readonly #decoders = new Map<() => PictureDecoder, PictureDecoder>();
  #wanted: PictureEntry[] = [];
  /** The chain that the decoder has decoded to its end. */
  #decoded: PictureEntry[] = [];
  #isRunning = false;
  #isClosed = false;

  constructor(paint: Paint, onPlayed?: (played: Played) => void) {
    this.#paint = (...picture) => this.#isClosed || paint(...picture);
    this.#onPlayed = onPlayed;
  }

  /** `chain` is from `picturesAt`. If the player was idle, this resolves once it is idle again. */
  async show(chain: PictureEntry[]): Promise<void> {
    if (chain.length === 0 || chain.at(-1)?.id === this.#wanted.at(-1)?.id) return;
    this.#wanted = chain;
    if (!this.#isRunning) await this.#run();
  }

  close(): void {
    this.#isClosed = true;
    for (const decoder of this.#decoders.values()) decoder.close();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    for (let chain: PictureEntry[] | undefined; chain !== this.#wanted && !this.#isClosed; ) {
      chain = this.#wanted;
      const error = await this.#decode(chain).catch((cause: Error) => cause.message || "it is damaged");
      if (!this.#isClosed) this.#onPlayed?.({ id: chain.at(-1)?.id, error: error ?? undefined });
    }
    this.#isRunning = false;
  }

  async #decode(chain: PictureEntry[]): Promise<void> {
    const open = chain[0]?.value.form === "vp9" ? openVideo : imageDecoder;
    const decoder = this.#decoders.get(open) ?? open();
    this.#decoders.set(open, decoder);
    const held = this.#decoded;
    const goesOn = held.length < chain.length && held.at(-1)?.id === chain[held.length - 1]?.id;
    this.#decoded = [];
    await decoder.decode(chain, goesOn ? held.length : 0, this.#paint);
    this.#decoded = chain;
  }
}
