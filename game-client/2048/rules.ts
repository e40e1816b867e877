import { pick, type Random, randomStream } from "../engine/random.ts";

export const directions = ["up", "down", "left", "right"] as const;
export type Direction = (typeof directions)[number];

/** All of a game. The next tile follows from `seed` and `turn`. */
export interface Position {
  seed: number;
  /** Moves made so far. */
  turn: number;
  cols: number;
  /** Row by row from the top; 0 is empty. */
  cells: number[];
  score: number;
}

export interface Slide {
  from: number;
  to: number;
}

export interface Spawn {
  index: number;
  value: number;
}

export interface Move {
  position: Position;
  /** The tiles that moved. */
  slides: Slide[];
  spawn: Spawn;
}

export function newPosition(seed: number, cols: number, fourChance: number): Position {
  const cells = new Array<number>(cols * cols).fill(0);
  const random = randomStream(seed, 0);
  spawnTile(cells, fourChance, random);
  spawnTile(cells, fourChance, random);
  return { seed, turn: 0, cols, cells, score: 0 };
}

/** Nothing, if the move would change nothing. */
export function makeMove(from: Position, direction: Direction, fourChance: number): Move | undefined {
  const { cells, slides, gained } = slide(from.cells, from.cols, direction);
  if (slides.length === 0) return undefined;
  const turn = from.turn + 1;
  const spawn = spawnTile(cells, fourChance, randomStream(from.seed, turn));
  return { position: { seed: from.seed, turn, cols: from.cols, cells, score: from.score + gained }, slides, spawn };
}

/** Pushes every tile toward an edge. Tiles merge once, those nearest that edge first. */
export function slide(before: readonly number[], cols: number, direction: Direction) {
  const cells = before.map(() => 0);
  const slides: Slide[] = [];
  let gained = 0;
  for (let line = 0; line < cols; line++) {
    let filled = 0;
    let mergeable = 0;
    for (let depth = 0; depth < cols; depth++) {
      const from = indexAt(cols, direction, line, depth);
      const value = before[from];
      if (!value) continue;
      const merges = value === mergeable;
      const to = indexAt(cols, direction, line, merges ? filled - 1 : filled++);
      cells[to] = merges ? value * 2 : value;
      if (merges) gained += value * 2;
      mergeable = merges ? 0 : value;
      if (from !== to) slides.push({ from, to });
    }
  }
  return { cells, slides, gained };
}

/** The cell of a line that lies `depth` cells from the edge moved toward. */
function indexAt(cols: number, direction: Direction, line: number, depth: number): number {
  const along = direction === "left" || direction === "up" ? depth : cols - 1 - depth;
  return direction === "left" || direction === "right" ? line * cols + along : along * cols + line;
}

function spawnTile(cells: number[], fourChance: number, random: Random): Spawn {
  const empty = cells.flatMap((value, index) => (value ? [] : index));
  const spawn = { index: pick(empty, random), value: random() < fourChance ? 4 : 2 };
  cells[spawn.index] = spawn.value;
  return spawn;
}

export const hasWon = ({ cells }: Pick<Position, "cells">, winningTile: number): boolean =>
  cells.some((cell) => cell >= winningTile);

export const hasLost = ({ cells, cols }: Pick<Position, "cells" | "cols">): boolean =>
  directions.every((direction) => slide(cells, cols, direction).slides.length === 0);

/** A won game goes on until it is lost. */
export function stateOf(position: Position, winningTile: number): "playing" | "won" | "lost" {
  if (hasLost(position)) return "lost";
  return hasWon(position, winningTile) ? "won" : "playing";
}
