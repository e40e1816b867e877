// A longer run, or another seed: PLAYTWIN_FAULT_ROUNDS=300 PLAYTWIN_FAULT_SEED=7 npx vitest run tests/console/faults

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pass } from "node:timers/promises";
import mqtt from "mqtt";
import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openConnection } from "../../dashboard/data/mqtt-connection.ts";
import { SessionLoader } from "../../dashboard/data/session-loader.ts";
import { startBot as start2048 } from "../../game-client/2048/bot.ts";
import { startDisplay } from "../../game-client/engine/display.ts";
import { startBot as startSlingshot } from "../../game-client/slingshot/bot.ts";
import { createApi } from "../../shared/api/client.ts";
import { listCommands, sendCommand } from "../../shared/api/commands.ts";
import { getTwin } from "../../shared/api/devices.ts";
import { listProblems } from "../../shared/api/problems.ts";
import { getSession, getState } from "../../shared/api/sessions.ts";
import { toPlainPhysics } from "../../shared/kinds/physics/body-frame.ts";
import { sessionPath } from "../../shared/protocol/topics.ts";
import { twinAt } from "../../shared/timeline/twin.ts";
import { worldOf } from "../../shared/world/world-steps.ts";
import { scratchDir, startConsole } from "../support/console.ts";
import { DAY_MS, HostClock } from "../support/host-clock.ts";
import { insist } from "../support/insist.ts";
import { startProxy } from "../support/proxy.ts";
import { recorded, recordedSession } from "../support/recorded.ts";
import { runSql } from "../support/store.ts";
import { harmPage } from "../support/store-damage.ts";
import { visit } from "../support/visitors.ts";

const SEED = Number(process.env.PLAYTWIN_FAULT_SEED ?? 1);
const ROUNDS = Number(process.env.PLAYTWIN_FAULT_ROUNDS ?? 18);
const generator = xoroshiro128plus(SEED);
generator.jump();
const below = (end) => uniformInt(generator, 0, end - 1);

/** `cramped` has an outbox too small for any outage, so it must lose messages and count them. */
const DEVICES = ["2048/tcp", "2048/ws", "2048/qos1", "2048/cramped", "slingshot/tcp", "slingshot/ws"];
const bots = new Map();
const proxies = {};
const cleanUps = [];
const clock = new HostClock(5);
let visitors = 0;
let plainBoards = 0;
/** How many the camera has taken, and the numbers of those that were acknowledged. */
const pictures = { taken: 0, acknowledged: [] };
let playtwin;
let colleague;
/** One request for each round, from an operator on the dashboard's bad connection. */
const requests = [];

/** Starts a bot behind a proxy, and notes what its game hands to the SDK: the truth. */
async function addBot(path) {
  const [game, device] = path.split("/");
  const player = await (game === "2048" ? start2048 : startSlingshot)({
    url: (device === "ws" ? proxies.ws : proxies.tcp).url,
    device,
    reconnectMs: 200,
    profileBatchMs: 200,
    maxQos: device === "qos1" ? 1 : 2,
    maxOutboxBytes: device === "cramped" ? 4000 : undefined,
    onProblem: () => {},
  });
  if (game === "2048") player.autoplay(20);
  const { twin } = player;
  const told = { board: [], physics: [] };
  for (const kind of Object.keys(told)) {
    const send = twin[kind];
    twin[kind] = (value) => {
      told[kind].push(structuredClone(value));
      send(value);
    };
  }
  bots.set(path, { player, twin, told, key: { game, device, session: twin.session } });
}

/** Sends earlier telemetry again, late and out of order, as a second broker in the path might. */
async function startRepeater() {
  const client = await mqtt.connectAsync(playtwin.mqttUrl, { reconnectPeriod: 100 });
  cleanUps.push(() => client.endAsync(true));
  const heard = [];
  client.on("error", () => {});
  client.on("message", (topic, payload) => topic.endsWith("/status") || heard.push([topic, payload]));
  await client.subscribeAsync("playtwin/v1/up/#");
  return () => {
    for (let i = 0; i < 30 && heard.length > 0; i++) client.publish(...heard[below(heard.length)], { qos: 1 });
  };
}

const pictureOf = (number) => createHash("shake256", { outputLength: 40_000 }).update(`${number}`).digest();

/** Returns what sends a burst of large payloads, which the next fault may meet on their way. */
async function startCamera() {
  const client = await mqtt.connectAsync(playtwin.mqttUrl, { reconnectPeriod: 100 });
  cleanUps.push(() => client.endAsync(true));
  client.on("error", () => {});
  return () => {
    for (let i = 0; i < 6; i++) {
      const number = pictures.taken++;
      client.publish("camera", pictureOf(number), { qos: 1 }, (error) => error || pictures.acknowledged.push(number));
    }
  };
}

/** More players than the retained messages have room for come and go. */
async function crowd() {
  const client = await mqtt.connectAsync(playtwin.mqttUrl, { reconnectPeriod: 0 });
  visitors += 150;
  await visit(client, visitors - 150, visitors, 4000);
  await client.endAsync();
}

