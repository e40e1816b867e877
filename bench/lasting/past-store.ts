// Usage: past-store.ts FOLDER DEVICES. Over MQTT a million visits take a quarter of an hour. So the store's own code
// records one crowd, and the others are copies of its rows under other names, ids and times.
import { serialize } from "node:v8";
import type { SavedDevice } from "../../broker/fleet/device-state.ts";
import { keptBytes } from "../../broker/mqtt/state/kept-message.ts";
import { BlockWriter } from "../../broker/store/block.ts";
import type { Shelved } from "../../broker/store/store.ts";
import { checksumOf } from "../../broker/store/worker/damage/checks.ts";
import { nameKey } from "../../broker/store/worker/lists/device-names.ts";
import { indexWords } from "../../broker/store/worker/lists/word-index.ts";
import { hashBytes, recordsIn, topicHash } from "../../broker/store/worker/recording/chunks.ts";
import { compact } from "../../broker/store/worker/recording/compaction.ts";
import { compress } from "../../broker/store/worker/recording/compression.ts";
import { recover } from "../../broker/store/worker/recover.ts";
import { keyBytes } from "../../broker/store/worker/sqlite/database.ts";
import { writeTable } from "../../broker/store/worker/sqlite/tables.ts";
import { defaultLimits } from "../../shared/protocol/limits.ts";
import type { Message } from "../../shared/protocol/message.ts";
import { devicePath } from "../../shared/protocol/topics.ts";
import { type Stamped, telemetry } from "../../tests/support/store.ts";
import { GAME, MANIFEST } from "../everywhere/fill.ts";

const CROWD = 2000;
const VISIT_MS = 10_000;
/** The last crowds still have their retained messages. */
const SHELVED_CROWDS = 10;
const PLATFORMS = ["Chrome 156, Windows", "Safari 27, iOS", "Firefox 160, Linux"];

const [dataDir = "", crowds] = [process.argv[2], Math.ceil(Number(process.argv[3]) / CROWD)];
const startTime = Date.now() - crowds * CROWD * VISIT_MS;
const nameOf = (crowd: number): string => `v${String(crowd).padStart(4, "0")}`;

/** Of the first crowd. A visitor greets and leaves. */
const visits = Array.from({ length: CROWD }, (_, n) => {
  const key = { game: GAME, device: `${nameOf(0)}-${n}`, session: `20260102-151203-${(n * 7919).toString(36)}` };
  const status = { conn: "c", build: `1.${n % 2}`, platform: PLATFORMS[n % 3], tags: [`hall-${n % 3}`] };
  const time = startTime + n * VISIT_MS;
  const messages = [
    telemetry(key, "status", { t: 0, online: true, ...status }, time),
    telemetry(key, "manifest", { t: 0, ...MANIFEST }, time),
    telemetry(key, "status", { t: n, online: false, conn: "c" }, time + n),
  ];
  return { key, status: { ...status, online: false }, time, messages };
});
const messages = visits.flatMap((visit) => visit.messages);

const parts = await recover({ dataDir, limits: defaultLimits, commitDelayMs: 0 });
const { db, journal } = parts;
const writer = new BlockWriter();

const renamed = (text: string, crowd: number): string => text.replace(nameOf(0), nameOf(crowd));
const shiftOf = (crowd: number): number => crowd * CROWD * VISIT_MS;
const moved = (message: Message, crowd: number): Message => ({
  ...message,
  topic: renamed(message.topic, crowd),
  time: message.time + shiftOf(crowd),
});

function deviceOf({ key, status, time }: (typeof visits)[number], crowd: number): [path: string, value: Buffer] {
  const { game, session } = key;
  const lastSeen = time + shiftOf(crowd);
  const clock: SavedDevice["clock"] = { session, lastSeen, sendsStatus: true, origins: [[session, lastSeen]] };
  const saved: SavedDevice = { game, device: renamed(key.device, crowd), status, manifest: MANIFEST, clock };
  return [devicePath(saved), serialize(saved)];
}

function insert(table: string, rows: (string | number | Uint8Array)[][]): void {
  const marks = `(${rows[0]?.map(() => "?")})`;
  db.run(`INSERT INTO ${table} VALUES ${rows.map(() => marks)}`, ...rows.flat());
}

db.pragma("cache_size = -262144");
db.transaction(() => {
  for (const [i, { message, reading }] of messages.entries()) writer.add(message, i + 1, reading?.placed);
  journal.write(writer.finish());
  for (const visit of visits) writeTable(db, ["devices", ...deviceOf(visit, 0)]);
});
journal.seal();
for (const generation of journal.sealed) db.transaction(() => [...compact(parts, generation), ...journal.sweep()]);

