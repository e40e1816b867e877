import { listDevices } from "../../shared/api/devices.ts";
import { covers, type Scope } from "../../shared/config/layers.ts";
import type { ConsoleApi } from "../console-client.ts";
import { printable } from "../table.ts";
import { nearestNames } from "./nearest-names.ts";

const known = (plural: string, typed: string, names: string[]): string =>
  names.length > 0 ? `Known ${plural}: ${nearestNames(typed, names)}.` : `No ${plural} are known yet.`;

async function describeUnknown(api: ConsoleApi, game: string, scope: Scope): Promise<string | undefined> {
  const { device, tag } = scope;
  const named = await api(listDevices, { query: { game, device } });
  if (named.some((one) => covers(scope, one.device, one.tags))) return undefined;
  const all = await api(listDevices, { query: {} });
  const ofGame = all.filter((one) => one.game === game);
  if (ofGame.length > 0 && device !== undefined) {
    const devices = ofGame.map((one) => one.device);
    return `No device "${device}" of ${game} has connected. ${known("devices", device, devices)}`;
  }
  if (ofGame.length > 0 && tag !== undefined) {
    const tags = ofGame.flatMap((one) => one.tags);
    return `No device of ${game} has the tag "${tag}". ${known("tags", tag, tags)}`;
  }
  const games = all.map((one) => one.game);
  return `No game "${game}" has connected. ${known("games", game, games)}`;
}

/** Only a warning, on standard error: config and commands may be meant for a device that is yet to connect. */
export async function warnIfUnknown(api: ConsoleApi, game: string, scope: Scope): Promise<void> {
  const warning = await describeUnknown(api, game, scope);
  if (warning) console.error(printable(warning));
}
