import { extname } from "node:path";
import type { Command } from "commander";
import type { Range } from "../shared/protocol/message.ts";
import { type ConsoleOptions, consoleApi, withConsole, withExamples } from "./console-client.ts";
import { saveAnswer } from "./save-answer.ts";

export function addTrace(program: Command): void {
  const command = program
    .command("trace")
    .description("export a session's frames for Perfetto and speedscope, or as CSV")
    .argument("<game>")
    .argument("<device>")
    .argument("<session>")
    .argument("<file>", "ending in .json for Trace Event JSON, or .csv for a row a frame")
    .option("--from <ms>", "the start of the range, in session milliseconds")
    .option("--to <ms>", "its end, which is not included");
  withExamples(
    withConsole(command),
    "trace slingshot desk k3x9 hitch.json --from 61000 --to 64000",
    "trace slingshot desk k3x9 frames.csv",
  ).action(async (game: string, device: string, session: string, file: string, options: ConsoleOptions & Range) => {
    const { exportFrames, exportTrace } = await import("../shared/api/profiles.ts");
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
