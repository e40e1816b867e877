import type { Command } from "commander";

/** Adds examples to a command's help. Each is a line of arguments to `playtwin`. */
export const withExamples = (command: Command, ...examples: string[]): Command =>
  command.addHelpText("after", `\nExamples:\n${examples.map((example) => `  playtwin ${example}`).join("\n")}`);
