import "../engine/page/no-eval.ts";
import { Stage } from "../engine/draw/stage.ts";
import { element } from "../engine/page/dom.ts";
import { runPage } from "../engine/page/run-page.ts";
import { savedGame } from "../engine/page/saved-game.ts";
import { Slingshot } from "./game.ts";
import { Page } from "./page.ts";
import { saveSchema } from "./rules/schemas.ts";
import { loadPhysics } from "./rules/world.ts";
import { planInWorker } from "./worker-planner.ts";

runPage("slingshot", async (deviceOptions) => {
  const stage = new Stage(element("stage"));
  const planner = planInWorker((ms) => game.twin.profiler.thread("AI worker").add([{ name: "Search shots", ms }]));
  await loadPhysics();
  const save = savedGame(`slingshot/${deviceOptions.device}`, saveSchema, ({ run }) => ({
    ...run,
    tuning: undefined,
    version: undefined,
  }));
  const game: Slingshot = new Slingshot(deviceOptions, planner, save.read());
  game.match.watcher = new Page(game, stage, save);
  return game;
});
