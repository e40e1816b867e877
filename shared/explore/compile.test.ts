import { DuckDBInstance } from "@duckdb/node-api";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { checkSql } from "../../broker/query/database/guard.ts";
import { byName, plainRows } from "../../broker/query/database/values.ts";
import * as oracle from "../../tests/support/explore-oracle.ts";
import { answerChart, totalsFrom } from "./answer.ts";
import { samplesSql, subjectsSql, valuesSql } from "./catalogue.ts";
import { alertSql, chartSql, totalsSql } from "./compile.ts";
import { fieldLabel, fieldsOf, pointerTo } from "./fields.ts";
import { MOST_MOMENTS, momentsSql } from "./moments.ts";
import { planFor } from "./plan.ts";
import { chartQuestionSchema, countStats, numberTests, textTests, valueStats } from "./question.ts";

const { BUILDS, KEYS, NAMES, START_MS, TAGS, TEXTS, bySeries, figureOf, rowsFor, tables, walk } = oracle;
const HOUR = 3_600_000;
const RUNS = Number(process.env.PLAYTWIN_FAULT_ROUNDS ?? 30);
const COMMON = { game: "VARCHAR", device: "VARCHAR", session: "VARCHAR", build: "VARCHAR", platform: "VARCHAR" };
const ROW = { t: "DOUBLE", id: "BIGINT" };
const COLUMNS = {
  sessions: { duration_ms: "DOUBLE" },
  events: { ...ROW, name: "VARCHAR", level: "VARCHAR", data: "JSON" },
  watch_values: { ...ROW, key: "VARCHAR", value: "JSON", number: "DOUBLE" },
  frames: {
    ...ROW,
    counters: "JSON",
    fps: "DOUBLE",
    mean_ms: "DOUBLE",
    max_ms: "DOUBLE",
    cpu_ms: "DOUBLE",
    gpu_ms: "DOUBLE",
  },
  config_changes: { ...ROW, rev: "VARCHAR", status: "VARCHAR" },
};
let database;

async function insert(table, rows) {
  const types = { ...COMMON, tags: "VARCHAR[]", time: "TIMESTAMP", ...COLUMNS[table] };
  const columns = Object.entries(types).map(([name, type]) => `${name} ${type}`);
  await database.run(`CREATE TABLE IF NOT EXISTS ${table} (${columns}, sid UBIGINT AS (hash(game, device, session)))`);
  const dated = rows.map((row) => ({ ...row, time: new Date(row.time).toISOString() }));
  await database.run(
    `INSERT INTO ${table} SELECT unnest(from_json($1, '${JSON.stringify([types])}'), max_depth := 2)`,
    [JSON.stringify(dated)],
  );
}

async function run(sql) {
  await checkSql(database, sql);
  const result = await database.stream(sql).catch((error) => expect.fail(`${error.message}\n${sql}`));
  const rows = [];
  for await (const batch of plainRows(result)) rows.push(...batch);
  return { columns: result.columnNames(), rows };
}
const lists = async (sql) => (await run(sql)).rows;
const objects = (sql) => run(sql).then(({ columns, rows }) => rows.map((row) => byName(columns, row)));
const plan = (question, zoneMs = 0) => planFor({ question: chartQuestionSchema.parse(question), zoneMs }, lists);
const chart = async (question, zoneMs = 0) => objects(chartSql(await plan(question, zoneMs)));
const about = (value) => (value === null ? null : expect.closeTo(value, 8));

async function play(game, events) {
  const rows = events.map((event, id) => ({ game, device: "d", session: "s", t: 0, id, ...event }));
  await insert(
    "events",
    rows.map((row) => ({ name: "e", time: START_MS, ...row })),
  );
}

/** The moments behind a cell are the oracle's rows. */
async function expectMoments(planned, spot, rows) {
  const keys = (list) =>
    list.map(({ device, session, t, time }) => `${device}/${session}/${t}/${+new Date(time)}`).sort();
  const moments = await objects(momentsSql(planned, spot));
  if (rows.length <= MOST_MOMENTS) return expect(keys(moments)).toEqual(keys(rows));
  expect(moments).toHaveLength(MOST_MOMENTS);
  expect(keys(rows)).toEqual(expect.arrayContaining(keys(moments)));
}

beforeAll(async () => {
  database = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
  await database.run("SET TimeZone = 'UTC'");
  for (const [table, rows] of Object.entries(tables)) await insert(table, rows);
  await database.run(`CREATE MACRO events_with(pointer) AS TABLE
    SELECT *, try_cast((data -> coalesce(nullif(pointer, ''), '$'))::VARCHAR AS DOUBLE) AS number FROM events`);
});
afterAll(() => database.closeSync());