/** Harms a page that holds nothing of its own: an index, a part of the catalogue, or the top of a tree. */
async function damageStore() {
  await playtwin.stop(below(2) === 0 ? "SIGKILL" : "SIGTERM");
  const sql = `SELECT json_group_array(pageno) FROM dbstat WHERE pageno > 1 AND name != 'sqlite_schema' AND (pagetype = 'internal' AND name NOT IN ('chunkData', 'bundles')
    OR name LIKE '%List%' OR name LIKE 'sqlite_autoindex%' OR name IN ('chunks', 'topics', 'segments', 'progress'))`;
  // It cannot be listed while earlier damage is yet to be met.
  const pages = JSON.parse(await runSql(playtwin.dataDir, "", sql).catch(() => "[]"));
  if (pages.length > 0)
    harmPage(playtwin.dataDir, below(2) === 0 ? "zero" : "noise", pages[below(pages.length)], below);
  await playtwin.start();
}

/** The console stands still, and wakes to find that an hour has passed. */
async function suspend() {
  process.kill(playtwin.pid, "SIGSTOP");
  await pass(200 + below(500));
  clock.sleep(DAY_MS / 24);
  process.kill(playtwin.pid, "SIGCONT");
}

/** A plain device without sessions boots again, and puts what it likes in one `t`. Returns once it is acknowledged. */
async function bootWithStrayTime() {
  const client = await mqtt.connectAsync(playtwin.mqttUrl, { reconnectPeriod: 0 });
  const say = (kind, value) =>
    client.publishAsync(`playtwin/v1/up/plain/desk/${kind}`, JSON.stringify(value), { qos: 1 });
  await say("status", { online: true, conn: `boot ${plainBoards}` });
  for (const t of [10, [4e12, 1e15, 9e8][below(3)], 20]) await say("board", { t, cols: 1, cells: [++plainBoards] });
  await client.endAsync();
}

async function fillDisk() {
  if (!existsSync("/usr/bin/prlimit")) return;
  const limit = (bytes) => execFileSync("prlimit", ["--pid", `${playtwin.pid}`, `--fsize=${bytes}:`]);
  limit(1);
  await pass(200 + below(500));
  limit("unlimited");
}

async function playUnderFaults() {
  const repeat = await startRepeater();
  const takePictures = await startCamera();
  const all = (faults) => {
    for (const proxy of Object.values(proxies)) proxy.set(faults);
  };
  const faults = [
    () => Object.values(proxies)[below(3)].cut(),
    () => all({ delayMs: below(80), jitterMs: below(120) }),
    () => all({ cutAfterMs: [20, 400] }),
    () => all({ outage: "silent" }),
    () => all({ outage: "refuse" }),
    repeat,
    () => playtwin.restart("SIGKILL"),
    () => playtwin.restart("SIGTERM"),
    async () => {
      clock.setOff((below(2) === 0 ? -1 : 1) * DAY_MS);
      await pass(200 + below(500));
      clock.setOff(0);
    },
    suspend,
    bootWithStrayTime,
    crowd,
    damageStore,
    fillDisk,
  ];
  const stopPlaying = startDisplay(() => {
    for (const { player } of bots.values()) player.loop.tick(performance.now());
  });
  const operator = createApi({ server: proxies.dashboard.url, fetch });
  // Drawn without replacement, so that even a short run has every fault.
  let bag = [];
  for (let round = 0; round < ROUNDS; round++) {
    if (bag.length === 0) bag = [...faults];
    const call = {
      params: { game: "away", device: "desk" },
      body: { name: "count", args: { round }, ttlMs: DAY_MS },
    };
    requests.push(insist((key) => operator(sendCommand, { ...call, key, signal: AbortSignal.timeout(3000) })));
    takePictures();
    await bag.splice(below(bag.length), 1)[0]();
    await pass(100 + below(500));
    if (below(3) > 0) all({});
    await pass(below(400));
  }
  all({});
  stopPlaying();
  await Promise.all(requests);
}

const asJson = (value) => JSON.parse(JSON.stringify(value));
const toMillimetres = ({ step, bodies }) => ({
  step,
  bodies: Object.fromEntries(
    bodies.map(({ id, position }) => [id, [position.x, position.y].map((m) => Math.round(m * 1000) + 0)]),
  ),
});

beforeAll(
  async () => {
    [playtwin, colleague] = await Promise.all([
      startConsole({ nodeArgs: clock.nodeArgs, args: ["--max-retained-bytes", "500000"] }),
      startConsole(),
    ]);
    for (const [name, url] of Object.entries({ tcp: playtwin.mqttUrl, ws: playtwin.wsUrl, dashboard: playtwin.url })) {
      proxies[name] = await startProxy(url, { seed: below(2 ** 30) });
    }
    for (const path of DEVICES) await addBot(path);
    await Promise.all([...bots.values()].map(({ twin }) => twin.flush()));

    const connection = openConnection(`${proxies.dashboard.url.replace("http", "ws")}/mqtt`, { reconnectPeriod: 200 });
    const api = createApi({ server: proxies.dashboard.url, fetch });
    for (const bot of bots.values()) bot.loader = new SessionLoader({ api, connection, key: bot.key });
    cleanUps.push(() => connection.close(), ...[...bots.values()].map((bot) => () => bot.loader.close()));

    await playUnderFaults();
    await Promise.all([...bots.values()].map(({ twin }) => twin.flush().then(() => twin.close())));
    const file = join(scratchDir(), "all.mcap");
    expect(await playtwin.cli("export", file)).toMatchObject({ code: 0 });
    expect(await colleague.cli("import", file)).toMatchObject({ code: 0 });
  },
  120_000 + ROUNDS * 5000,
);

