import type { Command } from "commander";
import { type Api, createApi } from "../shared/api/client.ts";

export interface ConsoleOptions {
  server: string;
  token?: string;
}

/** Adds the flags of a command that talks to a running console. */
export const withConsole = (command: Command): Command =>
  command
    .option("--server <url>", "the console's address", "http://127.0.0.1:4800")
    .option("--token <token>", "a token, if the console asks for one");

/** Adds examples to a command's help. Each is a line of arguments to `playtwin`. */
export const withExamples = (command: Command, ...examples: string[]): Command =>
  command.addHelpText("after", `\nExamples:\n${examples.map((example) => `  playtwin ${example}`).join("\n")}`);

export function consoleApi({ server, token }: ConsoleOptions): Api {
  if (!/^https?:\/\//.test(server))
    throw new Error(`--server must be a URL such as http://127.0.0.1:4800, not "${server}".`);
  const send: typeof fetch = (url, init) =>
    fetch(url, init).catch((error: Error) => {
      if (init?.signal?.aborted) throw error;
      const cause = error.cause instanceof Error ? error.cause.message : error.message;
      throw new Error(`No console answers at ${server} (${cause}). Start one with "playtwin serve", or give --server.`);
    });
  return createApi({ server, token, fetch: send });
}
