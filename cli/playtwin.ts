#!/usr/bin/env node
import { Command, type Option } from "commander";
import { version } from "../broker/package-files.ts";
import { addBackup } from "./backup.ts";
import { addBots } from "./bots.ts";
import { addCommand } from "./command.ts";
import { addCompare } from "./compare.ts";
import { addConfig } from "./config.ts";
import { addDemo } from "./demo.ts";
import { addDevices } from "./devices.ts";
import { addExport } from "./export.ts";
import { addImport } from "./import.ts";
import { addReplay } from "./replay.ts";
import { addRollout } from "./rollout.ts";
import { addServe } from "./serve.ts";
import { addSessions } from "./sessions.ts";
import { printable } from "./table.ts";
import { addToken } from "./token.ts";
import { addTrace } from "./trace.ts";
import { addVerify } from "./verify.ts";

/** A command each of whose flags can also come from a PLAYTWIN_* variable. */
class PlaytwinCommand extends Command {
  override createCommand(name?: string): Command {
    return new PlaytwinCommand(name);
  }

  override addOption(option: Option): this {
    const variable = `PLAYTWIN_${option.name().toUpperCase().replaceAll("-", "_")}`;
    // Commander takes any value of a switch's variable for "on", and an empty value for a value.
    const unset = option.required || option.optional ? /^$/ : /^(|0|false|no|off)$/i;
    const value = process.env[variable];
    return super.addOption(value !== undefined && unset.test(value) ? option : option.env(variable));
  }
}

const program = new PlaytwinCommand("playtwin")
  .description("A live twin, profiler, remote config and recorder for games, over MQTT.")
  .version(version)
  .enablePositionalOptions()
  .showHelpAfterError("Add --help to see the flags and an example.");

const commands = [
  addServe,
  addDemo,
  addBots,
  addDevices,
  addSessions,
  addConfig,
  addRollout,
  addCommand,
  addExport,
  addImport,
  addReplay,
  addCompare,
  addTrace,
  addVerify,
  addToken,
  addBackup,
];
for (const add of commands) add(program);

// A reader such as `head` may leave early.
process.stdout.on("error", () => process.exit());

try {
  await program.parseAsync();
} catch (error) {
  const message = error instanceof Error ? error.message : String(error);
  process.stderr.write(`playtwin: ${message.split("\n").map(printable).join("\n")}\n`, () =>
    process.exit(process.exitCode || 1),
  );
}
