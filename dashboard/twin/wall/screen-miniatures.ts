import type { PictureEntry } from "../../../shared/screen/picture-chain.ts";
import { ScreenPlayer } from "../screen/screen-player.ts";
import type { Miniature, Miniatures } from "./miniature.ts";

const MAX_SIDE = 400;

type Show = (changed: Miniatures) => void;

/**
 * Decodes the wall's `screen` pictures on the page, since outside a secure context a worker has no video decoder. Cards
 * take turns with pauses between them, so a full wall slows its miniatures and not the page.
 */
export class ScreenMiniatures {
  readonly #cards = new Map<string, { player: ScreenPlayer; chain: PictureEntry[] }>();
  readonly #waiting = new Set<string>();
  #context?: OffscreenCanvasRenderingContext2D | null;
  #isRunning = false;

  /** Shows the other miniatures at once, and pictures when they are decoded. */
  take(changed: Miniatures, show: Show): void {
    for (const [path, { pictures }] of changed) {
      if (!pictures) continue;
      changed.delete(path);
      const card = this.#cards.get(path) ?? {
        player: new ScreenPlayer((...picture) => show(new Map([[path, this.#shrunk(...picture)]]))),
        chain: [],
      };
      card.chain = pictures[0]?.standsAlone ? pictures : [...card.chain, ...pictures];
      if (!card.chain[0]?.standsAlone) continue;
      this.#cards.set(path, card);
      this.#waiting.add(path);
    }
    if (changed.size > 0) show(changed);
    if (!this.#isRunning) void this.#run();
  }

  /** Forgets all other sessions. */
  keep(paths: Set<string>): void {
    for (const [path, { player }] of this.#cards) if (!paths.has(path) && this.#cards.delete(path)) player.close();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    for (const path of this.#waiting) {
      this.#waiting.delete(path);
      const [card, startMs] = [this.#cards.get(path), performance.now()];
      await card?.player.show(card.chain);
      await new Promise((resolve) => setTimeout(resolve, Math.min(200, performance.now() - startMs)));
    }
    this.#isRunning = false;
  }

  #shrunk(source: CanvasImageSource, fullWidth: number, fullHeight: number): Miniature {
    const scale = Math.min(1, MAX_SIDE / Math.max(fullWidth, fullHeight));
    const [width, height] = [Math.ceil(fullWidth * scale), Math.ceil(fullHeight * scale)];
    this.#context ??= new OffscreenCanvas(MAX_SIDE, MAX_SIDE).getContext("2d", { willReadFrequently: true });
    const context = this.#context as OffscreenCanvasRenderingContext2D;
    Object.assign(context, { globalCompositeOperation: "copy", imageSmoothingQuality: "medium" });
    // A miniature's bottom row comes first.
    context.setTransform(1, 0, 0, -1, 0, height);
    context.drawImage(source, 0, 0, width, height);
    const pixels = new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
    return { width, height, quads: new Float32Array(), looks: [], pixels };
  }
}
