import { resolve } from "node:path";
import type { Command } from "commander";
import type { RunningConsole } from "../../broker/console.ts";
import { bundledGames } from "../../broker/package-files.ts";
import { withExamples } from "../help.ts";
import { followTraffic } from "./heap-slack.ts";
import { consoleOptions, type ServeFlags, withServeFlags } from "./serve-options.ts";
import { tuneYoungCollections } from "./young-objects.ts";

/** A stop that takes longer than this is stuck, as on a full disk. Nothing acknowledged is lost by leaving. */
const STOP_TIMEOUT_MS = 8000;

/** The lines that tell an operator how to get in. The first start of a shared console makes their token. */
async function signInLines({ tokens, addresses }: RunningConsole, flags: ServeFlags): Promise<string[][]> {
  if (flags.token) return [["Sign in", "with the token of --token"]];
  if (tokens.list().some(({ role }) => role === "operator"))
    return [["Sign in", "with your operator link; if it is lost, start with --token"]];
  const { token } = await tokens.create({ role: "operator", name: "operator" });
  return [
    ["Operator", `${addresses[0].http}/?token=${token}`],
    ["", "Keep this link: it is shown only once."],
  ];
}

/** Runs the console until a signal stops it. `alongside` starts other work, and resolves to what stops that. */
export async function serve(
  flags: ServeFlags,
  alongside?: (running: RunningConsole) => Promise<() => Promise<void>>,
): Promise<void> {
  const options = consoleOptions(flags);
  let recorded = 0;
  tuneYoungCollections();
  followTraffic(() => recorded);
  const signalled = new Promise<string>((stop) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, stop);
    if (flags.stopWithParent && !process.connected) stop("disconnect");
    else if (flags.stopWithParent) process.on("disconnect", () => stop("disconnect"));
  });
  const [{ startConsole }, { createLog }] = await Promise.all([
    import("../../broker/console.ts"),
    import("../../broker/log.ts"),
  ]);
  const log = createLog(flags.logLevel);
  const running = await startConsole({ ...options, log });
  running.onRecord(() => void recorded++);

  const [own, ...network] = running.addresses;
  const lines = [
    ["Dashboard", `${own.http}/`],
    [
      "Games",
      bundledGames()
        .map((game) => `${own.http}/play/${game}/`)
        .join("  "),
    ],
    ["MQTT", `${own.mqtt}  ${own.ws}`],
    ...network.map(({ http, mqtt }) => ["Network", `${http}/  ${mqtt}`]),
    ["Data", resolve(flags.data)],
    ...(options.shared ? await signInLines(running, flags) : []),
  ];
  console.log(
    `\nPlaytwin is running.\n\n${lines.map(([label = "", text]) => `  ${label.padEnd(11)}${text}\n`).join("")}`,
  );
  log.info({ ...own, auth: options.shared }, "started");
  const stopAlongside = await alongside?.(running);

  log.info({ signal: await signalled }, "stopping");
  setTimeout(() => {
    log.error("the stop did not finish in time");
    process.exit(1);
  }, STOP_TIMEOUT_MS);
  await stopAlongside?.();
  await running.stop();
  log.info("stopped");
  process.exit(0);
}

export function define(command: Command): void {
  withExamples(
    withServeFlags(command),
    "serve",
    "serve --host 0.0.0.0 --data /var/lib/playtwin",
    "serve --upstream mqtt://broker.local",
  ).action((flags: ServeFlags) => serve(flags));
}
