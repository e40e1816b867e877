import { expect, test, vi } from "vitest";
import type { Stage } from "../engine/draw/stage.ts";
import { BoardView } from "./board-view.ts";
import { type Move, makeMove } from "./rules.ts";
import { configSchema } from "./schemas.ts";

vi.mock("../engine/page/dom.ts", () => ({ reducedMotion: () => false }));

/** Slides a lone 8 three cells to the right, and gives the cells that it is drawn along after `afterMs`. */
function travelled(config: object, afterMs: number): number {
  let penX = 0;
  let drawnX = Number.NaN;
  const sprites = {
    at(x: number) {
      penX = x;
      return sprites;
    },
    text(label: string) {
      if (label === "8") drawnX = penX;
    },
    color: () => sprites,
    box: () => sprites,
    widthEm: () => 1,
  };
  const view = new BoardView({ sprites, paintBackdrop() {}, draw() {} } as unknown as Stage);
  const position = { seed: 1, turn: 0, cols: 4, cells: [8, ...new Array(15).fill(0)], score: 0 };
  view.paint(4, "dark");
  view.deal(position);
  view.slide(makeMove(position, "right", 0) as Move, configSchema.parse(config));
  view.update(afterMs);
  view.render(0);
  return drawnX + 1.5;
}

test("tweenMs sets how long a tile slides", () => {
  const after100Ms = [0, 100, 200, 1000].map((tweenMs) => travelled({ tweenMs, ease: "linear" }, 100));
  expect(after100Ms).toEqual([3, 3, 1.5, expect.closeTo(0.3)]);
});

test("each ease takes its own way to the same cell", () => {
  const eases = configSchema.shape.ease.unwrap().options;
  const after = (ms: number) => eases.map((ease) => travelled({ tweenMs: 100, ease }, ms));
  expect(new Set(after(70)).size).toBe(eases.length);
  expect(after(70).map((cells) => cells > 3)).toEqual(eases.map((ease) => ease === "overshoot"));
  expect(after(100)).toEqual(eases.map(() => 3));
});
