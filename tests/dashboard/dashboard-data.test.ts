import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { openConnection } from "../../dashboard/data/mqtt-connection.ts";
import { createSessionStore } from "../../dashboard/data/session-store.ts";
import { WallFeed } from "../../dashboard/data/worker/wall-feed.ts";
import { getSession, getState, getWindow } from "../../shared/api/sessions.ts";
import { sessionPath, upTopic } from "../../shared/protocol/topics.ts";
import { startConsole } from "../support/console.ts";
import { gzipped, packedSteps, worldScene, worldStep } from "../support/moving-world.ts";
import { mqttClient, unique } from "../support/mqtt-clients.ts";
import { startProxy } from "../support/proxy.ts";

const HOUR_MS = 3_600_000;
let playtwin;

beforeAll(async () => {
  playtwin = await startConsole();
});
afterAll(() => playtwin.close());

async function device() {
  const key = { game: "data", device: unique(), session: "s" };
  const client = await mqttClient(playtwin.mqttUrl);
  const send = (kind, ...payloads) =>
    Promise.all(
      payloads.map((one) => client.publishAsync(upTopic(key, kind), gzipped({ session: "s", ...one }), { qos: 1 })),
    );
  const boards = (times, firstSeq = 0) =>
    send("board", ...times.map((t, i) => ({ t, seq: firstSeq + i, cols: 1, cells: [t] })));
  return { key, send, boards };
}

async function open(key, t?, url = playtwin.wsUrl) {
  const windows = [];
  const api = (endpoint, call) => {
    if (endpoint === getWindow) windows.push(call.query);
    return playtwin.api(endpoint, call);
  };
  const connection = openConnection(url, { reconnectPeriod: 20 });
  const state = createSessionStore({ api, connection, detail: await api(getSession, { params: key }), t }).getState;
  onTestFinished(() => {
    state().close();
    connection.close();
  });
  const ready = () => expect.poll(() => state().ready).toBe(true);
  await ready();
  const cell = () => state().timeline.latestAt("board", state().cursorT)?.value.cells[0];
  return { state, windows, ready, cell, connection };
}

test("a seek in ten hours loads a window and forgets the last one, and the marks of all ten are known", async () => {
  const { key, send, boards } = await device();
  const times = Array.from({ length: 3600 }, (_, i) => i * 10_000);
  await boards(times);
  await send("event", ...[0, 4, 9].map((hours) => ({ t: hours * HOUR_MS + 1, name: `hour ${hours}` })));
  const { state, windows, ready, cell } = await open(key, 9 * HOUR_MS + 15_000);
  expect(cell()).toBe(9 * HOUR_MS + 10_000);
  for (const t of [2 * HOUR_MS + 9999, 7 * HOUR_MS]) {
    state().seek(t);
    await ready();
    expect(cell()).toBe(t - (t % 10_000));
  }
  await expect.poll(() => state().loaded).toEqual({ from: 7 * HOUR_MS - 30_000, to: 7 * HOUR_MS + 30_000 });
  expect(state().timeline.range("board").length).toBeLessThan(10);
  const heavy = windows.filter(({ kinds }) => kinds.includes("board") || kinds.includes("physics"));
  expect(Math.max(...heavy.map(({ from, to }) => to - from))).toBeLessThanOrEqual(60_000);
  await expect.poll(() => state().marks.all.map(({ name }) => name)).toEqual(["hour 0", "hour 4", "hour 9"]);
  await state().step("mark", -1);
  expect(state().cursorT).toBe(4 * HOUR_MS + 1);
});

test("live follows the feed in flat memory, and after a cut connection lacks nothing, not even backlog", async () => {
  const { key, send, boards } = await device();
  await boards([0]);
  const proxy = await startProxy(playtwin.wsUrl);
  onTestFinished(() => proxy.close());
  const { state, cell } = await open(key, undefined, proxy.url);
  await boards(
    Array.from({ length: 1800 }, (_, i) => (i + 1) * 1000),
    1,
  );
  await expect.poll(cell).toBe(1_800_000);
  expect(state().timeline.range("board").length).toBeLessThan(35);

  proxy.set({ outage: "refuse" });
  await boards([1_800_100, 1_800_200], 1801);
  await send("event", { t: 5, name: "backlog" });
  expect(cell()).toBe(1_800_000);
  proxy.set({});
  await expect.poll(cell).toBe(1_800_200);
  await expect.poll(() => state().timeline.range("board", 1_800_000)).toHaveLength(3);
  await expect.poll(() => state().marks.all).toMatchObject([{ name: "backlog" }]);
});

test.each([
  ["numbered", [1000], true],
  ["not numbered", [1000], false],
  ["the first", [], true],
])("a stray t of an hour hides nothing from an open page, the API or a restart: %s", async (_, before, numbered) => {
  const { key, send } = await device();
  let seq = 0;
  const board = (t) => send("board", { t, seq: numbered ? seq++ : undefined, cols: 1, cells: [t] });
  for (const t of [...before, HOUR_MS]) await board(t);
  const { state, cell, connection } = await open(key);
  // The correction comes by the feed, and subscriptions are confirmed in order.
  await new Promise((resolve) => connection.subscribe("nothing", () => {}, resolve));
  await board(1200);
  await expect.poll(() => [cell(), state().cursorT]).toEqual([1200, 1200]);
  const shown = async () => [
    (await playtwin.api(getState, { params: key })).board.cells,
    (await playtwin.api(getSession, { params: key })).durationMs,
  ];
  expect(await shown()).toEqual([[1200], 1200]);
  if (before.length > 0) return;
  await playtwin.restart("SIGKILL");
  expect(await shown()).toEqual([[1200], 1200]);
});

