import { hash } from "node:crypto";
import { deviceText } from "../../../../shared/api/devices.ts";
import type { Cohort, DevicePlace, DeviceQuery, ListedDevice } from "../../store.ts";
import type { Database } from "../sqlite/database.ts";
import { listName } from "./device-names.ts";
import { searchList, searchText } from "./search-list.ts";
import { unlist } from "./word-index.ts";

const PAGE_COHORTS = 500;

function cohortOf({ game, status, manifest }: ListedDevice): number {
  const traits = JSON.stringify([game, status?.build, status?.tags ?? [], manifest?.config, manifest?.commands]);
  return Number.parseInt(hash("sha1", traits).slice(0, 13), 16);
}

export function listDevice(db: Database, path: string, device?: ListedDevice): void {
  const before = db.get<{ cohort: number }>("SELECT cohort FROM deviceList WHERE path = ?", path)?.cohort;
  const cohort = device ? cohortOf(device) : null;
  if (device) {
    const text = searchText(deviceText({ ...device, ...device.status }));
    const online = Number(device.status?.online === true);
    const words = before === undefined ? null : unlist(db, "deviceList", path, text);
    db.run(
      "INSERT INTO deviceList VALUES (?, ?, ?, ?, ?, ?)",
      path,
      -device.clock.lastSeen,
      cohort,
      online,
      text,
      words,
    );
  } else {
    unlist(db, "deviceList", path);
  }
  if (before === undefined || !device) listName(db, path, device !== undefined);
  if (before === cohort) return;
  if (device)
    db.run("INSERT INTO cohorts VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET devices = devices + 1", cohort, device.game);
  if (before === undefined) return;
  db.run("DELETE FROM cohorts WHERE id = ? AND devices <= 1", before);
  db.run("UPDATE cohorts SET devices = devices - 1 WHERE id = ?", before);
}

export async function* findDevices(
  db: Database,
  { game, words = [], saidOnline, after, expected = Infinity }: DeviceQuery,
): AsyncGenerator<DevicePlace[]> {
  const found = searchList(db, {
    list: "deviceList",
    prefix: game === undefined ? "" : `${game}/`,
    tests: [
      ...words.map((word): [string, string] => ["instr(text, ?)", searchText(word)]),
      ...(saidOnline ? [["online"] as [string]] : []),
    ],
    needles: words.map(searchText),
    narrowings: saidOnline ? [["Online", ["online = 1"]]] : [],
    column: "rank",
    after: after && [0, -after.lastSeen, after.path],
    expected,
  });
  for await (const places of found) yield places.map(([, rank, path]) => ({ path, lastSeen: -rank }));
}

export async function* readCohorts(db: Database, game?: string): AsyncGenerator<Cohort[], Cohort[]> {
  for (let after = -1; ; ) {
    const page = db.all<Cohort & { id: number }>(
      `SELECT id, game, devices AS count, (SELECT path FROM deviceList WHERE cohort = id LIMIT 1) AS sample FROM cohorts
       WHERE id > ?1 AND (?2 IS NULL OR game = ?2) ORDER BY id LIMIT ${PAGE_COHORTS}`,
      ...[after, game ?? null],
    );
    const last = page[PAGE_COHORTS - 1];
    if (!last) return page;
    after = last.id;
    yield page;
  }
}

/** The device that was seen longest ago, or next after another. */
export function longestAway(db: Database, after?: DevicePlace): DevicePlace | undefined {
  return db.get(
    "SELECT path, -rank AS lastSeen FROM deviceList WHERE (rank, path) < (?, ?) ORDER BY rank DESC, path DESC LIMIT 1",
    ...[after ? -after.lastSeen : Infinity, after?.path ?? ""],
  );
}

export function countDevices(db: Database): Map<string, number> {
  const rows = db.all<{ game: string; count: number }>("SELECT game, sum(devices) AS count FROM cohorts GROUP BY game");
  return new Map(rows.map(({ game, count }) => [game, count]));
}
