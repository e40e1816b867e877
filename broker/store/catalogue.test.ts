import { afterAll, beforeAll, expect, test } from "vitest";
import { listSessions } from "../../shared/api/sessions.ts";
import type { SessionKey } from "../../shared/protocol/topics.ts";
import { all, stamped, TestStore, telemetry } from "../../tests/support/store.ts";
import { MAX_GAPS } from "./worker/catalogue/sequence.ts";
import { PAGE_CHUNKS } from "./worker/recording/chunks.ts";

const real = new TestStore();
beforeAll(() => real.open());
afterAll(() => real.close());

const keyOf = (game: string, device = "d", session = "s"): SessionKey => ({ game, device, session });
const board = (key: SessionKey, seq: number, cell = seq) =>
  telemetry(key, "board", { seq, t: seq * 100, cols: 1, cells: [cell] });

test("a gap shows between its neighbours, and a late message splits it", async () => {
  const key = keyOf("gaps");
  await real.fill([2, 3, 9].map((seq) => board(key, seq)));
  await real.compact();
  await real.fill([6, 6, 3].map((seq) => board(key, seq)));
  expect(await real.store.session(key)).toMatchObject({
    missing: 6,
    messages: 6,
    gaps: [
      { kind: "board", fromSeq: 0, count: 2, fromT: 0, toT: 200 },
      { kind: "board", fromSeq: 4, count: 2, fromT: 300, toT: 600 },
      { kind: "board", fromSeq: 7, count: 2, fromT: 600, toT: 900 },
    ],
  });
});

test("among more sessions than a page of chunks holds, an import knows each message, and a filter finds each kind", async () => {
  const crowd = Array.from({ length: 3 * PAGE_CHUNKS }, (_, i) => board(keyOf("crowd", `d${i}`), 0));
  await real.fill([...crowd, telemetry(keyOf("crowd", "d9"), "event", { t: 0, name: "rare" })]);
  await real.compact();
  const again = real.store.beginImport();
  expect(await again.add(crowd)).toBe(0);
  await again.end();
  const count = async (kind: string) =>
    (await all(real.store.messages({ filter: `playtwin/v1/up/crowd/+/${kind}` }))).length;
  expect([await count("board"), await count("event"), await count("draw")]).toEqual([crowd.length, 1, 0]);
});

test("past the most gaps that it lists, each seq still counts once", async () => {
  const key = keyOf("lossy");
  const sent = MAX_GAPS + 100;
  await real.fill(Array.from({ length: sent }, (_, i) => board(key, 2 * i)));
  await real.compact();
  await real.fill([1, 1, 2].map((seq) => board(key, seq)));
  const session = await real.store.session(key);
  expect([session?.missing, session?.gaps.length]).toEqual([sent - 2, MAX_GAPS]);
  expect((await all(real.store.window(key, { to: 400 }))).map(({ t }) => t).sort()).toEqual([0, 100, 200, 400]);
});

test("a repeated seq is a problem only if its content differs, and by the time that it is committed", async () => {
  const key = keyOf("repeats");
  await real.fill([board(key, 0), board(key, 0)]);
  await real.compact();
  await real.fill([board(key, 0), board(key, 1)]);
  expect(real.problems.list()).toEqual([]);
  await real.fill([board(key, 0, 7), board(key, 1, 7)]);
  await real.open();
  expect(real.problems.list()).toMatchObject([
    {
      source: "playtwin/v1/up/repeats/d/board",
      message: expect.stringMatching(/repeats\/d\/s repeated a seq/),
      count: 2,
    },
  ]);
  const cells = (await all(real.store.window(key, {}))).map(({ payload }) => JSON.parse(`${payload}`).cells[0]);
  expect(cells.sort()).toEqual([0, 1]);
});

test("a repeat is compared with the first of its own session and kind, among others that share its seq", async () => {
  const keys = ["one", "two"].map((session) => keyOf("shared", "d", session));
  const round = (seq: number) =>
    keys.flatMap((key, i) => [board(key, seq, i), telemetry(key, "event", { seq, t: 0, name: `e${i}` })]);
  await real.fill([0, 0, 1, 0, 1, 2, 2].flatMap(round), 3);
  const conflicts = () => real.problems.list().filter(({ source }) => source.includes("/shared/"));
  expect(conflicts()).toEqual([]);
  await real.fill(keys.map((key) => board(key, 2, 7)));
  expect(conflicts()).toHaveLength(2);
  for (const key of keys) expect(await all(real.store.window(key, {}))).toHaveLength(6);
});

test("past a number of devices' topics, the others are still listed", async () => {
  const own = await new TestStore().open();
  const crowd = Array.from({ length: 3000 }, (_, i) => stamped(`playtwin/v1/down/g/d${i}/config`, "{}"));
  await own.fill([stamped("door", "1"), ...crowd, stamped("window", "1")]);
  await own.compact();
  const topics = (await own.store.topics(undefined, { past: 2999, size: 1000 })).map(({ topic }) => topic);
  expect(await own.store.topics(undefined, { past: 3000, size: 1000 })).toHaveLength(3002);
  await own.close();
  expect([topics[0], topics.at(-1), topics.length]).toEqual(["door", "window", 1001]);
});

