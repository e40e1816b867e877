import * as routes from "../../shared/api/config.ts";
import { assign, parsePath } from "../../shared/config/assignments.ts";
import { covers, layerName, scopeName, scopeOf } from "../../shared/config/layers.ts";
import { resolvedRows } from "../../shared/config/resolved-rows.ts";
import { diffValues, formatChange, formatPath, formatValue, valueAt, withValue } from "../../shared/config/values.ts";
import { type ConsoleOptions, consoleApi } from "../console-client.ts";
import { printJson, printTable, timeCell } from "../table.ts";
import { awaitAnswers, type ChangeOptions, say, sendChange } from "./layer-change.ts";

export type ConfigOptions = ConsoleOptions & ChangeOptions & { to?: number; limit?: number };

export async function get(game: string, options: ConfigOptions): Promise<void> {
  printJson(await routes.readLayer(consoleApi(options), game, options));
}

export const set = (game: string, pairs: string[], options: ConfigOptions): Promise<void> =>
  sendChange(consoleApi(options), game, options, (known) => assign(pairs, known));

export const unset = (game: string, keys: string[], options: ConfigOptions): Promise<void> =>
  sendChange(consoleApi(options), game, options, (known) =>
    keys.reduce((values, key) => {
      const path = parsePath(key, known);
      if (valueAt(known.values, path) !== undefined) return withValue(values, path, undefined);
      throw new Error(
        `The ${layerName(options)} in ${game} does not set ${key}. "playtwin config status ${game} --device D" shows which layer does.`,
      );
    }, known.values),
  );

export async function status(game: string, options: ConfigOptions): Promise<void> {
  const api = consoleApi(options);
  if (options.device !== undefined) {
    const resolved = await api(routes.getResolved, { params: { game, device: options.device } });
    if (options.json) return printJson(resolved);
    say([resolved.state, resolved.reason].filter(Boolean).join(": "));
    const cell = (value: unknown): string | undefined => (value === undefined ? undefined : formatValue(value));
    return printTable(
      resolvedRows(resolved),
      {
        KEY: (row) => formatPath(row.path),
        DESIRED: (row) => cell(row.desired),
        REPORTED: (row) => cell(row.reported),
        "SET BY": (row) => row.source,
      },
      "Nothing is set or reported.",
    );
  }
  const { devices } = await api(routes.listConfigStates, { query: { game } });
  const under = devices.filter(({ device, tags }) => covers(options, device, tags));
  if (options.json) return printJson(under);
  printTable(
    under,
    {
      DEVICE: (one) => one.device,
      STATE: (one) => one.state,
      BUILD: (one) => one.build,
      REV: (one) => one.rev,
      REASON: (one) => one.reason,
    },
    `No such device of ${game} has connected yet.`,
  );
  const adoptable = (await api(routes.getAdoption, { params: { game } })).devices;
  if (adoptable > 0) say(`Devices with config from elsewhere: ${adoptable}. "playtwin config adopt ${game}" keeps it.`);
}

export async function history(game: string, options: ConfigOptions): Promise<void> {
  const query = { ...scopeOf(options), limit: options.limit };
  const entries = await consoleApi(options)(routes.listHistory, { params: { game }, query });
  if (options.json) return printJson(entries);
  printTable(
    entries,
    {
      WHEN: (entry) => timeCell(entry.time),
      WHO: (entry) => entry.by,
      LAYER: scopeName,
      VERSION: (entry) => entry.version,
      ACTION: (entry) => entry.action,
      CHANGE: (entry) => diffValues(entry.before, entry.values).map(formatChange).join(", ").slice(0, 200) || undefined,
      NOTE: (entry) => entry.note,
    },
    `Nothing has been set yet. Try "playtwin config set ${game} key=value".`,
  );
}

export async function rollback(game: string, options: ConfigOptions): Promise<void> {
  const api = consoleApi(options);
  const body = { ...scopeOf(options), version: options.to, baseVersion: options.baseVersion, note: options.note };
  const entry = await api(routes.rollBackLayer, { params: { game }, body });
  const changes = diffValues(entry.before, entry.values).map((change) => `  ${formatChange(change)}`);
  if (options.json) printJson(entry);
  else say(`The ${layerName(entry)} in ${game}:`, ...changes, `Sent as version ${entry.version}.`);
  await awaitAnswers(api, game, options);
}

export async function adopt(game: string, options: ConfigOptions): Promise<void> {
  const api = consoleApi(options);
  const call = { params: { game } };
  const layers = options.dryRun ? (await api(routes.getAdoption, call)).layers : await api(routes.adoptConfig, call);
  if (options.json) return printJson(layers);
  printTable<routes.LayerWrite>(
    layers,
    {
      [options.dryRun ? "LAYER TO ADOPT" : "ADOPTED LAYER"]: scopeName,
      VALUES: ({ values }) => formatValue(values, 200),
    },
    `No device of ${game} runs config from elsewhere, so there is nothing to adopt.`,
  );
}
