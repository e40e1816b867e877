import { z } from "zod";
import { pick, type Random } from "../../engine/random.ts";

/** Metres, and cells of the grid. The origin is the centre; cell 0, 0 is at the bottom left. */
export const ARENA = { width: 16, height: 10 };
/** The columns beyond these stay free, because the sides start there. */
export const BLOCK_COLS = { first: 3, last: 12 };

export const blockSchema = z.object({
  col: z.int().min(BLOCK_COLS.first).max(BLOCK_COLS.last),
  row: z
    .int()
    .min(0)
    .max(ARENA.height - 1),
});
export type Block = z.output<typeof blockSchema>;

export const isBlockCell = (cell: Block): boolean => blockSchema.safeParse(cell).success;

export const arenaSchema = z
  .array(blockSchema)
  .max(ARENA.width * ARENA.height)
  .refine(hasWayThrough, "the blocks wall the two sides off from each other; leave a gap");

const keyOf = ({ col, row }: Block): number => col * ARENA.height + row;

/** By column and row, each cell once, so that equal arenas are equal values and equal files. */
export function sortedBlocks(blocks: readonly Block[]): Block[] {
  const byKey = new Map(blocks.map(({ col, row }) => [keyOf({ col, row }), { col, row }]));
  return [...byKey.values()].sort((a, b) => keyOf(a) - keyOf(b));
}

export function hasWayThrough(blocks: readonly Block[]): boolean {
  const seen = new Set(blocks.map(keyOf));
  const open = [{ col: 0, row: 0 }];
  for (const { col, row } of open) {
    if (col > BLOCK_COLS.last) return true;
    if (col < 0 || row < 0 || row >= ARENA.height || seen.has(keyOf({ col, row }))) continue;
    seen.add(keyOf({ col, row }));
    open.push({ col: col + 1, row }, { col: col - 1, row }, { col, row: row + 1 }, { col, row: row - 1 });
  }
  return false;
}

const PIECES = [
  { cols: 1, rows: 1 },
  { cols: 1, rows: 2 },
  { cols: 2, rows: 1 },
  { cols: 1, rows: 3 },
];

/** A few pieces, and the same turned half round, so that neither side has the better half. */
export function randomArena(random: Random): Block[] {
  const blocks: Block[] = [];
  for (let pieces = 0; pieces < 2; pieces++) {
    const { cols, rows } = pick(PIECES, random);
    const left = BLOCK_COLS.first + 1 + Math.floor(random() * 4);
    const bottom = Math.floor(random() * (ARENA.height - rows + 1));
    for (let i = 0; i < cols * rows; i++) {
      const [col, row] = [left + (i % cols), bottom + Math.floor(i / cols)];
      blocks.push({ col, row }, { col: ARENA.width - 1 - col, row: ARENA.height - 1 - row });
    }
  }
  return hasWayThrough(blocks) ? sortedBlocks(blocks) : randomArena(random);
}

/** In metres, by its centre. */
export interface Slab {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Joins blocks into rectangles, since a unit that rolls along a seam can catch on it. */
export function slabsOf(blocks: readonly Block[]): Slab[] {
  const slabs: Slab[] = [];
  const left = new Set(blocks.map(keyOf));
  for (const { col, row } of sortedBlocks(blocks)) {
    let height = 0;
    while (row + height < ARENA.height && left.delete(keyOf({ col, row: row + height }))) height++;
    if (height === 0) continue;
    const column = (width: number): number[] =>
      Array.from({ length: height }, (_, i) => keyOf({ col: col + width, row: row + i }));
    let width = 1;
    for (; column(width).every((key) => left.has(key)); width++) for (const key of column(width)) left.delete(key);
    slabs.push({ x: col + (width - ARENA.width) / 2, y: row + (height - ARENA.height) / 2, width, height });
  }
  return slabs;
}

/** The four walls, as slabs that lie just outside the arena. */
export const wallsOf = (thickness: number): Slab[] =>
  [-1, 1].flatMap((side) => [
    { x: (side * (ARENA.width + thickness)) / 2, y: 0, width: thickness, height: ARENA.height + 2 * thickness },
    { x: 0, y: (side * (ARENA.height + thickness)) / 2, width: ARENA.width, height: thickness },
  ]);
