import { type Board, type Cell, isEmptyCell } from "../../../shared/kinds/board.ts";
import type { Entry } from "../../../shared/timeline/entry.ts";
import type { Timeline } from "../../../shared/timeline/timeline.ts";
import { INSTANT_MS } from "../../data/playback/stepping.ts";

const SLIDE_MS = 110;
const POP_MS = 130;
const POP_GROWTH = 0.16;

export interface Tile {
  cell: Cell;
  /** In cells from the top left one. */
  col: number;
  row: number;
  scale: number;
}

export const rowsOf = (board: Board): number => board.cells.length / board.cols;

const easeOut = (share: number): number => 1 - (1 - share) ** 3;

/** Animates from one board to the next with only what the messages say: `slides`, and which cells differ. */
export class BoardMotion {
  #shown?: Entry<"board">;
  /** The board before, while the move from it is being shown. */
  #before?: Board;
  #startMs = 0;

  get board(): Board | undefined {
    return this.#shown?.value;
  }

  get isMoving(): boolean {
    return this.#before !== undefined;
  }

  /** Shows the board at `t`, and returns whether it changed. Going back, or skipping a board, is not animated. */
  show(timeline: Timeline, t: number, nowMs: number): boolean {
    const entry = timeline.latestAt("board", t);
    if (entry?.id === this.#shown?.id) return false;
    const previous = entry && timeline.latestAt("board", entry.t - INSTANT_MS);
    const from = previous?.id === this.#shown?.id ? previous?.value : undefined;
    const fits = from?.cols === entry?.value.cols && from?.cells.length === entry?.value.cells.length;
    this.#before = fits ? from : undefined;
    this.#shown = entry;
    this.#startMs = nowMs;
    return true;
  }

  tilesAt(nowMs: number): Tile[] {
    const { board } = this;
    if (!board) return [];
    const slides = (board.slides ?? []).filter(({ from, to }) => Math.max(from, to) < board.cells.length);
    const slideMs = slides.length > 0 ? SLIDE_MS : 0;
    const ageMs = Math.max(0, nowMs - this.#startMs);
    if (ageMs >= slideMs + POP_MS) this.#before = undefined;
    const place = (index: number) => ({ col: index % board.cols, row: Math.floor(index / board.cols) });
    const tilesOf = (cells: Cell[], shape: (index: number, cell: Cell) => Omit<Tile, "cell">): Tile[] =>
      cells.flatMap((cell, index) => (isEmptyCell(cell) ? [] : { cell, ...shape(index, cell) }));
    if (!this.#before) return tilesOf(board.cells, (index) => ({ ...place(index), scale: 1 }));

    const targets = new Map(slides.map(({ from, to }) => [from, to]));
    if (ageMs < slideMs) {
      const share = easeOut(ageMs / slideMs);
      return tilesOf(this.#before.cells, (index) => {
        const [from, to] = [place(index), place(targets.get(index) ?? index)];
        return { col: from.col + (to.col - from.col) * share, row: from.row + (to.row - from.row) * share, scale: 1 };
      });
    }
    const arrived = new Map<number, Cell>();
    for (const [index, cell] of this.#before.cells.entries()) {
      if (!isEmptyCell(cell)) arrived.set(targets.get(index) ?? index, cell);
    }
    const share = (ageMs - slideMs) / POP_MS;
    return tilesOf(board.cells, (index, cell) => {
      const spawned = index === board.spawn?.index || !arrived.has(index);
      const merged = arrived.get(index) !== cell;
      return {
        ...place(index),
        scale: spawned ? easeOut(share) : merged ? 1 + POP_GROWTH * Math.sin(share * Math.PI) : 1,
      };
    });
  }
}