test.each([1200, 50_000])(
  "a page that was cut off while a stray t was corrected follows it too, up to %d",
  async (lastT) => {
    const { key, boards } = await device();
    await boards([1000, HOUR_MS]);
    const proxy = await startProxy(playtwin.wsUrl);
    onTestFinished(() => proxy.close());
    const { state, cell, connection } = await open(key, undefined, proxy.url);
    await new Promise((resolve) => connection.subscribe("nothing", () => {}, resolve));
    expect(cell()).toBe(HOUR_MS);
    proxy.set({ outage: "refuse" });
    await boards([1100, 1150, lastT - 1, lastT], 2);
    proxy.set({});
    await expect.poll(() => [cell(), state().endT, state().timeline.endT]).toEqual([lastT, lastT, lastT]);
    expect(state().timeline.latestAt("board", Infinity).t).toBe(lastT);
  },
);

test("backlog that arrives while the cursor stands still is not held", async () => {
  const { key, send, boards } = await device();
  await boards([HOUR_MS], 500);
  const { state } = await open(key);
  await expect.poll(() => state().loaded.from).toBe(HOUR_MS - 30_000);
  await boards(Array.from({ length: 500 }, (_, i) => i * 1000));
  await send("event", { t: HOUR_MS, name: "last" });
  await expect.poll(() => state().marks.all).toHaveLength(1);
  expect(state().timeline.range("board").length).toBeLessThanOrEqual(2);
});

test("steps go move by move and step by step, across silences and gaps, however quickly they are asked for", async () => {
  const { key, send, boards } = await device();
  await boards([0, 10, 2 * HOUR_MS, 2 * HOUR_MS + 10]);
  await send("physics", ...packedSteps(worldStep, 3, 3000).filter(({ seq }) => seq !== 2));
  const { state } = await open(key);
  const visit = (by, directions) =>
    Promise.all(
      directions.map((way) =>
        state()
          .step(by, way)
          .then(() => state().cursorT),
      ),
    );
  expect(await visit("board", [-1, -1, -1, -1, 1, 1])).toEqual([2 * HOUR_MS, 10, 0, 0, 10, 2 * HOUR_MS]);
  state().seek(165);
  // The batches after the lost one mean nothing until the next keyframe.
  expect(await visit("physics", [1, 1, 1, -1, -1, -1])).toEqual([180, 1000, 1020, 1000, 180, 160]);
});

test("playback keeps its speed, loops a range, and stops at the end", async () => {
  const { key, boards } = await device();
  await boards([0, 20_000]);
  const { state } = await open(key, 0);
  await expect.poll(() => state().loaded.to).toBe(20_000);
  const after = async (ms) => {
    await expect.poll(() => state().ready).toBe(true);
    state().advance(ms);
    return state().cursorT;
  };
  state().play();
  state().setSpeed(0.25);
  expect(await after(400)).toBe(100);
  state().setSpeed(16);
  expect(await after(100)).toBe(1700);
  state().select({ from: 1000, to: 3000 });
  state().setLoop(true);
  expect([await after(50), await after(50), await after(50)]).toEqual([2500, 1000, 1800]);
  state().setLoop(false);
  expect([await after(5000), state().playing]).toEqual([20_000, false]);
});

test("the wall subscribes only to what it shows, and never to frames", async () => {
  const [shown, hidden] = [await device(), await device()];
  await shown.send("scene", { t: 0, ...worldScene });
  await shown.send("physics", ...packedSteps(worldStep, 6, 1500));
  await hidden.boards([7]);
  const connection = openConnection(playtwin.wsUrl);
  onTestFinished(() => connection.close());
  const filters = new Set();
  const subscribe = (filter, ...listeners) => {
    const unsubscribe = connection.subscribe(filter, ...listeners);
    filters.add(filter);
    return () => filters.delete(filter) && unsubscribe();
  };
  const wall = new WallFeed(playtwin.api, { subscribe });
  const next = ({ key }) => expect.poll(() => wall.changes(performance.now()).get(sessionPath(key))?.looks);
  const watched = () => [...filters].map((filter) => filter.split("/").slice(3).join("/"));

  wall.watch([shown.key]);
  await next(shown).toHaveLength(4);
  expect(watched()).toEqual(
    ["board", "scene", "physics", "screen", "holding"].map((kind) => `${shown.key.device}/${kind}`),
  );
  wall.watch([hidden.key]);
  await next(hidden).toContainEqual(expect.objectContaining({ label: 7 }));
  await hidden.boards([8], 1);
  await next(hidden).toContainEqual(expect.objectContaining({ label: 8 }));
  expect(watched().filter((filter) => !filter.startsWith(hidden.key.device))).toEqual([]);
  wall.watch([]);
  expect(watched()).toEqual([]);
});
