import "../engine/page/no-eval.ts";
import { Stage } from "../engine/draw/stage.ts";
import { element } from "../engine/page/dom.ts";
import { runPage } from "../engine/page/run-page.ts";
import { savedGame } from "../engine/page/saved-game.ts";
import { Game2048 } from "./game.ts";
import { Page, progressSchema } from "./page.ts";

runPage("2048", async (deviceOptions) => {
  const stage = new Stage(element("stage"));
  const progress = savedGame(`2048/${deviceOptions.device}`, progressSchema, ({ position }) => position);
  const game = new Game2048(deviceOptions, progress.read());
  game.watcher = new Page(game, stage, progress);
  return game;
});