test("a search of many sessions gives what a sort of all would, however few match", async () => {
  const own = await new TestStore().open();
  const count = 9000;
  const run = (i: number) =>
    telemetry(
      { game: "g", device: `d${i}`, session: "s" },
      "status",
      { t: i % 97, online: true, build: i % 400 === 0 ? "rare" : i < 3000 ? "old" : "new" },
      1e12 + ((i * 7919) % count) * 1000,
    );
  await own.fill(Array.from({ length: count }, (_, i) => run(i)));
  const find = (query: object) => own.store.sessions(listSessions.query.parse(query));
  let newestFirst = await find({});
  expect(new Set(newestFirst.map(({ device }) => device)).size).toBe(count);
  expect(newestFirst.every((one, i) => one.startedAt < (newestFirst[i - 1]?.startedAt ?? Infinity))).toBe(true);
  expect(await find({ search: "RARE" })).toEqual(newestFirst.filter(({ build }) => build === "rare"));
  expect(await find({ build: "old", offset: 2900, limit: 50 })).toEqual(
    newestFirst.filter(({ build }) => build === "old").slice(2900, 2950),
  );
  await own.compact();
  await own.fill([run(1000), run(2000), run(count - 1)]);
  newestFirst = await find({});
  for (const query of [{}, { game: "g" }])
    expect(await find({ ...query, offset: 8500, limit: 3 })).toEqual(newestFirst.slice(8500, 8503));
  const textOf = ({ device, build }) => `g ${device} s ${build}`;
  for (const search of ["77", "ol", "r", "w", "é", "old 9", "old d29", "ld ew", "new 1 d4"]) {
    const found = newestFirst.filter((one) => search.split(" ").every((word) => textOf(one).includes(word)));
    expect(await find({ search, offset: 20, limit: 150 })).toEqual(found.slice(20, 170));
    expect(await find({ search, order: "asc", limit: 150 })).toEqual(found.toReversed().slice(0, 150));
  }
  expect(await find({ sort: "durationMs" })).toEqual(newestFirst.toSorted((a, b) => b.durationMs - a.durationMs));
  for (const sort of ["startedAt", "durationMs", "p95Ms"]) {
    const rising = newestFirst.toSorted((a, b) => (a[sort] ?? 0) - (b[sort] ?? 0));
    for (const offset of [400, count - 200])
      expect(await find({ sort, order: "asc", offset, limit: 300 })).toEqual(rising.slice(offset, offset + 300));
    expect(await find({ sort, order: "asc", build: "rare" })).toEqual(rising.filter(({ build }) => build === "rare"));
  }
  expect(new Set((await all(own.store.messages({}))).map(({ id }) => id)).size).toBe(count + 3);
  const [from, to] = [1e12 + 70_000, 1e12 + 90_000];
  const overlapping = newestFirst.filter((one) => one.startedAt + one.durationMs >= from && one.startedAt < to);
  expect([overlapping.length, await find({ from, to })]).toEqual([21, overlapping]);

  const key = { game: "g", device: "d7", session: "s" };
  for (const note of ['Ünïcode "quoted"', "other words"]) {
    await own.store.labelSession(key, { note, pinned: true });
    expect(await find({ search: note })).toMatchObject([key]);
    await own.fill([run(8)]);
    await own.compact();
    expect([await find({ search: note }), await find({ pinned: "true" })]).toMatchObject([[key], [key]]);
  }
  expect(await find({ search: "quoted" })).toEqual([]);
  await own.close();
});

test("sessions are found, sorted and paged", async () => {
  const runs = [
    { device: "a", build: "1", tags: ["hall"], startedAt: 1000, t: 500, slowMs: 20, errors: 2 },
    { device: "b", build: "2", tags: [], startedAt: 2000, t: 100, slowMs: 50, errors: 0 },
    { device: "c", build: "2", tags: ["hall"], startedAt: 3000, t: 900, errors: 1 },
  ];
  for (const { device, build, tags, startedAt, t, slowMs, errors } of runs) {
    const key = keyOf("search", device);
    real.add(telemetry(key, "status", { t, online: true, build, tags }, startedAt + t));
    const frames = Array.from({ length: 100 }, (_, i) => ({ t: 0, ms: i < 94 ? 10 : slowMs }));
    if (slowMs) real.add(telemetry(key, "profile", { t: 0, frames }));
    for (let i = 0; i < errors; i++) real.add(telemetry(key, "event", { t: 0, name: "crash", level: "error" }));
    if (device === "b") await real.compact();
  }
  await real.store.labelSession(keyOf("search", "b"), { note: "ÜBER slow", pinned: true });
  const found = async (query: Record<string, unknown>): Promise<string> =>
    (await real.store.sessions(listSessions.query.parse({ game: "search", ...query })))
      .map((one) => one.device)
      .join("");
  const cases: [Record<string, unknown>, string][] = [
    [{}, "cba"],
    [{ order: "asc", offset: 1, limit: 1 }, "b"],
    [{ device: "a" }, "a"],
    [{ build: "2", tag: "hall" }, "c"],
    [{ search: "über" }, "b"],
    [{ pinned: "false" }, "ca"],
    [{ from: 1500, to: 3000 }, "ba"],
    [{ sort: "durationMs" }, "cab"],
    [{ sort: "errors" }, "acb"],
    [{ sort: "p95Ms" }, "bac"],
    [{ sort: "p95Ms", order: "asc" }, "abc"],
  ];
  for (const [query, devices] of cases) expect(await found(query), JSON.stringify(query)).toBe(devices);
  const [slow, none] = await real.store.sessionsByKey([keyOf("search", "b"), keyOf("search", "z")]);
  expect(Math.abs((slow?.p95Ms ?? 0) / 50 - 1)).toBeLessThan(0.01);
  expect(none).toBeUndefined();
});

