import { expect, test } from "vitest";
import { Timeline } from "../../../shared/timeline/timeline.ts";
import { BoardMotion } from "./board-motion.ts";

const timeline = new Timeline();
const boards = [
  { cells: [2, 0, 2, 8] },
  {
    cells: [4, 8, 0, 2],
    slides: [
      { from: 2, to: 0 },
      { from: 3, to: 1 },
      { from: 99, to: 0 },
    ],
    spawn: { index: 3, value: 2 },
  },
  { cells: [4, 8, "x", 2] },
];
for (const [t, board] of boards.entries()) {
  timeline.add({ kind: "board", id: t, t, endT: t, standsAlone: true, value: { cols: 4, ...board } });
}

function moving(from: number, to: number): BoardMotion {
  const motion = new BoardMotion();
  motion.show(timeline, from, 0);
  motion.show(timeline, to, 0);
  return motion;
}

test("tiles slide, then the merged one swells and the spawned one grows, and then all rest", () => {
  const motion = moving(0, 1);
  const [still, merging, sliding] = motion.tilesAt(30);
  expect([still.col, merging.cell, sliding.cell]).toEqual([0, 2, 8]);
  expect(merging.col).toSatisfy((col) => col > 0 && col < 2);
  expect(sliding.col).toBeCloseTo(merging.col + 1);
  expect(motion.tilesAt(150).map(({ cell, col, scale }) => [cell, col, Math.sign(scale - 1)])).toEqual([
    [4, 0, 1],
    [8, 1, 0],
    [2, 3, -1],
  ]);
  expect(motion.tilesAt(300).map(({ scale }) => scale)).toEqual([1, 1, 1]);
  expect(motion.isMoving).toBe(false);
});

test("without slides only the new cell moves, and going back or skipping a board is a cut", () => {
  expect(
    moving(1, 2)
      .tilesAt(30)
      .filter(({ scale }) => scale !== 1),
  ).toMatchObject([{ cell: "x" }]);
  expect([moving(1, 0).isMoving, moving(0, 2).isMoving]).toEqual([false, false]);
});
