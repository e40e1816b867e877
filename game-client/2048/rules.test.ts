import fc from "fast-check";
import { expect, test } from "vitest";
import { directions, hasLost, makeMove, newPosition, type Position, slide, stateOf } from "./rules.ts";
import { chooseMove } from "./strategy.ts";

const positionOf = (cells: number[]): Position => ({
  seed: 1,
  turn: 0,
  cols: Math.sqrt(cells.length),
  cells,
  score: 0,
});
const sum = (cells: number[]): number => cells.reduce((a, b) => a + b);
const boards = fc
  .integer({ min: 2, max: 8 })
  .chain((cols) => fc.array(fc.constantFrom(0, 0, 2, 4, 8), { minLength: cols ** 2, maxLength: cols ** 2 }))
  .map(positionOf);

test.each([
  { row: [2, 2, 4, 0], left: [4, 4, 0, 0], right: [0, 0, 4, 4], gained: 4 },
  { row: [2, 2, 2, 0], left: [4, 2, 0, 0], right: [0, 0, 2, 4], gained: 4 },
  { row: [4, 4, 4, 4], left: [8, 8, 0, 0], right: [0, 0, 8, 8], gained: 16 },
  { row: [2, 0, 4, 2], left: [2, 4, 2, 0], right: [0, 2, 4, 2], gained: 0 },
])("a tile merges once, from the edge moved toward: $row", ({ row, left, right, gained }) => {
  const asRow = (line: number[]) => [...line, ...new Array(12).fill(0)];
  const asColumn = (line: number[]) => line.flatMap((value) => [value, 0, 0, 0]);
  expect(slide(asRow(row), 4, "left")).toMatchObject({ cells: asRow(left), gained });
  expect(slide(asRow(row), 4, "right")).toMatchObject({ cells: asRow(right), gained });
  expect(slide(asColumn(row), 4, "up")).toMatchObject({ cells: asColumn(left), gained });
  expect(slide(asColumn(row), 4, "down")).toMatchObject({ cells: asColumn(right), gained });
});

test("the slides and the spawn of a move rebuild its board, and the same move gives the same board", () => {
  fc.assert(
    fc.property(boards, fc.constantFrom(...directions), (before, direction) => {
      const move = makeMove(before, direction, 0.1);
      if (!move) return void expect(slide(before.cells, before.cols, direction).cells).toEqual(before.cells);
      const rebuilt = [...before.cells];
      for (const { from, to } of move.slides) {
        rebuilt[from] -= before.cells[from];
        rebuilt[to] += before.cells[from];
      }
      expect(rebuilt[move.spawn.index]).toBe(0);
      rebuilt[move.spawn.index] = move.spawn.value;
      expect(rebuilt).toEqual(move.position.cells);
      expect(makeMove(before, direction, 0.1)).toEqual(move);
    }),
  );
});

test("a game starts with two tiles, and over a game's turns a tenth of new tiles are 4s, evenly spread", () => {
  for (let seed = 0; seed < 50; seed++) expect(newPosition(seed, 4, 0.1).cells.filter(Boolean)).toHaveLength(2);
  expect(sum(newPosition(1, 4, 1).cells)).toBe(8);
  const corner = positionOf([0, 2, ...new Array(14).fill(0)]);
  const spawns = Array.from({ length: 15_000 }, (_, turn) => makeMove({ ...corner, turn }, "left", 0.1)?.spawn);
  expect(spawns.filter((spawn) => spawn?.value === 4).length / spawns.length).toBeCloseTo(0.1, 1.8);
  for (let index = 1; index < 16; index++) {
    expect(Math.abs(spawns.filter((spawn) => spawn?.index === index).length - 1000)).toBeLessThan(120);
  }
});

test("the winning tile wins, the game goes on, and a board with no move left loses", () => {
  const won = positionOf([2048, 2, 0, 0]);
  expect(stateOf(won, 2048)).toBe("won");
  expect(stateOf(won, 4096)).toBe("playing");
  expect(makeMove(won, "down", 0)).toBeDefined();
  expect(stateOf(positionOf([2, 2, 4, 8]), 2048)).toBe("playing");
  expect(stateOf(positionOf([2, 4, 4, 2]), 2048)).toBe("lost");
});

test("the strategy has a legal move unless the game is lost", () => {
  fc.assert(
    fc.property(boards, (position) => {
      const direction = chooseMove(position);
      expect(direction !== undefined && makeMove(position, direction, 0) !== undefined).toBe(!hasLost(position));
    }),
  );
});
