import { Readable } from "node:stream";
import type { Command } from "commander";
import type { ReadHints, Selection } from "../shared/api/recordings.ts";
import { type ConsoleOptions, consoleApi, withConsole, withExamples } from "./console-client.ts";
import { count, showProgress } from "./progress.ts";
import { openFile, printFindings, withHints, withSelection } from "./recording-file.ts";

async function importFile(path: string, flags: ConsoleOptions & Selection & ReadHints): Promise<void> {
  const { server, token, ...query } = flags;
  const { importRecording } = await import("../shared/api/recordings.ts");
  const { getConsole } = await import("../shared/api/console.ts");
  const api = consoleApi({ server, token });
  const file = openFile(path);
  // A refusal in the middle of an upload would show only as a broken connection.
  const { role } = await api(getConsole);
  if (role !== "operator") throw new Error("A viewer's token only reads. Give an operator's with --token.");

  const body = Readable.toWeb(file.chunks, { strategy: { highWaterMark: 4 } }) as ReadableStream<Uint8Array>;
  const stopProgress = showProgress(async () => ({ fraction: file.fraction(), text: path }));
  const { format, messages, added, sessions, findings } = await api(importRecording, { query, body }).finally(
    stopProgress,
  );
  const known = messages > added ? `; ${count(messages - added)} were in the recording already` : "";
  console.log(`Imported ${count(added)} of ${count(messages)} messages (${format})${known}.`);
  await printFindings(findings);
  for (const { game, device, session } of sessions) console.log(`${server}/sessions/${game}/${device}/${session}`);
}

export function addImport(program: Command): void {
  const command = program
    .command("import")
    .description("add a file's messages to the recording, publishing nothing")
    .argument("<file>", "an export of Playtwin or MQTTX, or the output of mosquitto_sub or mqtt_recorder");
  withExamples(
    withConsole(withHints(withSelection(command))),
    "import hitch.mcap",
    "import mqttx.json --time-zone Europe/Berlin",
  ).action(importFile);
}
