import { type Command, Option } from "commander";
import { withConsole, withExamples } from "./console-client.ts";
import type { CommandOptions } from "./fleet/command-actions.ts";
import { durationMs } from "./fleet/duration.ts";

const actions = () => import("./fleet/command-actions.ts");

export function addCommand(program: Command): void {
  const command = program
    .command("command <game> [words...]")
    .usage("[options] <game> <device> <name> [args-json]")
    .description("send a command and wait for its result; exits 1 unless it is done")
    .addOption(new Option("--tag <tag>", "in place of <device>: every device with this tag").conflicts("all"))
    .option("--all", "in place of <device>: every device of the game")
    .option("--preset <label>", "in place of <name> and [args-json]: a saved command")
    .option("--ttl <time>", "how long it waits for an offline device (default: 5m)", durationMs)
    .option("--detach", "print the command's id and do not wait")
    .option("--json", "print JSON");
  withExamples(
    withConsole(command),
    "command 2048 bot-1 restart",
    `command 2048 bot-1 move '{"direction":"left"}'`,
    "command 2048 --tag hall-a restart --ttl 1h --detach",
  ).action(async (game: string, words: string[], options: CommandOptions) =>
    (await actions()).send(game, words, options),
  );

  const commands = program.command("commands").description("list and cancel sent commands, and keep presets");
  const add = (usage: string, description: string, example: string): Command =>
    withExamples(withConsole(commands.command(usage).description(description)), example);
  add("list <game> [device]", "list the last commands and their results", "commands list 2048 bot-1")
    .option("--json", "print JSON")
    .action(async (game: string, device: string | undefined, options: CommandOptions) =>
      (await actions()).list(game, device, options),
    );
  add("cancel <id>", "cancel a command that is still queued", "commands cancel 5f2c41d09a7b3e11").action(
    async (id: string, options: CommandOptions) => (await actions()).cancel(id, options),
  );
  add("presets <game>", "list the saved commands", "commands presets 2048")
    .option("--json", "print JSON")
    .action(async (game: string, options: CommandOptions) => (await actions()).presets(game, options));
  add(
    "save <game> <label> <name> [args-json]",
    "save a command as a preset",
    `commands save 2048 hitch stall '{"ms":200}'`,
  )
    .option("--ttl <time>", "how long it waits for an offline device (default: 5m)", durationMs)
    .action(async (game: string, label: string, name: string, args: string | undefined, options: CommandOptions) =>
      (await actions()).save({ game, label }, name, args, options),
    );
  add("delete <game> <label>", "delete a preset", "commands delete 2048 hitch").action(
    async (game: string, label: string, options: CommandOptions) => (await actions()).remove({ game, label }, options),
  );
}
