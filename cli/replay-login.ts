import { readFileSync } from "node:fs";
import type { Login } from "../broker/recordings/replay/target.ts";
import { getConsole } from "../shared/api/console.ts";
import { type ConsoleOptions, consoleApi } from "./console-client.ts";

const ASK_TIMEOUT_MS = 3000;

export interface LoginFlags extends ConsoleOptions, Login {
  to: string;
}

const hostOf = ({ hostname }: URL): string => hostname.toLowerCase().replace(/^localhost$/, "127.0.0.1");

/** Whether `to` is the broker of the console at `server`: its host, and a port and scheme that are the console's. */
async function isConsole({ to, server, token }: LoginFlags): Promise<boolean> {
  if (!URL.canParse(to) || !URL.canParse(server)) return false;
  const [target, home] = [new URL(to), new URL(server)];
  const isAt = ({ protocol, port }: URL): boolean => protocol === target.protocol && port === target.port;
  if (hostOf(target) !== hostOf(home)) return false;
  if (isAt(new URL(home.href.replace(/^http/, "ws")))) return true;
  return consoleApi({ server, token })(getConsole, { signal: AbortSignal.timeout(ASK_TIMEOUT_MS) }).then(
    ({ addresses }) => addresses.some(({ mqtt }) => isAt(new URL(mqtt))),
    () => false,
  );
}

/**
 * What to log in to the broker with. A token that was typed is meant for it. One from PLAYTWIN_TOKEN is there for
 * the console at `--server`, and so goes to no other broker.
 */
export async function loginOf(flags: LoginFlags, tokenIsTyped: boolean): Promise<Login> {
  const ca = flags.ca && readFileSync(flags.ca, "utf8");
  if (tokenIsTyped && flags.password) throw new Error("Give --token or --password (PLAYTWIN_PASSWORD), not both.");
  const usesToken = tokenIsTyped || (flags.token && !flags.password && (await isConsole(flags)));
  const password = usesToken ? flags.token : flags.password;
  // MQTT allows no password without a user name.
  return { username: flags.username ?? (password && "playtwin"), password, ca };
}
