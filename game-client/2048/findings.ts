import type { Evidence, Finding } from "../engine/referee.ts";
import { setBoardSchema } from "./schemas.ts";

/** A board of a session with a seed or without. */
export interface Tiles {
  cols: number;
  cells: number[];
  score?: number;
  seed?: number;
  turn?: number;
}

export function picture({ cols, cells, score, turn, seed }: Tiles): string {
  const width = Math.max(4, ...cells.map((cell) => `${cell}`.length));
  const texts = cells.map((cell) => `${cell || "."}`.padStart(width));
  const rows = Array.from({ length: cells.length / cols }, (_, row) => texts.slice(row * cols, (row + 1) * cols));
  const lines = rows.map((row) => row.join(" "));
  if (score !== undefined) lines.push(`score ${score}`);
  if (seed !== undefined) lines.push(`move ${turn} of seed ${seed}`);
  return lines.join("\n");
}

export const sameTiles = (a: Tiles, b: Tiles): boolean => a.cols === b.cols && `${a.cells}` === `${b.cells}`;

export const lostBoards = (count: number): Finding => ({
  unchecked: count === 1 ? "the board before it was lost" : `the ${count} boards before it were lost`,
});

/** Checks boards against the session's `setBoard` commands. Each command excuses one board. */
export function setBoardCheck(evidence: Evidence): (board: Tiles) => Promise<Finding> {
  let commanded: Promise<Tiles[] | undefined> | undefined;
  return async (board) => {
    commanded ??= commandedBoards(evidence);
    const unused = await commanded;
    if (!unused) return { unchecked: "the commands of its time are not in the recording" };
    const index = unused.findIndex((each) => sameTiles(each, board) && each.score === (board.score ?? each.score));
    if (index < 0 || board.turn) return { fault: "no setBoard command asked for this board", actual: picture(board) };
    unused.splice(index, 1);
    return {};
  };
}

async function commandedBoards(evidence: Evidence): Promise<Tiles[] | undefined> {
  return (await evidence.commands())?.flatMap(({ name, args }) => {
    const board = name === "setBoard" ? setBoardSchema.safeParse(args).data : undefined;
    return board ? { ...board, cols: Math.sqrt(board.cells.length) } : [];
  });
}