const some = (items) => fc.constantFrom(...items);
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const field = fc.oneof(
  { weight: 6, arbitrary: some(KEYS).map((key) => `data${pointerTo(key)}`) },
  some(["data", "data/hp/a.b", "data/it's/0"]),
);
const ofSession = some(["build", "tag", "platform", "rev", "device"]);
const ofEvent = fc.oneof(ofSession, ofSession, field, some(["name", "level"]));
const textCondition = (property) =>
  property.chain((name) => {
    const values = { build: BUILDS, tag: TAGS, rev: ["r1", "r'2"], platform: ["web"], name: NAMES, level: ["warn"] };
    const value = some([...(values[name] ?? [...TEXTS, 12, "d1"]), undefined]);
    return fc.record({ property: fc.constant(name), test: some(textTests), value });
  });
const eventCondition = fc.oneof(
  textCondition(ofEvent),
  fc.record({ property: field, test: some(numberTests), value: some([0, 1.1, 12, -2]) }),
);
const conditions = (condition) => fc.array(condition, { maxLength: 1 });
const period = { from: maybe(fc.constant(START_MS + 0.4 * HOUR)), to: maybe(fc.constant(START_MS + 2.5 * HOUR)) };
const ofEvents = { game: fc.constant("kart"), ...period, where: conditions(eventCondition), split: maybe(ofEvent) };
const ofOthers = { ...ofEvents, where: conditions(textCondition(ofSession)), split: maybe(ofSession) };
const stat = some([...countStats, ...valueStats]);
const questions = fc.oneof(
  fc.record({ ...ofEvents, event: maybe(some(NAMES)), stat: some(countStats) }),
  fc.record({ ...ofEvents, event: maybe(some(NAMES)), field, stat }),
  fc.oneof(
    fc.record({ ...ofOthers, watch: some(NAMES), stat }),
    fc.record({ ...ofOthers, frames: fc.constant("fps"), stat }),
    fc.record({ ...ofOthers, counter: some(KEYS.filter(Boolean)), stat }),
  ),
);
const holdsFor = (arbitrary, check) =>
  fc.assert(fc.asyncProperty(fc.noBias(arbitrary), fc.nat(), check), { numRuns: RUNS, endOnFailure: true });
const pickFrom = (cells, index) => {
  const filled = cells.filter(({ n }) => n > 0);
  return filled[index % filled.length];
};

test("a trend has every bucket of every series, with the oracle's figure, and leads to its moments", async () => {
  const zone = some([0, 5.5 * HOUR, -7 * 60_000]);
  await holdsFor(
    fc.tuple(questions, some([undefined, undefined, "session"]), zone),
    async ([asked, over, zoneMs], index) => {
      const question = { ...asked, over };
      const planned = await plan(question, zoneMs);
      const { stepMs } = planned;
      const shift = over ? 0 : zoneMs;
      const bucketOf = (ms) => Math.floor((ms + shift) / stepMs) * stepMs - shift;
      const placeOf = (row) => bucketOf(over ? row.t : row.time);
      const rows = rowsFor(question);
      const groups = bySeries(rows, question.split);
      const first = over ? 0 : bucketOf(question.from ?? Math.min(...rows.map(placeOf)));
      const last = !over && question.to ? bucketOf(question.to - 1) : Math.max(...rows.map(placeOf));
      const buckets = Array.from({ length: (last - first) / stepMs + 1 || 0 }, (_, i) => first + i * stepMs);
      expect(buckets.length).toBeLessThanOrEqual(102);

      const cells = (await objects(chartSql(planned))).map((cell) => ({
        ...cell,
        at: cell.t ?? Date.parse(cell.time),
      }));
      const behind = ({ series, at }) => groups.get(series).filter((row) => placeOf(row) === at);
      expect(cells.map(({ at }) => at)).toEqual(buckets.flatMap((at) => Array(groups.size).fill(at)));
      expect(new Set(cells.map(({ series, at }) => JSON.stringify([series, at]))).size).toBe(cells.length);
      expect(cells.map(({ value, n }) => [value, n])).toEqual(
        cells.map(behind).map((own) => [about(figureOf(own, question.stat)), own.length]),
      );
      const totals = await objects(totalsSql(planned));
      expect(new Map(totals.map(({ series, n, figure }) => [series, [n, figure]]))).toEqual(
        new Map(
          [...groups].flatMap(([name, own]) =>
            own.length ? [[name, [own.length, about(figureOf(own, question.stat))]]] : [],
          ),
        ),
      );
      const cell = pickFrom(cells, index);
      if (cell) await expectMoments(planned, cell, behind(cell));
    },
  );
});