const chunks = db.all<{ id: number; data: ArrayBuffer }>("SELECT * FROM chunkData ORDER BY id");
const chunkIds = chunks.map(({ data }) => recordsIn(data).map(({ id }) => id));
const sessions = db.all<{ session: string; state: string }>("SELECT session, state FROM sessions ORDER BY session");
db.exec("CREATE TEMP TABLE names (id INTEGER PRIMARY KEY, topic BLOB, hash BLOB)");
for (const table of ["chunks", "reach", "sessionList", "deviceList"])
  db.exec(`CREATE TEMP TABLE first_${table} AS SELECT * FROM ${table}`);

function copyCrowd(crowd: number): void {
  const [ms, ids, firstChunk, generation] = [shiftOf(crowd), crowd * messages.length, crowd * chunks.length, crowd + 1];
  const name = (column: string): string => `replace(${column}, '${nameOf(0)}', '${nameOf(crowd)}')`;
  const copies = chunkIds.map((own, i) => {
    let topic = "";
    for (const id of own) {
      const { message, reading } = messages[id - 1] as Stamped;
      topic = renamed(message.topic, crowd);
      writer.add(moved(message, crowd), id + ids, reading?.placed);
    }
    return { id: i + 1, topic, data: compress(writer.finishInPlace(), "none") };
  });
  insert(
    "chunkData",
    copies.map(({ id, data }) => [firstChunk + id, data]),
  );
  insert(
    "names",
    copies.map(({ id, topic }) => [id, keyBytes(topic), hashBytes([topicHash(topic)])]),
  );
  insert(
    "entries",
    visits
      .map((visit) => deviceOf(visit, crowd))
      .map(([path, value]) => ["devices", keyBytes(path), value, checksumOf("devices", path, value)]),
  );
  insert(
    "deviceNames",
    visits.map(({ key }) => [nameKey(renamed(devicePath(key), crowd))]),
  );
  insert(
    "sessions",
    sessions.map(({ session, state }) => {
      const [path, json] = [renamed(session, crowd), state.replace(/(?<="startedAt":)\d+/, (at) => `${+at + ms}`)];
      return [path, generation, json, checksumOf(`${path} ${generation}`, json)];
    }),
  );
  db.exec(`
    INSERT INTO chunks SELECT id + ${firstChunk}, 2 * ${generation}, tier, storedAt, messages, bytes, fromTime + ${ms},
      toTime + ${ms}, firstId + ${ids}, lastId + ${ids}, ${name("session")}, kind, fromT, toT, baseT, fromSeq, toSeq, topic, hash
      FROM first_chunks JOIN names USING (id);
    INSERT INTO topics SELECT topic, ${generation}, messages, bytes, fromTime + ${ms}, toTime + ${ms}
      FROM first_chunks JOIN names USING (id);
    INSERT INTO segments SELECT 2 * ${generation}, fromTime + ${ms}, toTime + ${ms}, firstId + ${ids}, lastId + ${ids}
      FROM segments WHERE id = 2;
    INSERT INTO reach SELECT ${name("session")}, kind, ms FROM first_reach;
    INSERT INTO sessionList SELECT ${name("path")}, rank - ${ms}, endedAt + ${ms}, durationMs, errors, p95Ms, pinned, build,
      tags, ${name("text")}, NULL, ${name("owner")}, fate, onlineAt + ${ms} FROM first_sessionList;
    INSERT INTO endingCounts SELECT substr(path, 1, instr(path, '/') - 1), floor((${ms} - rank) / 864e5) * 864e5, build, fate,
      count(*), max(${ms} - rank) FROM first_sessionList WHERE true GROUP BY 1, 2, 3, 4
      ON CONFLICT DO UPDATE SET count = count + excluded.count, last = excluded.last;
    INSERT INTO deviceList SELECT ${name("path")}, rank - ${ms}, cohort, online, ${name("text")}, NULL FROM first_deviceList;
    UPDATE progress SET generation = ${generation}, lastId = ${ids + messages.length};
    DELETE FROM names`);
  for (const visit of crowd >= crowds - SHELVED_CROWDS ? visits : []) {
    for (const one of visit.messages.slice(1)) {
      const message = { ...moved(one.message, crowd), retain: true };
      const shelved: Shelved = { message, awayAt: message.time, bytes: keptBytes(message) };
      writeTable(db, ["shelf-up", message.topic, serialize(shelved)]);
    }
  }
  Array.from(indexWords(db, CROWD));
}

// A file that is thrown away unless it is finished needs no log.
db.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
for (let crowd = 1; crowd < crowds; crowd++) copyCrowd(crowd);
db.exec(`UPDATE cohorts SET devices = devices * ${crowds};
  UPDATE tiers SET messages = messages * ${crowds}, bytes = bytes * ${crowds};
  COMMIT`);