test("a physics window begins at its keyframe, though that lies chunks earlier", async () => {
  const key = keyOf("keys");
  const batch = (seq: number) => ({ seq, t: seq * 100, packed: 1, key: seq % 10 === 0, times: [0], columns: {} });
  await real.fill(
    Array.from({ length: 30 }, (_, seq) => telemetry(key, "physics", { ...batch(seq), pad: "x".repeat(40_000) })),
  );
  await real.compact();
  const times = (await all(real.store.window(key, { from: 1850, to: 2000 }))).map(({ t = 0 }) => t / 100);
  expect(times.sort()).toEqual([10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]);
});

test("long lists of topics, sessions and segments come whole and in order", async () => {
  const sent = Array.from({ length: 2600 }, (_, i) => stamped(`many/${(i * 7) % 1300}`, `${i}`, 5000 + i));
  for (let i = 0; i < 1300; i += 5) {
    await real.fill([...sent.slice(i, i + 5), board(keyOf("many", `d${i}`), 0)]);
    await real.compact();
  }
  await real.open();
  await real.fill(sent.slice(1300));
  const { store } = real;
  const numbers = async (batches: ReturnType<typeof store.messages>) =>
    (await all(batches)).map(({ payload }) => Number(`${payload}`));
  const rising = sent.map((_, i) => i);
  expect(await numbers(store.messages({ filter: "many/#" }))).toEqual(rising);
  expect(await numbers(store.messages({ filter: "many/+", newestFirst: true }))).toEqual(rising.toReversed());
  expect((await numbers(store.latest(await store.topics("many/#"), 6999))).sort((a, b) => a - b)).toEqual(
    rising.slice(700, 2000),
  );
  expect(await store.topics("many/7")).toEqual([
    { topic: "many/7", messages: 2, bytes: 5, firstTime: 5001, lastTime: 6301 },
  ]);
  expect((await store.topics("many/#")).map((topic) => topic.messages)).toEqual(Array(1300).fill(2));
  expect(await store.sessions(listSessions.query.parse({ game: "many" }))).toHaveLength(260);
});

test("a long table is listed whole, either way and up to any limit", async () => {
  const table = real.store.table<number>("long");
  const entries = Array.from({ length: 4500 }, (_, i): [string, number] => [`k/${10_000 + i}`, i]);
  for (const [key, value] of [...entries, ["", -1], ["z", -1]] as const) table.put(key, value);
  expect(await table.list()).toEqual([["", -1], ...entries, ["z", -1]]);
  for (const limit of [0, 2000, 2001, undefined]) {
    expect(await table.list({ prefix: "k/", limit })).toEqual(entries.slice(0, limit));
    expect(await table.list({ prefix: "k/", limit, reverse: true })).toEqual(entries.toReversed().slice(0, limit));
  }
});

test("a read ends with what was stored when it began, whatever is compacted meanwhile", async () => {
  const large = (i: number) => stamped("slow", `${i}`.padEnd(100_000));
  await real.fill(Array.from({ length: 20 }, (_, i) => large(i)));
  const read: number[] = [];
  for await (const batch of real.store.messages({ filter: "slow" })) {
    read.push(...batch.map(({ payload }) => Number(`${payload}`)));
    real.add(large(-1));
    await real.compact();
  }
  expect(read).toEqual(Array.from({ length: 20 }, (_, i) => i));
});

test("the totals of topics are those of the moment at which they were asked for", async () => {
  const round = Array.from({ length: 3000 }, (_, i) => stamped(`busy/${i}`, "x"));
  await real.fill(round);
  await real.compact();
  const totals = real.store.topics("busy/#");
  await new Promise(setImmediate);
  await Promise.all([real.fill([stamped("busy/new", "x"), ...round], Infinity), real.compact()]);
  expect((await totals).map((topic) => topic.messages)).toEqual(Array(3000).fill(1));
});

test("the same file imported twice at once is stored once, with its identical lines", async () => {
  const lines = [stamped("twice", "x", 1), stamped("twice", "x", 1), stamped("twice", "y", 1)];
  const run = async (): Promise<number> => {
    const importing = real.store.beginImport();
    const added = (await importing.add(lines.slice(0, 1))) + (await importing.add(lines.slice(1)));
    await importing.end();
    return added;
  };
  expect(await Promise.all([run(), run()])).toEqual([3, 0]);
});