afterAll(async () => {
  for (const cleanUp of cleanUps) await cleanUp();
  await Promise.all([playtwin, colleague, ...Object.values(proxies)].map((part) => part.close()));
});

describe.each(DEVICES)(`after ${ROUNDS} rounds of faults from seed ${SEED}, %s`, (path) => {
  test("has a twin that equals its game's true state", async () => {
    const { key, player, told } = bots.get(path);
    const twin = await playtwin.api(getTwin, { params: key });
    expect(twin).toMatchObject({ online: false, session: key.session });
    if (key.game === "2048")
      expect(twin.board).toMatchObject({ cells: player.position.cells, score: player.position.score });
    else expect(toMillimetres(twin.physics)).toEqual(toMillimetres(told.physics.at(-1)));
  });

  test("has each message once, or counted as lost", async () => {
    const { key, twin, told } = bots.get(path);
    const { missing, gaps } = await playtwin.api(getSession, { params: key });
    // The game also counts a message that it dropped while only the acknowledgement was missing.
    expect(missing).toBeLessThanOrEqual(twin.lost.outboxFull ?? 0);
    expect(missing > 0).toBe(key.device === "cramped");

    const { timeline } = await recordedSession(playtwin, key);
    const isLost = (seq) =>
      gaps.some(({ kind, fromSeq, count }) => kind === "board" && seq >= fromSeq && seq < fromSeq + count);
    // The opening board was sent before the notes began.
    const boards = timeline.range("board").filter(({ seq }) => seq > 0);
    expect(boards.map(({ value }) => value.cells)).toEqual(
      told.board.filter((_, i) => !isLost(i + 1)).map(({ cells }) => cells),
    );
    expect(worldOf(timeline).steps(0, Infinity).map(toPlainPhysics).map(toMillimetres)).toEqual(
      told.physics.map(toMillimetres),
    );
    expect(told.board.length + told.physics.length).toBeGreaterThan(20);
  });

  test("is the same live, in replay, and exported and imported", async () => {
    const { key, loader } = bots.get(path);
    const { durationMs, gaps } = await playtwin.api(getSession, { params: key });
    expect(await colleague.api(getSession, { params: key })).toMatchObject({ durationMs, gaps });

    const live = [0, 1000, 3000].map((agoMs) => ({ t: durationMs - agoMs }));
    const replayed = Array.from({ length: 8 }, () => ({ t: below(Math.floor(durationMs)), seek: true }));
    for (const { t, seek } of [...live, ...replayed]) {
      const state = await playtwin.api(getState, { params: key, query: { t } });
      expect(await colleague.api(getState, { params: key, query: { t } })).toEqual(state);
      if (seek) loader.focus(t);
      const { session, desired, manifest } = state;
      await expect
        .poll(() => loader.ready && asJson({ ...twinAt(loader.timeline, t), session, desired, manifest }))
        .toEqual(state);
    }
  });
});

test("each request of the operator was done once, however often it had to be sent", async () => {
  const commands = await playtwin.api(listCommands, { query: { game: "away", limit: 2 * ROUNDS } });
  const rounds = commands.map(({ args }) => args.round).sort((a, b) => a - b);
  const areDone = await Promise.all(requests);
  expect(rounds).toEqual([...areDone.keys()].filter((round) => areDone[round] || rounds.includes(round)));
  expect(rounds.length).toBeGreaterThan(ROUNDS / 2);
});

test("the plain device's twin has its last board, whatever it said of the time", async () => {
  const twin = await playtwin.api(getTwin, { params: { game: "plain", device: "desk" } });
  expect(twin.board.cells).toEqual([plainBoards]);
});

test("every large payload that was acknowledged is recorded", async () => {
  const acknowledged = [...pictures.acknowledged];
  const found = new Set((await recorded(playtwin, "camera")).map(({ payloadBase64 }) => payloadBase64));
  expect(acknowledged.filter((number) => !found.has(pictureOf(number).toString("base64")))).toEqual([]);
  expect(acknowledged.length).toBeGreaterThan(pictures.taken / 2);
});

test("no fault made a message unreadable or changed its content", async () => {
  const problems = await playtwin.api(listProblems);
  expect(
    problems.filter(
      ({ source, message }) =>
        /^playtwin\/(?!v1\/up\/plain\/)/.test(source) || /has lost|Retained messages/.test(message),
    ),
  ).toEqual([]);
  const verdicts = await Promise.all(
    [...bots.values()].map(({ key }) => playtwin.cli("verify", ...sessionPath(key).split("/"))),
  );
  expect(verdicts.filter(({ code }) => code === 1)).toEqual([]);
});
