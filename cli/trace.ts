import { extname } from "node:path";
import type { Command } from "commander";
import { exportFrames, exportTrace } from "../shared/api/profiles.ts";
import type { Range } from "../shared/protocol/message.ts";
import { type ConsoleOptions, consoleApi, withConsole } from "./console-client.ts";
import { amount } from "./flag-values.ts";
import { withExamples } from "./help.ts";
import { saveAnswer } from "./save-answer.ts";

export function define(command: Command): void {
  command
    .argument("<game>")
    .argument("<device>")
    .argument("<session>")
    .argument("<file>", "ending in .json for Trace Event JSON, or .csv for a row a frame")
    .option("--from <ms>", "the start of the range, in session milliseconds", amount)
    .option("--to <ms>", "its end, which is not included", amount);
  withExamples(
    withConsole(command),
    "trace slingshot desk k3x9 hitch.json --from 61000 --to 64000",
    "trace slingshot desk k3x9 frames.csv",
  ).action(async (game: string, device: string, session: string, file: string, options: ConsoleOptions & Range) => {
    const endpoint = { ".json": exportTrace, ".csv": exportFrames }[extname(file).toLowerCase()];
    if (!endpoint) throw new Error(`"${file}" names no format. End it in .json for a trace or .csv for frames.`);
    const call = { params: { game, device, session }, query: { from: options.from, to: options.to } };
    const bytes = await saveAnswer(await consoleApi(options)(endpoint, call), file);
    console.log(`Wrote ${file} (${bytes.toLocaleString("en")} bytes).`);
    if (/(\.chrome|-recording)\.json$/.test(file)) {
      console.error("speedscope takes a file with this ending for another format. Rename it to open it there.");
    }
  });
}
