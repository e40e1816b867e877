import type { Command } from "commander";
import { withConsole, withExamples } from "./console-client.ts";
import { durationMs } from "./fleet/duration.ts";
import type { RolloutOptions } from "./fleet/rollout-actions.ts";

const actions = () => import("./fleet/rollout-actions.ts");

const percentages = (text: string): number[] => text.split(",").map((percent) => Number(percent.replace("%", "")));

export function addRollout(program: Command): void {
  const rollout = program.command("rollout").description("change config in stages, with automatic rollback");
  const add = (usage: string, description: string, example: string): Command =>
    withExamples(withConsole(rollout.command(usage).description(description)), example).option("--json", "print JSON");
  const waitFlag = ["--wait", "follow it to its end, and exit 1 if it is rolled back"] as const;

  add(
    "start <game> <key=value...>",
    "set keys on a few devices first",
    "rollout start 2048 frameCap=30 --stages 10,50 --hold 2m --wait",
  )
    .option("--tag <tag>", "change this tag's layer, not the game's")
    .option("--stages <percentages>", "the share of devices in each stage (default: 10,50,100)", percentages)
    .option("--hold <time>", "how long each stage is watched (default: 5m)", durationMs)
    .option("--manual", 'start each next stage only on "playtwin rollout advance"')
    .option("--note <text>", "why, for the history")
    .option(...waitFlag)
    .action(async (game: string, pairs: string[], options: RolloutOptions) =>
      (await actions()).start(game, pairs, options),
    );
  add("status <game>", "show the running rollout and the last ones", "rollout status 2048")
    .option(...waitFlag)
    .action(async (game: string, options: RolloutOptions) => (await actions()).status(game, options));
  add("advance <game>", "start the next stage now, or finish after the last", "rollout advance 2048").action(
    async (game: string, options: RolloutOptions) => (await actions()).steer("advance", game, options),
  );
  add("abort <game>", "roll the running rollout back", "rollout abort 2048").action(
    async (game: string, options: RolloutOptions) => (await actions()).steer("abort", game, options),
  );
}
