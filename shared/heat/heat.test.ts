import { DuckDBInstance } from "@duckdb/node-api";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { checkSql } from "../../broker/query/database/guard.ts";
import { SCHEMA } from "../../broker/query/database/schema.ts";
import { plainRows } from "../../broker/query/database/values.ts";
import { heatOf, hotSpotsOf } from "./cells.ts";
import { cellIndexOf, fitGrid, NO_SPACE } from "./grid.ts";
import { sampleOf } from "./sample.ts";
import { bandOf, bandsOf, HEAT_COLORS } from "./scale.ts";
import { cellMomentsSql, cellsSql, placedSubjectsSql, sampleSql, watchChoicesSql } from "./sql.ts";
import { subjectsOf } from "./subjects.ts";

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const METRES = { form: "deep", leastSpan: 8 };

describe("the grid", () => {
  const field = range(400, (i) => ({ x: (i % 20) * 50, y: Math.floor(i / 20) * 30, z: 0 }));

  test("follows the data's span, and not its outliers or a long wait at one place", () => {
    const fitted = fitGrid(field, NO_SPACE);
    expect(fitted).toEqual({ grid: { size: 32 }, core: { min: field[0], max: field[399] } });
    const fallen = range(60, (i) => ({ x: 500, y: 3000 + 500 * i * i, z: 0 }));
    expect(fitGrid([...field, ...fallen, { x: 1e300, y: 0, z: 0 }], NO_SPACE)).toEqual(fitted);
    expect(fitGrid([...field, ...range(5000, () => field[0])], NO_SPACE)).toEqual(fitted);
  });

  test("of one place has a size that suits the level", () => {
    const place = [{ x: 3, y: 4, z: 0 }];
    const sizes = [NO_SPACE, METRES, { form: "flat", leastSpan: 600 }].map((space) => fitGrid(place, space).grid.size);
    expect(sizes).toEqual([1, 0.5, 32]);
  });

  test("has layers if the level is deep, or if there is none and z varies, but never in a 2D game", () => {
    const varied = field.map((point, z) => ({ ...point, z }));
    const isLayered = (points, space) => fitGrid(points, space).grid.layers !== undefined;
    expect([isLayered(field, METRES), isLayered(varied, NO_SPACE), isLayered(field, NO_SPACE)]).toEqual([
      true,
      true,
      false,
    ]);
    expect(isLayered(varied, { form: "flat", leastSpan: 600 })).toBe(false);
  });

  test.each([0, 0.5, 0.87, 1, -3])("keeps storeys apart and each one whole, with the lowest at y = %d", (ground) => {
    const storeys = [0, 1, 2].map((floor) =>
      range(200, (i) => ({ x: i, y: ground + floor * 3 + Math.sin(i) / 20, z: (i * 7) % 50 })),
    );
    const { grid } = fitGrid(storeys.flat(), METRES);
    const layers = storeys.map((points) => [...new Set(points.map((point) => cellIndexOf(grid, point)[1]))]);
    expect(layers.map(({ length }) => length)).toEqual([1, 1, 1]);
    expect(new Set(layers.flat()).size).toBe(3);
  });
});

describe("the legend", () => {
  const starts = (values, kind) => bandsOf(values, kind).map(({ from }) => from);

  test("has round bands, of which the last holds the hottest cell", () => {
    expect(starts([1, 5000], "counts")).toEqual([1, 5, 20, 100, 500, 2000]);
    expect(starts([1, 2], "counts")).toEqual([1, 2]);
    expect(starts([], "counts")).toEqual([]);
    for (const most of [1, 2, 3, 9, 1e7]) expect(bandOf(bandsOf([1, most], "counts"), most).color).toBe(HEAT_COLORS[5]);
  });

  test("shows a game whose frames are steady as cold all over", () => {
    const bands = bandsOf([16.6, 16.9], "times");
    expect(bandOf(bands, 16.9).color).toBe(HEAT_COLORS[0]);
    expect(bands.map(({ from }) => from)).toEqual([16, 18, 20, 23, 26, 29]);
  });
});

test("cells side by side are one hot spot, and cells above each other two", () => {
  const cells = [{ index: [0, 0, 0] }, { index: [1, 0, 0] }, { index: [0, 1, 0] }, { index: [3, 0, 0] }];
  expect(hotSpotsOf(cells, { size: 1 }, 9)).toEqual([cells[0], cells[3]]);
  expect(hotSpotsOf(cells, { size: 1, layers: {} }, 2)).toEqual([cells[0], cells[2]]);
});

