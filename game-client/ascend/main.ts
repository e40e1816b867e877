import "../engine/page/no-eval.ts";
import { runPage } from "../engine/page/run-page.ts";
import { loadPhysics } from "./climb.ts";
import { Ascend } from "./game.ts";
import { Page } from "./page.ts";

runPage("ascend", async (deviceOptions) => {
  await loadPhysics();
  const game = new Ascend(deviceOptions);
  game.loop.add(new Page(game));
  return game;
});
