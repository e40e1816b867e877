import { z } from "zod";
import { arenaSchema, type Block, isBlockCell, sortedBlocks } from "../rules/arena.ts";

const MAX_UNDO_STEPS = 200;

const sameCell = (a: Block, b: Block): boolean => a.col === b.col && a.row === b.row;

/** A block on each line, sorted. It is also the value of the config key `arena`. */
export function arenaFile(blocks: readonly Block[]): string {
  const lines = sortedBlocks(blocks).map((block) => `\n  ${JSON.stringify(block)}`);
  return `[${lines.join(",")}\n]\n`;
}

/** Throws an error that names the fault. */
export function readArenaFile(text: string): Block[] {
  const { data, error } = arenaSchema.safeParse(JSON.parse(text));
  if (error) throw new Error(z.prettifyError({ issues: error.issues.slice(0, 1) }));
  return sortedBlocks(data);
}

/**
 * An arena being edited. A stroke that begins on an empty cell paints, one that begins on a block drags it, and a
 * tap on a block removes it. Whatever a stroke does is one step to undo.
 */
export class Draft {
  blocks: Block[];
  readonly #undone: Block[][] = [];
  readonly #done: Block[][] = [];
  #stroke?: { before: Block[]; last: Block; dragged?: Block; travelled: boolean };

  constructor(blocks: readonly Block[] = []) {
    this.blocks = sortedBlocks(blocks);
  }

  get canUndo(): boolean {
    return this.#done.length > 0;
  }

  get canRedo(): boolean {
    return this.#undone.length > 0;
  }

  press(cell: Block): void {
    this.#stroke = { before: this.blocks, last: cell, dragged: this.#has(cell) ? cell : undefined, travelled: false };
    this.#paint(cell);
  }

  drag(cell: Block): void {
    const stroke = this.#stroke;
    if (!stroke || sameCell(cell, stroke.last)) return;
    const { last, dragged } = stroke;
    Object.assign(stroke, { last: cell, travelled: true });
    if (!dragged) {
      // A quick pointer skips cells.
      const cells = Math.max(Math.abs(cell.col - last.col), Math.abs(cell.row - last.row));
      for (let i = 1; i <= cells; i++) {
        const part = (from: number, to: number): number => Math.round(from + ((to - from) * i) / cells);
        this.#paint({ col: part(last.col, cell.col), row: part(last.row, cell.row) });
      }
    } else if (isBlockCell(cell) && !this.#has(cell)) {
      this.#erase(dragged);
      this.#paint(cell);
      stroke.dragged = cell;
    }
  }

  release(): void {
    if (!this.#stroke) return;
    const { before, dragged, travelled } = this.#stroke;
    if (dragged && !travelled) this.#erase(dragged);
    this.#stroke = undefined;
    this.#commit(before);
  }

  cancel(): void {
    this.blocks = this.#stroke?.before ?? this.blocks;
    this.#stroke = undefined;
  }

  replace(blocks: readonly Block[]): void {
    this.cancel();
    const before = this.blocks;
    this.blocks = sortedBlocks(blocks);
    this.#commit(before);
  }

  undo(): void {
    this.#travel(this.#done, this.#undone);
  }

  redo(): void {
    this.#travel(this.#undone, this.#done);
  }

  #travel(from: Block[][], to: Block[][]): void {
    this.cancel();
    const blocks = from.pop();
    if (!blocks) return;
    to.push(this.blocks);
    this.blocks = blocks;
  }

  #commit(before: Block[]): void {
    if (arenaFile(before) === arenaFile(this.blocks)) return;
    if (this.#done.push(before) > MAX_UNDO_STEPS) this.#done.shift();
    this.#undone.length = 0;
  }

  #has(cell: Block): boolean {
    return this.blocks.some((block) => sameCell(block, cell));
  }

  #paint(cell: Block): void {
    if (isBlockCell(cell)) this.blocks = sortedBlocks([...this.blocks, cell]);
  }

  #erase(cell: Block): void {
    this.blocks = this.blocks.filter((block) => !sameCell(block, cell));
  }
}