test("a distribution puts each value into the one bin whose edges hold it, and leads to its moments", async () => {
  await holdsFor(questions, async (asked, index) => {
    const planned = await plan({ ...asked, view: "distribution" });
    const groups = bySeries(rowsFor(asked), asked.split);
    const cells = await objects(chartSql(planned));
    const behind = ({ series, low, high }) =>
      groups.get(series).filter(({ x }) => x >= (low ?? -Infinity) && x < (high ?? Infinity));
    expect(cells.map(({ n, share }) => [n, share])).toEqual(
      cells.map((cell) => [behind(cell).length, about(behind(cell).length / groups.get(cell.series).length)]),
    );
    expect(cells.reduce((sum, { n }) => sum + n, 0)).toBe([...groups.values()].flat().length);
    expect(cells.length).toBeLessThanOrEqual(44 * groups.size);
    for (const { series, n, ...figures } of await objects(totalsSql(planned)))
      for (const name of ["min", "median", "mean", "p95", "max"])
        expect([n, figures[name]]).toEqual([groups.get(series).length, about(figureOf(groups.get(series), name))]);
    const cell = pickFrom(cells, index);
    if (!cell) return;
    const { first, width } = planned.bins;
    const at = cell.low === null ? first - 1 : Math.round(cell.low / width);
    await expectMoments(planned, { at, series: cell.series }, behind(cell));
  });
});

test("a funnel counts the sessions that take its steps in order, and leads to those that go on and those that stop", async () => {
  const step = fc.record({ event: some(NAMES), where: maybe(conditions(eventCondition)) });
  const funnels = fc.record({ ...ofEvents, steps: fc.array(step, { minLength: 1, maxLength: 4 }) });
  await holdsFor(funnels, async (asked, index) => {
    const planned = await plan({ ...asked, view: "funnel" });
    const groups = bySeries(walk(asked), asked.split);
    const cells = await objects(chartSql(planned));
    const reached = (series, step) => groups.get(series).filter(({ path }) => path.length >= step);
    expect(cells).toHaveLength(groups.size * asked.steps.length);
    for (const { series, step, ...cell } of cells) {
      const [own, all] = [reached(series, step), groups.get(series).length];
      const waits = step > 1 ? own.map(({ path }) => ({ x: path[step - 1].t - path[step - 2].t })) : [];
      expect(cell).toEqual({
        event: asked.steps[step - 1].event,
        n: own.length,
        share: about(all ? own.length / all : null),
        median_ms: about(figureOf(waits, "median")),
      });
    }
    const { series, step: at } = pickFrom(cells, index) ?? {};
    if (!at) return;
    await expectMoments(
      planned,
      { at, series },
      reached(series, at).map(({ path }) => path[at - 1]),
    );
    if (at === asked.steps.length) return;
    const stopped = reached(series, at).filter(({ path }) => path.length === at);
    await expectMoments(
      planned,
      { at: at + 1, series, lost: true },
      stopped.map(({ path }) => path.at(-1)),
    );
  });
});

test("a plan that is guessed from the sessions gives the survey's chart, and totals from cells are the query's", async () => {
  const step = fc.record({ event: some(NAMES) });
  const views = fc.oneof(
    fc.tuple(questions, some([undefined, "session"])).map(([asked, over]) => ({ ...asked, over })),
    fc.record({ ...ofEvents, view: fc.constant("funnel"), steps: fc.array(step, { minLength: 1, maxLength: 2 }) }),
  );
  await holdsFor(views, async (asked) => {
    const { plan: taken, cells } = await answerChart({ question: chartQuestionSchema.parse(asked), zoneMs: 0 }, run);
    const surveyed = await plan(asked);
    expect(chartSql(taken)).toBe(chartSql(surveyed));
    const bySeries = (totals, as) => new Map(totals.map(({ series, n, figure }) => [series, [n, as(figure)]]));
    const totals = totalsFrom(taken, cells);
    if (totals) expect(bySeries(totals, Number)).toEqual(bySeries(await objects(totalsSql(surveyed)), about));
  });
});

test.for([
  [{ split: "platform" }, 1],
  [{ view: "funnel", steps: [{ event: "died" }], split: "rev" }, 1],
  [{ split: "build" }, 2],
])("the chart %j reads the events %i times", async ([asked, reads]) => {
  const sent = [];
  const question = chartQuestionSchema.parse({ game: "kart", ...asked });
  await answerChart({ question, zoneMs: 0 }, (sql) => sent.push(sql) && run(sql));
  expect(sent.filter((sql) => sql.includes("FROM events"))).toHaveLength(reads);
});

test("every field that is discovered can be charted, and only its numbers count", async () => {
  const fields = fieldsOf((await lists(samplesSql("kart", [NAMES[2]]))).map(([data]) => data));
  const shallow = fields.filter(({ field }) => field.split("/").length <= 2);
  expect(shallow.map(({ field }) => fieldLabel(field))).toEqual(
    expect.arrayContaining(["hp", '"a.b"', '"*"', '"x/y~1"', '""', "__proto__", "(the data itself)"]),
  );
  for (const { field, numbers } of shallow) {
    const question = { game: "kart", view: "trend", event: NAMES[2], field };
    const [{ n = 0 } = {}] = await objects(totalsSql({ question, zoneMs: 0 }));
    expect([field, n, numbers]).toEqual([field, ...Array(2).fill(rowsFor(question).length)]);
  }
});

