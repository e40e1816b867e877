import { deviceText, type pageDevices, searchWords } from "../../shared/api/devices.ts";
import type { AnswerOf, QueryOf } from "../../shared/api/endpoint.ts";
import { devicePath, isId } from "../../shared/protocol/topics.ts";
import type { Core } from "../feature.ts";
import type { DevicePlace } from "../store/store.ts";
import type { DeviceState } from "./devices.ts";

const byName = new Intl.Collator("en", { numeric: true }).compare;

const placeOf = (cursor: string): DevicePlace => {
  const [lastSeen, path = ""] = cursor.split(":");
  return { lastSeen: Number(lastSeen), path };
};

/** Every device that matches, in order of name. */
export async function* devicesByName(
  { store, devices }: Core,
  { game, device }: { game?: string; device?: string },
): AsyncIterable<DeviceState[]> {
  if (![game, device].every((id) => id === undefined || isId(id))) return;
  if (device !== undefined) {
    const games = game === undefined ? devices.games() : [game];
    return yield await devices.read(games.map((one) => devicePath({ game: one, device })).sort(byName));
  }
  for await (const paths of store.deviceNames(game)) yield await devices.read(paths);
}

export async function pageOfDevices(
  { store, devices }: Core,
  query: QueryOf<typeof pageDevices>,
): Promise<{ states: DeviceState[]; next?: string }> {
  const { game, limit } = query;
  const words = searchWords(query.search ?? "");
  const connected = devices.list(game).filter((device) => devices.presence(device) !== "offline");
  const skipped = new Set(connected.map(({ path }) => path));
  const others: DevicePlace[] = [];
  for await (const places of store.findDevices({
    game,
    words,
    expected: limit + skipped.size + 1,
    after: query.after ? placeOf(query.after) : undefined,
  })) {
    others.push(...places.filter(({ path }) => !skipped.has(path)));
    if (others.length > limit) break;
  }
  const isFound = (device: DeviceState): boolean =>
    words.every((word) => deviceText({ ...device, ...device.status }).includes(word));
  const first = query.after ? [] : connected.filter(isFound);
  const last = others.length > limit ? others[limit - 1] : undefined;
  return {
    states: [...first, ...(await devices.read(others.slice(0, limit).map(({ path }) => path)))],
    next: last && `${last.lastSeen}:${last.path}`,
  };
}

export async function countsByGame({ store, devices }: Core): Promise<AnswerOf<typeof pageDevices>["games"]> {
  const counts = await store.deviceCounts();
  const live = new Map<string, number>();
  for (const { game } of devices.list().filter((device) => devices.isLive(device)))
    live.set(game, (live.get(game) ?? 0) + 1);
  return [...counts].map(([game, count]) => ({ game, devices: count, live: live.get(game) ?? 0 }));
}
