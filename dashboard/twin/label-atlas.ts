import { CanvasTexture } from "three";
import type { Cell } from "../../shared/kinds/board.ts";
import { FONT_FAMILY } from "../ui/colors.ts";
import { cellColors } from "./board/cell-colors.ts";

const CHARS_A_LINE = 8;
const graphemes = new Intl.Segmenter();

/** The text of cells, each drawn once into a square slot of one texture. */
export class LabelAtlas {
  readonly texture: CanvasTexture;
  /** Slots along each edge. */
  readonly side: number;
  readonly #context: CanvasRenderingContext2D;
  readonly #slotPx: number;
  readonly #slots = new Map<Cell, number>();

  constructor(side: number, slotPx: number) {
    const canvas = Object.assign(document.createElement("canvas"), { width: side * slotPx, height: side * slotPx });
    this.side = side;
    this.#slotPx = slotPx;
    this.#context = canvas.getContext("2d") as CanvasRenderingContext2D;
    this.texture = Object.assign(new CanvasTexture(canvas), { flipY: false, premultiplyAlpha: true, anisotropy: 4 });
  }

  /** Gives these cells slots, evicting others if needed. If there are too many, the first ones get them. */
  prepare(cells: ReadonlySet<Cell>): void {
    const lacking = [...cells].filter((cell) => !this.#slots.has(cell));
    if (lacking.length === 0) return;
    const capacity = this.side ** 2;
    const free: number[] = [];
    for (let slot = this.#slots.size; slot < capacity && free.length < lacking.length; slot++) free.push(slot);
    for (const [cell, slot] of this.#slots) {
      if (free.length >= lacking.length) break;
      if (!cells.has(cell) && this.#slots.delete(cell)) free.push(slot);
    }
    for (const [i, slot] of free.entries()) this.#draw(lacking[i] ?? "", slot);
    if (free.length > 0) this.texture.needsUpdate = true;
  }

  /** A cell's slot, or -1 if it has none. */
  slotOf(cell: Cell): number {
    return this.#slots.get(cell) ?? -1;
  }

  #draw(cell: Cell, slot: number): void {
    const context = this.#context;
    const size = this.#slotPx;
    const [left, top] = [(slot % this.side) * size, Math.floor(slot / this.side) * size];
    const lines = wrap(String(cell));
    context.font = `650 100px ${FONT_FAMILY}`;
    const widest = Math.max(...lines.map((line) => context.measureText(line).width)) / 100;
    const fontPx = size * Math.min(0.46, 0.78 / widest, 0.7 / lines.length);
    Object.assign(context, { textAlign: "center", textBaseline: "middle", fillStyle: cellColors(cell).ink });
    context.font = `650 ${fontPx}px ${FONT_FAMILY}`;
    context.clearRect(left, top, size, size);
    for (const [i, line] of lines.entries()) {
      context.fillText(line, left + size / 2, top + size / 2 + (i - (lines.length - 1) / 2 + 0.04) * fontPx * 1.1);
    }
    this.#slots.set(cell, slot);
  }
}

function wrap(text: string): string[] {
  if (text.length <= CHARS_A_LINE) return [text];
  const chars = Array.from(graphemes.segment(text), ({ segment }) => segment);
  const count = Math.ceil(chars.length / CHARS_A_LINE);
  const each = Math.ceil(chars.length / count);
  return Array.from({ length: count }, (_, line) => chars.slice(line * each, (line + 1) * each).join(""));
}