test("the catalogue has what the game sent, and nothing of other games", async () => {
  const subjects = await lists(subjectsSql("kart"));
  const countOf = (kind, name) => rowsFor({ game: "kart", [kind]: name }).length;
  expect(subjects.filter(([, name]) => name !== "").sort()).toEqual(
    Object.entries({ event: NAMES, watch: NAMES, frames: ["fps"], counter: KEYS.filter(Boolean) })
      .flatMap(([kind, names]) => names.map((name) => [kind, name, countOf(kind, name)]))
      .sort(),
  );
  expect((await lists(valuesSql({ game: "kart" }, "tag"))).flat().sort()).toEqual(TAGS);
});

test("a period that ends now has all its buckets, of which the empty ones are 0 in a count and gaps in a mean", async () => {
  const agesMs = [5 * 60_000, 5 * 60_000, 2 * HOUR];
  await play(
    "live",
    agesMs.map((ageMs, i) => ({ time: Date.now() - ageMs, data: { hp: 10 * i } })),
  );
  const question = { game: "live", lastMs: HOUR };
  const values = async (more) => (await chart({ ...question, ...more })).map(({ value }) => value).sort();
  expect(await values({})).toEqual([...Array(60).fill(0), 2]);
  expect(await values({ field: "data/hp" })).toEqual([5, ...Array(60).fill(null)]);
  const watched = async (more) => (await lists(alertSql(chartQuestionSchema.parse({ game: "live", ...more }))))[0][0];
  expect(await watched({ split: "tag", from: 0 })).toBe(2);
  expect(await watched({ field: "data/hp", stat: "max", lastMs: 3 * HOUR })).toBe(20);
  expect(await watched({ view: "funnel", steps: [{ event: "e" }, { event: "e" }] })).toBe(100);
  expect(await watched({ view: "funnel", steps: [{ event: "e" }, { event: "f" }] })).toBe(0);
});

test("a bucket has the length that is asked for, unless that makes too many", async () => {
  const stepOf = async (stepMs) => (await plan({ game: "kart", lastMs: 24 * HOUR, stepMs })).stepMs / 60_000;
  expect([await stepOf(undefined), await stepOf(HOUR), await stepOf(1000)]).toEqual([15, 60, 5]);
});

test("a day begins at the reader's midnight", async () => {
  await play("long", [{ time: Date.parse("2026-01-01T18:29:00Z") }, { time: Date.parse("2026-03-20T00:00:00Z") }]);
  const [first] = await chart({ game: "long" }, 5.5 * HOUR);
  expect([Date.parse(first.time), first.n]).toEqual([Date.parse("2026-01-01T00:00:00+05:30"), 1]);
});

test.for([
  ["a far value has a bin of its own", [...Array(200).keys(), 1e12], [0, 5], [200, null]],
  ["tenths fall on their edges", [0, 0.3, 0.7, 2.9], [0, 0.1], [2.9, 3]],
  ["one value has one bin", [5000, 5000], [5000, 5001], [5000, 5001]],
  ["close values are told apart", [52.5201, 52.5204], [52.5201, 52.52011], [52.5204, 52.52041]],
  ["the largest floats fit", [-1e308, 1e308], [-1e308, -9.5e307], [1e308, 1.05e308]],
])("in a distribution, %s", async ([name, values, ...ends], { task }) => {
  const game = `g${task.id.replace(/\W/g, "")}`;
  await play(
    game,
    values.map((data) => ({ data })),
  );
  const cells = await chart({ game, view: "distribution", field: "data" });
  const digits = (edges) => edges.map((edge) => edge?.toPrecision(15));
  expect(
    [cells[0], cells.at(-1)].map(({ low, high }) => digits([low, high])),
    name,
  ).toEqual(ends.map(digits));
});

test.for([
  [{ watch: "hp", event: "died" }, /only one of/],
  [{ stat: "mean" }, /needs a field/],
  [{ watch: "hp", split: "data/level" }, /Only events have data\/level/],
  [{ split: "build; DROP" }, /must be build, tag/],
  [{ where: [{ property: "build", test: "<", value: 1 }] }, /compare a field/],
  [{ lastMs: 5000, to: 5 }, /either lastMs/],
])("the question %j is refused with its cause", ([parts, cause]) => {
  expect(chartQuestionSchema.safeParse({ game: "kart", ...parts }).error.issues[0].message).toMatch(cause);
});
