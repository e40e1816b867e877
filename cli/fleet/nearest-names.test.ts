import { expect, test } from "vitest";
import { nearestNames } from "./nearest-names.ts";

test("the nearest names come first, each once, and the list is bounded", () => {
  expect(nearestNames("2084", ["slingshot", "2048", "2048"])).toBe("2048, slingshot");
  const bots = Array.from({ length: 500 }, (_, i) => `bot-${i}`);
  expect(nearestNames("Bot317", bots)).toMatch(/^bot-317(, bot-\d+){4} and 495 more$/);
  expect(nearestNames("x".repeat(9999), ["y".repeat(9999)])).toHaveLength(65);
});
