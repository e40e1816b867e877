import { expect, test } from "vitest";
import { GameChannel } from "./game-channel.ts";

test("a game's clock that throws or gives NaN at first counts from its first good reading", async () => {
  const problems = [];
  let game;
  const channel = new GameChannel(
    () => game.timeMs,
    (message) => problems.push(message),
  );
  const times = [Number.NaN, 5000, 5016].map((timeMs) => {
    game = { timeMs };
    return channel.now();
  });
  expect(times).toEqual([0, 0, 16]);
  await expect.poll(() => problems).toEqual([expect.stringContaining('The clock given as "now" failed')]);
});