test("the first label is the player's, or else that of what moves most, before a camera", () => {
  const first = (weights) => subjectsOf(Object.entries(weights).map((row) => ["label", ...row])).labels[0];
  expect(first({ "Body of player": 90, Player: 80, Arm: 99 })).toBe("Player");
  expect(first({ Camera: 80, truck: 70, wheel: 20 })).toBe("truck");
  expect(first({ Camera: 80, Wall: 0.1 })).toBe("Camera");
});

describe("the queries", () => {
  const START = Date.UTC(2026, 0, 1);
  const FLAT = { size: 10 };
  const DIED = "it's over";
  let database;

  async function ask(sql) {
    await checkSql(database, sql);
    const rows = [];
    for await (const batch of plainRows(await database.stream(sql))) rows.push(...batch);
    return rows;
  }
  const questionOf = (more) => ({ game: "cave", measure: "events", subject: DIED, zoneMs: 0, ...more });
  const heat = async (more, grid = FLAT) => heatOf(await ask(cellsSql(questionOf(more), grid)), grid);
  const values = async (more, grid) => (await heat(more, grid)).cells.map(({ middle, value }) => [middle.x, value]);

  beforeAll(async () => {
    database = await (await DuckDBInstance.create()).connect();
    await database.run(`${SCHEMA};
      INSERT INTO stored.sessions (sid, game, device, session, build, platform, tags, replay, started) VALUES
        (1, 'cave', 'a', 's', '1.0', 'web', ['hall'], false, ${START}),
        (2, 'cave', 'b', 's', '1.1', 'ios', [], false, ${START + 60_000}),
        (3, 'cave', 'copy', 's', '1.0', 'web', [], true, ${START}),
        (4, 'other', 'a', 's', '1.0', 'web', [], false, ${START});
      INSERT INTO stored.events (sid, t, name, data, x, y, z) VALUES
        (1, 1000, 'it''s over', '{"level":1}', 1, 1, NULL), (1, 2000, 'it''s over', '{"level":1}', 9.9, 0, NULL),
        (1, 6000, 'it''s over', '{"level":2}', -0.1, 5, NULL), (2, 3000, 'it''s over', '{"level":1}', 0, 9, 50),
        (2, 4000, 'it''s over', NULL, NULL, NULL, NULL), (3, 1000, 'it''s over', NULL, 1, 1, NULL),
        (4, 1000, 'it''s over', NULL, 1, 1, NULL), (1, 0, 'began', NULL, NULL, NULL, NULL),
        (1, 0, 'died', NULL, 1.7e308, -1.7e308, 0), (1, 0, 'died', NULL, 1, 1, 1);
      INSERT INTO stored.watch_values (sid, t, id, key, value) VALUES
        (1, 0, 1, 'room', '"mine"'), (1, 3000, 2, 'room', '"lake"'), (1, 5000, 3, 'room', '"mine"'), (2, 0, 4, 'room', '"lake"');
      INSERT INTO stored.watch_values (sid, t, id, key, value) SELECT 1, i, i, 'score', i::JSON FROM range(99) AS r(i);
      INSERT INTO stored.config_changes (sid, t, id, rev, status) VALUES (1, 0, 1, 'r1', 'applied'), (1, 1500, 2, 'r2', 'applied');
      INSERT INTO stored.positions SELECT 1, i * 1000 + 20, '1', 'Hero ' || (30 - i) || ' HP', [1, 2, 3, 15, 15, 4][i + 1], 0, 0
        FROM range(6) AS r(i);
      INSERT INTO stored.positions VALUES (1, 20, '2', 'Wall', 50, 0, 0), (1, 1020, '2', 'Wall', 50, 0, 0), (2, 3020, '1', 'Hero 9 HP', 1, 0, 0);
      INSERT INTO stored.frames (sid, t, frames, total_ms, max_ms) VALUES
        (1, 0, 50, 1000, 21), (1, 1000, 50, 1000, 90), (1, 3000, 10, 1000, 120), (1, 4000, 30, 1000, 40), (1, 5000, 0, 0, 0)`);
  });
  afterAll(() => database.closeSync());

  test("count a game's events in their cells, without replays, and list each cell's moments", async () => {
    const { cells, ...totals } = await heat();
    expect(totals).toEqual({ cellCount: 2, count: 4 });
    expect(cells).toMatchObject([
      { middle: { x: 5, y: 5 }, value: 3 },
      { middle: { x: -5, y: 5 }, value: 1 },
    ]);
    const moments = await ask(cellMomentsSql(questionOf(), FLAT, cells[0].index));
    expect(moments.map((row) => row.slice(0, 6))).toEqual([
      ["b", "s", 3000, "1.1", START + 63_000, '{"level":1}'],
      ["a", "s", 2000, "1.0", START + 2000, '{"level":1}'],
      ["a", "s", 1000, "1.0", START + 1000, '{"level":1}'],
    ]);
  });

  test("put each place in the cell that the page finds for it, at any size", async () => {
    const { points } = sampleOf(await ask(sampleSql(questionOf())));
    for (const grid of [{ size: 0.1 }, { size: 3.3, layers: { height: 0.3, offset: 0.1 } }]) {
      const { cells } = await heat({}, grid);
      expect(new Set(cells.map(({ index }) => index.join()))).toEqual(
        new Set(points.map((point) => cellIndexOf(grid, point).join())),
      );
      for (const { index, count, middle } of cells) {
        expect(cellIndexOf(grid, middle)).toEqual(index);
        expect(await ask(cellMomentsSql(questionOf(), grid, index))).toHaveLength(count);
      }
    }
  });

  test("bear a position near the largest float", async () => {
    const { cells, count } = await heat({ subject: "died" }, { size: 0.5, layers: { height: 1, offset: 0.5 } });
    expect([cells.length, count]).toEqual([1, 2]);
  });

  const is = (property, value) => ({ where: [{ property, test: "is", value }] });
  test.each([
    [is("data/level", 2), 1],
    [is("build", "1.1"), 1],
    [is("tag", "hall"), 3],
    [is("platform", "web"), 3],
    [is("rev", "r2"), 2],
    [{ from: START + 1500, to: START + 60_000 }, 2],
    [{ during: { key: "room", value: "lake" } }, 1],
    [{ during: { key: "room", value: "mine" }, ...is("rev", "r2") }, 2],
  ])("keep to %j", async (filter, count) => {
    expect((await heat(filter)).count).toBe(count);
  });

  test("offer each session's level at a moment that the filters keep, the latest first", async () => {
    const moments = async (more) => sampleOf(await ask(sampleSql(questionOf(more)))).moments;
    expect(await moments()).toMatchObject([{ device: "b" }, { device: "a", t: 2000 }]);
    expect(await moments(is("data/level", 2))).toMatchObject([{ device: "a", t: 6000 }]);
  });

  test("add up the seconds of labels that differ in their numbers, and list a cell's visits", async () => {
    const time = { measure: "time", subject: "Hero # HP" };
    expect(await values(time)).toEqual([
      [5, 5],
      [15, 2],
    ]);
    expect(await values({ ...time, subject: "Hero 9 HP" })).toEqual([[5, 1]]);
    expect(await values({ ...time, during: { key: "room", value: "mine" } })).toEqual([[5, 4]]);
    const visits = await ask(cellMomentsSql(questionOf(time), FLAT, [0, 0, 0]));
    expect(visits.map(([device, , t, , , , seconds]) => [device, t, seconds])).toEqual([
      ["b", 3020, 1],
      ["a", 5020, 1],
      ["a", 20, 3],
    ]);
  });

  test("give each cell the frames of its own session and second, and list the slowest first", async () => {
    const [frames, hitches] = ["frames", "hitches"].map((measure) => ({ measure, subject: "Hero # HP" }));
    expect(await values(frames)).toEqual([
      [15, 50],
      [5, 20],
    ]);
    expect(await values(hitches)).toEqual([
      [15, 120],
      [5, 90],
    ]);
    const moments = await ask(cellMomentsSql(questionOf(frames), FLAT, [1, 0, 0]));
    expect(moments.map((row) => [row[2], Math.round(row[6])])).toEqual([
      [3020, 100],
      [4020, 33],
    ]);
  });

  test("find the events with a position, the labels, and the watch values that may name a level", async () => {
    const { events, labels } = subjectsOf(await ask(placedSubjectsSql("cave")));
    expect(events).toEqual(["died", DIED]);
    expect([labels[0], labels.at(-1)]).toEqual(["Hero # HP", "Wall"]);
    const [[key, choices], ...others] = await ask(watchChoicesSql("cave"));
    expect([key, choices.sort(), others]).toEqual(["room", ["lake", "mine"], []]);
  });
});
