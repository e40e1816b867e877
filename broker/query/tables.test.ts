import { cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import pino from "pino";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { pointerTo } from "../../shared/explore/fields.ts";
import { sqlText } from "../../shared/explore/sql-text.ts";
import { defaultLimits } from "../../shared/protocol/limits.ts";
import { releaseFile } from "../../tests/support/release.ts";
import { TestStore, telemetry } from "../../tests/support/store.ts";
import { until } from "../../tests/support/until.ts";
import { SourceMaps } from "../source-maps/source-maps.ts";
import { tablesBytes, tablesFile } from "../store/changes.ts";
import { followedKinds } from "./protocol.ts";
import { NUMBER_COLUMNS } from "./rows/numbers.ts";
import { MAX_SAMPLED_BODIES } from "./rows/positions.ts";
import { Tables } from "./tables.ts";

const DAY_MS = 86_400_000;
const START = Date.UTC(2026, 0, 1);

/** A store and its tables, without a console around them. */
class Rig extends TestStore {
  tables;

  async open(limits = {}) {
    await this.tables?.close();
    await super.open(limits);
    const { store, problems } = this;
    const core = { store, problems, limits: { ...defaultLimits, ...limits }, log: pino({ enabled: false }) };
    this.tables = new Tables({ ...core, sourceMaps: await SourceMaps.load(core) }, this.dataDir);
    return this;
  }

  send(session, kind, payload) {
    return this.add(telemetry({ game: "kart", device: session, session }, kind, payload, START + (payload.t ?? 0)));
  }

  async rows(sql) {
    return (await this.tables.query(sql)).rows;
  }

  /** Every row of every table. */
  async everything() {
    const found = {};
    for (const [table] of await this.rows("SHOW TABLES"))
      found[table] = await this.rows(`SELECT * EXCLUDE sid FROM ${table} ORDER BY ALL`);
    return found;
  }

  /** What was kept up step by step must be what one reading of the recording gives. */
  async expectSameAsRebuilt() {
    const followed = await this.everything();
    rmSync(tablesFile(this.dataDir));
    expect(await this.everything()).toEqual(followed);
  }

  async close() {
    await this.tables.close();
    await super.close();
  }
}

const frames = (t, count) => ({ t, frames: Array.from({ length: count }, (_, i) => ({ t: t + i * 100, ms: 100 })) });
const step = (t, x) => ({
  t,
  bodies: [
    { id: 1, label: "Kart", position: { x, y: 2 } },
    { id: 2, label: "Driver", parent: 1, position: { x: 0, y: 1 } },
    { id: 3, position: { x: 9, y: 9 } },
    { id: 4, label: "Spare", visible: false, position: { x: 9, y: 9 } },
  ],
});

describe("one store, through its life", () => {
  const rig = new Rig();
  afterAll(() => rig.close());

  beforeAll(() => rig.open());

  test("a time has its milliseconds, and any finer digits that are not zero", async () => {
    const times = ["1969-12-31T23:59:59.9995", "1970-01-01T00:00:00.000", "9999-12-31T23:59:59.999999"];
    times.push("2026-03-04T05:06:07.080001", "2026-03-04T05:06:07.00012", "10000-01-01T00:00:00.100");
    const casts = times.map((time) => `'${time}'::TIMESTAMP`);
    expect(await rig.rows(`SELECT ${casts}`)).toEqual([times.map((time) => `${time}Z`)]);
  });

  test("each kind becomes rows, and a build that comes late holds for those before it", async () => {
    rig.send("a", "event", { t: 1500, seq: 0, name: "died", data: { position: [1, 2], by: "lava" } });
    expect(await rig.rows("SELECT build, time, t, name, level, data, x, y, z FROM events")).toEqual([
      [null, "2026-01-01T00:00:01.500Z", 1500, "died", "info", { position: [1, 2], by: "lava" }, 1, 2, null],
    ]);
    rig.send("a", "status", { t: 1600, online: true, build: "1.4", tags: ["hall"] });
    rig.send("a", "watch", { t: 2000, values: { score: 1, cave: "ice" }, later: [{ ms: 50, values: { score: 2 } }] });
    for (const [t, rev] of ["r1", "r1", "r2"].entries()) rig.send("a", "reported", { t, rev, values: { rev } });
    rig.send("a", "profile", frames(0, 15));
    for (const t of [0, 400, 1100, 1500]) rig.send("a", "physics", step(t, t / 100));
    expect(await rig.rows("SELECT build, tags FROM events")).toEqual([["1.4", ["hall"]]]);
    expect(await rig.rows("SELECT t, key, value, number FROM watch_values ORDER BY t, key")).toEqual([
      [2000, "cave", "ice", null],
      [2000, "score", 1, 1],
      [2050, "score", 2, 2],
    ]);
    expect(await rig.rows("SELECT t, rev, status, config FROM config_changes ORDER BY t")).toEqual([
      [0, "r1", "applied", { rev: "r1" }],
      [2, "r2", "applied", { rev: "r2" }],
    ]);
    expect(await rig.rows("SELECT t, frames, fps FROM frames ORDER BY t")).toEqual([
      [0, 10, 10],
      [1000, 5, 10],
    ]);
    expect(await rig.rows("SELECT t, label, x, y FROM positions ORDER BY t, body")).toEqual([
      [0, "Kart", 0, 2],
      [0, "Driver", 0, 3],
      [1100, "Kart", 11, 2],
      [1100, "Driver", 11, 3],
    ]);
  });

  test("a second that goes on, or that a late message belongs to, still has one row", async () => {
    rig.send("a", "profile", frames(1500, 5));
    rig.send("a", "physics", step(1000, 7));
    expect(await rig.rows("SELECT frames FROM frames WHERE t = 1000")).toEqual([[10]]);
    expect(await rig.rows("SELECT t, x FROM positions WHERE label = 'Kart' AND t > 0")).toEqual([[1000, 7]]);
  });

  test("a repeated seq counts once, before and after compaction, and imports count", async () => {
    const again = { t: 1500, seq: 0, name: "died" };
    rig.send("a", "event", again);
    rig.send("a", "event", { t: 3000, seq: 1, name: "won" });
    const importing = rig.store.beginImport();
    await importing.add([telemetry({ game: "kart", device: "b", session: "b" }, "event", again, START)]);
    await importing.end();
    rig.send("a", "event", again);
    await rig.compact();
    expect(await rig.rows("SELECT session, name FROM events ORDER BY id")).toEqual([
      ["a", "died"],
      ["a", "won"],
      ["b", "died"],
    ]);
  });

  test("text that DuckDB would refuse or cut does not stop the tables", async () => {
    rig.send("odd", "event", { t: 0, name: "a\0b\ud83d", data: { cut: "x\ud83d", "\\ud83d": "\0", x: 1e300, y: "2" } });
    expect(await rig.rows("SELECT name, data->>'cut', json_keys(data), x FROM events WHERE session = 'odd'")).toEqual([
      ["a\0b\ufffd", "x\ufffd", ["cut", "\\ud83d", "x", "y"], null],
    ]);
  });

  test("events_with gives the number that the JSON has at a pointer, however the data is shaped", async () => {
    const many = Object.fromEntries(Array.from({ length: NUMBER_COLUMNS + 1 }, (_, i) => [`k${i}`, i]));
    const shapes = [
      ...[
        { hp: 1.5, at: { x: -2, y: [3, "4", 5e300] } },
        { at: 7, hp: "12" },
        { hp: true, "": 2, "~,": 3, "a/b": 4 },
      ],
      ...[
        many,
        { hp: 6, "é\0": 8 },
        { ["long".repeat(200)]: 1, hp: 9 },
        { "*": 1, 0: 2 },
        [10, [11]],
        12,
        "13",
        {},
        null,
      ],
    ];
    for (const [t, data] of shapes.entries()) rig.send("odd", "event", { t, name: "shape", data });
    const paths = [["hp"], ["at"], ["at", "x"], ["at", "y", "1"], ["at", "y", "2"], [""], ["~,"], ["a/b"], ["k0"]];
    for (const path of [...paths, [`k${NUMBER_COLUMNS}`], ["é\0"], ["*"], ["0"], ["1", "0"], ["none"], []]) {
      const pointer = sqlText(path.map(pointerTo).join(""));
      const found = await rig.rows(`SELECT number FROM events_with(${pointer}) WHERE name = 'shape' ORDER BY t`);
      const values = shapes.map((data) => path.reduce((inner, key) => inner?.[key], data));
      expect(found.flat(), pointer).toEqual(values.map((value) => (typeof value === "number" ? value : null)));
    }
  });

  test("among hundreds of walls the player is sampled", async () => {
    const labels = [...Array.from({ length: 300 }, (_, i) => `Wall ${i}`), "Player"];
    rig.send("maze", "physics", { t: 0, bodies: labels.map((label, id) => ({ id, label, position: { x: 0, y: 0 } })) });
    expect(await rig.rows("SELECT count(*), count_if(label = 'Player') FROM positions WHERE session = 'maze'")).toEqual(
      [[MAX_SAMPLED_BODIES, 1]],
    );
  });

  test("labels and deletions are followed, also of a session that goes on", async () => {
    const keyOf = (session) => ({ game: "kart", device: session, session });
    await rig.store.labelSession(keyOf("b"), { name: "Kept", pinned: true });
    await rig.store.deleteSession(keyOf("maze"));
    await rig.store.deleteSession(keyOf("odd"));
    rig.send("odd", "event", { t: 9000, name: "after" });
    expect(await rig.rows("SELECT session, name FROM sessions ORDER BY 1")).toEqual([
      ["a", ""],
      ["b", "Kept"],
      ["odd", ""],
    ]);
    expect(await rig.rows("SELECT name FROM events WHERE session = 'odd'")).toEqual([["after"]]);
    expect(await rig.rows("SELECT DISTINCT session FROM positions")).toEqual([["a"]]);
    await rig.expectSameAsRebuilt();
  });

  test("retention takes the old rows of a session and leaves its new ones", async () => {
    await rig.compact();
    await rig.store.close();
    await rig.age(3 * DAY_MS);
    await rig.open();
    rig.send("a", "event", { t: 120_000, seq: 2, name: "new" });
    rig.send("a", "profile", frames(120_000, 3));
    rig.send("a", "physics", step(120_000, 5));
    await rig.compact();
    await rig.open({ maxAgeDays: 2 });
    const key = { game: "kart", device: "a", session: "a" };
    await until("trimming", async () => !(await rig.store.session({ ...key, device: "odd", session: "odd" })));
    await until("the summaries", async () => (await rig.store.summaries(key, {})).length === 1);
    expect(await rig.rows("SELECT name FROM events ORDER BY id")).toEqual([["died"], ["new"]]);
    expect(await rig.rows("SELECT t FROM frames UNION SELECT t FROM positions")).toEqual([[120_000]]);
  });

  test("a damaged file is built again", async () => {
    const before = await rig.everything();
    await rig.open();
    const file = tablesFile(rig.dataDir);
    writeFileSync(file, readFileSync(file).fill(0x5a, 12_288));
    rmSync(`${file}.wal`, { force: true });
    expect(await rig.everything()).toEqual(before);
  });

  test("tables that are ahead of a restored store are built again, even once it has grown past them", async () => {
    const [file, backup] = ["playtwin.db", "backup.db"].map((name) => join(rig.dataDir, name));
    await rig.store.close();
    cpSync(file, backup);
    await rig.open();
    rig.send("c", "event", { t: 0, name: "undone" });
    expect(await rig.rows("SELECT name FROM events WHERE session = 'c'")).toEqual([["undone"]]);
    await rig.store.close();
    cpSync(backup, file);
    await rig.open();
    for (const name of ["one", "two"]) rig.send("d", "event", { t: 0, name });
    expect(await rig.rows("SELECT name FROM events WHERE session > 'b' ORDER BY id")).toEqual([["one"], ["two"]]);
  });
});

test("a store from the release is indexed, packed physics too, and its tables count in its size", async ({
  onTestFinished,
}) => {
  const rig = new Rig();
  writeFileSync(join(rig.dataDir, "playtwin.db"), gunzipSync(releaseFile("playtwin.db.gz")));
  await rig.open();
  onTestFinished(() => rig.close());
  expect(await rig.store.changeBacklog(followedKinds)).toMatchObject({ hasRemovals: false });
  expect(existsSync(tablesFile(rig.dataDir))).toBe(false);

  const sessions = await rig.store.sessions({ sort: "startedAt", order: "asc", offset: 0 });
  const summaries = await Promise.all(sessions.map((session) => rig.store.summaries(session, {})));
  const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);
  expect(
    await rig.rows(`SELECT (SELECT count(*) FROM sessions), (SELECT count_if(level = 'error') FROM events),
      (SELECT sum(frames) FROM frames), (SELECT count(*) > 0 FROM positions)`),
  ).toEqual([
    [sessions.length, sum(sessions.map(({ errors }) => errors)), sum(summaries.flat().map((one) => one.frames)), true],
  ]);
  const own = statSync(join(rig.dataDir, "playtwin.db")).size;
  await until("the size", () => rig.store.usage().bytes >= own + tablesBytes(rig.dataDir));
});

