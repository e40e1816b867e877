import { fork } from "node:child_process";
import { once } from "node:events";
import { type Command, Option } from "commander";
import { version } from "../../broker/package-files.ts";
import type { Game2048 } from "../../game-client/2048/game.ts";
import { type BundledGame, bundledGames } from "../../game-client/bundled-games.ts";
import type { ConnectedGame, DeviceOptions } from "../../game-client/engine/connection.ts";
import { startDisplay } from "../../game-client/engine/display.ts";
import { getConsole } from "../../shared/api/console.ts";
import { ID_RULE, isId } from "../../shared/protocol/topics.ts";
import { type ConsoleOptions, consoleApi, withConsole } from "../console-client.ts";
import { isConsolesBroker } from "../consoles-broker.ts";
import { withExamples } from "../help.ts";
import { quantity } from "../terminal/flag-values.ts";
import { printable } from "../terminal/table.ts";
import { addCoach, betaOf } from "./faults.ts";

interface BotFlags extends ConsoleOptions {
  game: BundledGame;
  count: number;
  url?: string;
  tags?: string;
  build: string;
  prefix: string;
  duration?: number;
  faults?: boolean;
}

const MAX_BOTS = 5000;
/** The longest that a timer can wait. */
const MAX_DURATION_S = 2_147_483;
const DEMO_BOTS: Record<BundledGame, number> = { 2048: 4, slingshot: 2, ascend: 1 };

const botCount = quantity(`a whole number, 1 to ${MAX_BOTS}`, {
  fits: (n) => Number.isInteger(n) && n >= 1 && n <= MAX_BOTS,
});
const seconds = quantity(`seconds, above 0 and at most ${MAX_DURATION_S}`, {
  fits: (s) => s > 0 && s <= MAX_DURATION_S,
});

export function define(command: Command): void {
  command
    .addOption(new Option("--game <game>", "what they play").choices(Object.keys(bundledGames)).default("2048"))
    .option("--count <n>", "how many", botCount, 1)
    .option("--url <url>", "any MQTT broker (mqtt://, mqtts://, ws:// or wss://), in place of the console's")
    .option("--tags <list>", "their tags, separated by commas")
    .option("--build <build>", "the build that they report", version)
    .option("--prefix <text>", "their device ids are this and a number from 1", "bot-")
    .option("--faults", "the last two bots of 2048 run code with planted bugs, and the last of them a beta build")
    .option("--duration <seconds>", "stop after this long; by default they play until Ctrl+C", seconds);
  withExamples(
    withConsole(command),
    "bots --game 2048 --count 20",
    "bots --game slingshot --count 4 --tags hall-a --prefix kiosk- --duration 60",
    "bots --url mqtt://127.0.0.1:1883",
  ).action(runBots);
}

async function brokerUrl(flags: BotFlags): Promise<string> {
  if (flags.url === undefined) {
    // A bot retries for ever, so a wrong address or token must be found here. A device's token may not read the API.
    await consoleApi(flags)(getConsole).catch((error: Error & { status?: number }) => {
      if (error.status !== 403) throw error;
    });
    return `${flags.server.replace(/^http/, "ws").replace(/\/+$/, "")}/mqtt`;
  }
  if (/^(mqtt|ws)s?:\/\//.test(flags.url)) return flags.url;
  throw new Error(`--url must be a broker's URL such as mqtt://127.0.0.1:1883, not "${flags.url}".`);
}

/** A token from the environment goes to another broker only if that broker is named there too. */
async function tokenOf(flags: BotFlags, command: Command): Promise<string | undefined> {
  const { url, token } = flags;
  const inDoubt = command.getOptionValueSource("token") === "env" && command.getOptionValueSource("url") === "cli";
  return url && inDoubt && !(await isConsolesBroker(url, flags)) ? undefined : token;
}

async function runBots(flags: BotFlags, command: Command): Promise<void> {
  const { game, count, prefix, build, duration, faults } = flags;
  if (faults && game !== "2048") throw new Error("--faults is only for --game 2048.");
  if (!isId(`${prefix}${count}`))
    throw new Error(`--prefix makes the device id "${prefix}${count}", which ${ID_RULE}.`);
  const told = new Promise((resolve) => {
    for (const event of ["SIGINT", "SIGTERM", "disconnect"]) process.once(event, resolve);
    if (process.connected === false) resolve("the parent has left already");
  });
  const url = await brokerUrl(flags);
  const token = await tokenOf(flags, command);
  const tags = flags.tags?.match(/[^,\s]+/g) ?? [];
  const { startBot } = await bundledGames[game].bot();
  const said = new Set<string>();
  let reached = false;
  const onProblem = (message: string): void => {
    if (!said.has(message)) console.error(printable(message));
    said.add(message);
  };
  const onConnection: DeviceOptions["onConnection"] = ({ state, reason }) => {
    reached ||= state === "online";
    if (state === "offline") onProblem(`A bot is offline, and keeps trying: ${reason}`);
  };
  const deviceOptions = { url, token, tags, build, onProblem, onConnection };
  const bots: ConnectedGame[] = [];
  for (let n = 1; n <= count; n++) {
    const isBeta = Boolean(faults) && n === count;
    const bot = await startBot({ ...deviceOptions, device: `${prefix}${n}`, build: isBeta ? betaOf(build) : build });
    if (faults && n >= count - 1) await addCoach(bot as Game2048, isBeta);
    bots.push(bot);
  }
  const stopDisplay = startDisplay(() => {
    for (const { loop } of bots) loop.tick(performance.now());
  });
  console.log(
    `${count === 1 ? "1 bot plays" : `${count} bots play`} ${game}. Ctrl+C stops ${count === 1 ? "it" : "them"}.`,
  );

  const timeUp = duration ? [once(AbortSignal.timeout(duration * 1000), "abort")] : [];
  await Promise.race([told, ...timeUp]);
  stopDisplay();
  await Promise.all(bots.map(({ twin }) => twin.close()));
  if (process.connected) process.disconnect();
  if (duration && !reached) throw new Error("No bot reached the broker. Check its address and the token.");
}

/**
 * Starts a few bots for each game, for `playtwin demo`. Resolves to the function that stops them. They run in
 * processes of their own, so that their frames and stalls never hold up the broker, and end when this one does.
 */
export async function startDemoBots({ url, token }: { url: string; token?: string }): Promise<() => Promise<void>> {
  const children = Object.entries(DEMO_BOTS).map(([game, count]) =>
    fork(process.argv[1] ?? "", ["bots", "--game", game, "--count", `${count}`, "--tags", "demo"], {
      env: { ...process.env, PLAYTWIN_URL: url, PLAYTWIN_TOKEN: token, PLAYTWIN_FAULTS: game === "2048" ? "1" : "0" },
      execArgv: [],
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    }),
  );
  const ended = Promise.all(children.map((child) => once(child, "exit")));
  return async () => {
    for (const child of children) if (child.connected) child.disconnect();
    await ended;
  };
}
