import { type Direction, directions, type Position, slide } from "./rules.ts";

const MOVES_AHEAD = 2;

/** Large tiles are worth most along a path that winds from the top left corner. */
function worth(cells: readonly number[], cols: number): number {
  let sum = 0;
  cells.forEach((value, index) => {
    const row = Math.floor(index / cols);
    const alongPath = row % 2 === 0 ? index : (row + 1) * cols - 1 - (index % cols);
    sum += value / (1 + alongPath);
  });
  return sum;
}

function search(cells: readonly number[], cols: number, movesAhead: number): { direction?: Direction; worth: number } {
  let best: ReturnType<typeof search> = { worth: 0 };
  for (const direction of directions) {
    const after = slide(cells, cols, direction);
    if (after.slides.length === 0) continue;
    const later = movesAhead > 1 ? search(after.cells, cols, movesAhead - 1).worth : 0;
    const total = worth(after.cells, cols) + after.gained + later;
    if (total > best.worth) best = { direction, worth: total };
  }
  return best;
}

/** A fair player's move, without a look at the tiles to come. Nothing, if the game is lost. */
export const chooseMove = ({ cells, cols }: Position): Direction | undefined =>
  search(cells, cols, MOVES_AHEAD).direction;