test("under a size cap the tables follow trimming, and frames outlast their messages", async ({ onTestFinished }) => {
  const maxStoreBytes = 3_000_000;
  const rig = await new Rig().open({ maxStoreBytes });
  onTestFinished(() => rig.close());
  const key = { game: "kart", device: "a", session: "a" };
  const SECONDS = 600;
  for (let second = 0; second < SECONDS; second++) {
    const t = second * 1000;
    const noise = Buffer.from(crypto.getRandomValues(new Uint8Array(3000))).toString("base64");
    rig.send("a", "profile", { ...frames(t, 10), noise });
    rig.send("a", "physics", { ...step(t, second), noise });
    rig.send("a", "event", { t, seq: second, name: "lap" });
    if (second % 10 === 0) await rig.store.committed();
    if (second === 100) await rig.rows("SELECT 1");
  }
  await rig.compact();
  await until("trimming", async () => (await rig.store.session(key)).trimmed.length > 1);
  // Without a cap, nothing more is trimmed while the two are compared.
  await rig.open();
  const { toT } = (await rig.store.session(key)).trimmed.find(({ kind }) => kind === "physics");
  expect(
    await rig.rows(
      `SELECT (SELECT count(*) FROM events), (SELECT count(*) FROM frames), (SELECT min(t) FROM positions)`,
    ),
  ).toEqual([[SECONDS, SECONDS, toT + 1000]]);
  await rig.expectSameAsRebuilt();
});

