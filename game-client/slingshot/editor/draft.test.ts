import fc from "fast-check";
import { expect, test } from "vitest";
import { damagedJson, outcomeOf } from "../../../tests/support/damage.ts";
import { arenaFile, Draft, readArenaFile } from "./draft.ts";

const cell = (col: number, row: number) => ({ col, row });

function stroke(draft: Draft, first: [number, number], ...rest: [number, number][]): void {
  draft.press(cell(...first));
  for (const next of rest) draft.drag(cell(...next));
  draft.release();
}

test("a stroke paints every cell that it crosses inside the grid, and is one step to undo and redo", () => {
  const draft = new Draft();
  stroke(draft, [1, 2], [5, 2]);
  stroke(draft, [8, 8]);
  const line = [cell(3, 2), cell(4, 2), cell(5, 2)];
  expect(draft.blocks).toEqual([...line, cell(8, 8)]);
  draft.undo();
  expect(draft.blocks).toEqual(line);
  draft.undo();
  expect([draft.blocks, draft.canUndo]).toEqual([[], false]);
  draft.redo();
  expect(draft.blocks).toEqual(line);
  stroke(draft, [9, 9]);
  expect(draft.canRedo).toBe(false);
});

test("a dragged block moves without eating others or leaving the grid, and a tap removes it", () => {
  const draft = new Draft([cell(4, 4), cell(5, 4)]);
  stroke(draft, [4, 4], [5, 4], [6, 4], [15, 4]);
  expect(draft.blocks).toEqual([cell(5, 4), cell(6, 4)]);
  stroke(draft, [5, 4]);
  expect(draft.blocks).toEqual([cell(6, 4)]);
});

test("a stroke that changes nothing, or is cancelled, is no step", () => {
  const draft = new Draft([cell(4, 4)]);
  stroke(draft, [4, 4], [5, 4], [4, 4]);
  draft.press(cell(7, 7));
  draft.cancel();
  expect([draft.blocks, draft.canUndo]).toEqual([[cell(4, 4)], false]);
});

test("equal arenas give equal files, which read back", () => {
  const blocks = fc.array(fc.record({ row: fc.integer({ min: 1, max: 9 }), col: fc.integer({ min: 3, max: 12 }) }));
  fc.assert(
    fc.property(blocks, (arena) => {
      const file = arenaFile(arena);
      expect(arenaFile([...arena.toReversed(), ...arena])).toBe(file);
      expect(arenaFile(readArenaFile(file))).toBe(file);
    }),
  );
});

test("a file with a block off the grid, or with no way through, is refused with the cause", () => {
  expect(() => readArenaFile('[{"col":0,"row":1}]')).toThrow(/>=3.*\[0\]\.col/s);
  const diagonal = Array.from({ length: 10 }, (_, row) => cell(3 + row, row));
  expect(() => readArenaFile(JSON.stringify(diagonal))).toThrow(/leave a gap/);
});

test("a damaged file is an arena that reads back, or is refused with the cause", () => {
  const arena = [cell(3, 0), cell(12, 9)];
  const property = fc.property(damagedJson(arena), (file) => {
    const { value, refusal } = outcomeOf(() => readArenaFile(file));
    if (value) expect(readArenaFile(arenaFile(value))).toEqual(value);
    else expect(refusal).toMatch(/expected/);
  });
  fc.assert(property);
});
