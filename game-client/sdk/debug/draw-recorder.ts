import { type DrawStyle, type DrawType, drawLimits, numbersOfType } from "../../../shared/drawing/layout.ts";
import { toName } from "../names.ts";
import type { Channel, RecordedDrawing } from "../orders.ts";
import { Tape } from "../tape.ts";
import type { ColorInput } from "./draw-types.ts";

const BATCH_MS = 100;
/**
 * A frame of drawing normally ends with the task that drew it. A bot runs many frames in one task, so a frame also ends
 * after this long. A simulated clock stands still within a frame, and so can have a much shorter limit.
 */
const FRAME_MS = { simulated: 2, real: 250 };

function toCss(color: string | number | undefined): string | undefined {
  if (typeof color === "number") return `#${(color & 0xffffff).toString(16).padStart(6, "0")}`;
  return color ? toName(color) : undefined;
}

/** Copies debug drawing on the game's thread, and hands it over in batches of frames. */
export class DrawRecorder {
  /** The numbers of the item that is about to be added. */
  readonly next = new Float64Array(numbersOfType.box);
  readonly #channel: Channel;
  readonly #frameMs: number;
  readonly #tape = new Tape();
  #frames: RecordedDrawing[] = [];
  #open?: RecordedDrawing;
  #styles: DrawStyle[] = [];
  /** Each style's index in `#styles`, by its colour and then by its type, lifetime and text. */
  readonly #indexes = new Map<unknown, Map<string, number>>();
  #timer?: ReturnType<typeof setTimeout>;

  constructor(channel: Channel, simulated: boolean) {
    this.#channel = channel;
    this.#frameMs = simulated ? FRAME_MS.simulated : FRAME_MS.real;
  }

  add(type: DrawType, color?: ColorInput, lifetimeMs?: number, text?: string): void {
    const count = numbersOfType[type];
    for (let i = 0; i < count; i++) {
      if (Number.isFinite(this.next[i])) continue;
      this.#channel.lose("nonFinite", `draw.${type}() was given ${this.next[i]} for a number, and is left out.`);
      return;
    }
    const { items } = this.#frame();
    if (items.length === drawLimits.maxItemsPerFrame) {
      this.#channel.lose("overLimit", `A frame's drawing past ${drawLimits.maxItemsPerFrame} items is left out.`);
      return;
    }
    items.push(this.#styleIndex(type, color, Number(lifetimeMs) > 0 ? Number(lifetimeMs) : undefined, text));
    const at = this.#tape.extend(count);
    for (let i = 0; i < count; i++) this.#tape.numbers[at + i] = this.next[i] as number;
  }

  clear(): void {
    const frame = this.#frame();
    for (const index of frame.items) this.#tape.length -= numbersOfType[(this.#styles[index] as DrawStyle).type];
    frame.items = [];
    frame.clear = true;
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#open = undefined;
    const [frames, styles] = [this.#frames, this.#styles];
    if (frames.length === 0) return;
    this.#frames = [];
    this.#styles = [];
    this.#indexes.clear();
    this.#channel.send({ type: "drawing", t: this.#channel.now(), frames, styles, numbers: this.#tape.rewind() });
  }

  #frame(): RecordedDrawing {
    const t = this.#channel.now();
    if (this.#open && t - this.#open.t < this.#frameMs) return this.#open;
    // End the batch here if its timer is late, or if the game's clock runs faster than real time.
    if (t - (this.#frames[0]?.t ?? t) >= BATCH_MS || this.#frames.length === drawLimits.maxFramesPerBatch) this.flush();
    if (!this.#open) setTimeout(this.#endFrame);
    this.#open = { t, items: [] };
    this.#frames.push(this.#open);
    this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
    return this.#open;
  }

  readonly #endFrame = (): void => {
    this.#open = undefined;
  };

  #styleIndex(type: DrawType, given: ColorInput | undefined, lifetimeMs?: number, text?: string): number {
    const color = typeof given === "object" ? given?.getHex() : given;
    const key = lifetimeMs === undefined && text === undefined ? type : `${type} ${lifetimeMs} ${text}`;
    let ofColor = this.#indexes.get(color);
    if (!ofColor) {
      ofColor = new Map();
      this.#indexes.set(color, ofColor);
    }
    let index = ofColor.get(key);
    if (index === undefined) {
      index = this.#styles.push({ type, color: toCss(color), lifetimeMs, text }) - 1;
      ofColor.set(key, index);
    }
    return index;
  }
}