test("tables that are far larger than the recording keep to the size cap too, and leave it its newest part", async ({
  onTestFinished,
}) => {
  const maxStoreBytes = 6_000_000;
  const rig = await new Rig().open({ maxStoreBytes });
  onTestFinished(() => rig.close());
  // The recording compresses a text that each event repeats, and DuckDB cannot.
  const text = Buffer.from(crypto.getRandomValues(new Uint8Array(1500))).toString("base64");
  const SESSIONS = 60;
  for (let session = 0; session < SESSIONS; session++) {
    for (let t = 0; t < 100; t++) rig.send(`s${session}`, "event", { t, name: "saved", data: { t, session, text } });
    await rig.compact();
  }
  expect(rig.store.usage().bytes).toBeLessThan(maxStoreBytes / 2);
  // They start afresh after each round of trimming, which on a busy machine takes longer than a query waits.
  const isIndexed = () => rig.rows("SELECT 1").catch((error) => void expect(error.message).toMatch(/being indexed/));
  while (!(await isIndexed()));
  const recorded = () => statSync(join(rig.dataDir, "playtwin.db")).size;
  await until(
    "the cap",
    async () => (await rig.rows("SELECT 1")) && recorded() + tablesBytes(rig.dataDir) < maxStoreBytes,
  );
  const [[left, newest]] = await rig.rows("SELECT count(*), max(session[2:]::INT) FROM sessions");
  expect(newest).toBe(SESSIONS - 1);
  expect(left).toBeGreaterThan(SESSIONS / 10);
});
