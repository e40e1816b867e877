import { spawnSync } from "node:child_process";
import mqtt, { type MqttClient } from "mqtt";
import { connect } from "playtwin/sdk";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { lacks } from "../../scripts/programs.ts";
import { getAlert, putAlert } from "../../shared/api/alerts.ts";
import { getDetail, listDetail, putDetail } from "../../shared/api/detail.ts";
import { getTwin, listDevices } from "../../shared/api/devices.ts";
import { listProblems } from "../../shared/api/problems.ts";
import { exportFrames, getComparison, getProfile } from "../../shared/api/profiles.ts";
import { listRollouts, startRollout } from "../../shared/api/rollouts.ts";
import { getSession, getState } from "../../shared/api/sessions.ts";
import { feedTopic, upTopic, watchTopic } from "../../shared/protocol/topics.ts";
import { scratchDir, startConsole, type TestConsole } from "../support/console.ts";
import { startMosquitto } from "../support/mosquitto.ts";
import { startProxy } from "../support/proxy.ts";

const game = "held";
let server: TestConsole;
let operator: MqttClient;
const told: { device: string; payload: object }[] = [];
const poll = <T>(read: () => T) => expect.poll(read, { timeout: 20_000 });

beforeAll(async () => {
  server = await startConsole();
  await server.api(putDetail, { params: { game }, body: { mode: "on-demand" } });
  operator = await mqtt.connectAsync(server.mqttUrl);
  operator.on("message", (topic, payload) => {
    if (topic.endsWith("/detail")) told.push({ device: topic.split("/")[4], payload: JSON.parse(`${payload}`) });
  });
  await operator.subscribeAsync("playtwin/v1/down/+/+/detail");
});

afterAll(async () => {
  await server.close();
  await operator.endAsync(true);
});

/** A game on a clock of its own, whose one body is at x = the time in seconds. Each frame has 4 ms of Update. */
function start(device: string, options = {}, to = server) {
  let t = 0;
  const twin = connect({ url: to.mqttUrl, game, device, storage: false, reconnectMs: 50, now: () => t, ...options });
  onTestFinished(() => twin.close({ timeoutMs: 0 }));
  const params = { game, device, session: twin.session, ...("game" in options && { game: options.game as string }) };
  const session = () => to.api(getSession, { params });
  return {
    twin,
    params,
    session,
    play(ms: number, frameMs = 20) {
      for (const endT = t + ms; t < endT; t += frameMs - 4) {
        twin.profiler.beginFrame();
        twin.profiler.counter("second", t / 1000);
        twin.physics({ bodies: [{ id: 1, position: { x: t / 1000, y: 0 } }] });
        twin.profiler.begin("Update");
        t += 4;
        twin.profiler.end();
      }
    },
    holds: (holding = true) =>
      poll(() =>
        session().then(
          (one) => one.holding ?? false,
          () => undefined,
        ),
      ).toBe(holding),
    xAt: async (t: number) => (await to.api(getState, { params, query: { t } })).physics?.bodies[0].position.x,
    profile: (query = {}) => to.api(getProfile, { params, query }),
  };
}

async function watch(key, url = server.mqttUrl) {
  const client = await mqtt.connectAsync(url, { reconnectPeriod: 0 });
  onTestFinished(() => client.endAsync(true));
  await client.subscribeAsync(watchTopic(key));
  return client;
}

test("the mode is full until it is set, is checked, and is told by the command", async () => {
  expect(await server.api(getDetail, { params: { game: "other" } })).toEqual({ mode: "full" });
  await expect(server.api(putDetail, { params: { game }, body: { mode: "some" as never } })).rejects.toThrow(/mode/);
  await expect(server.api(getDetail, { params: { game: "a b" } })).rejects.toThrow(/1 to 64/);
  expect((await server.cli("detail", game)).stdout).toBe("on-demand\n");
});

test("in full, a device is told nothing and holds nothing, watched or not", async () => {
  const one = start("whole", { game: "other" });
  await watch(one.params);
  one.play(1000);
  await one.twin.flush();
  expect(await one.session()).toMatchObject({ kinds: ["status", "manifest", "physics", "profile", "reported"] });
  expect(await one.session()).not.toHaveProperty("unsent");
  expect(told.filter(({ device }) => device === "whole")).toEqual([]);
});

test("a watcher gets the seconds before, each frame counts once, and a watcher that vanishes ends it", async () => {
  const one = start("watched");
  await one.holds();
  // As Fleet's wall and a tool with a wildcard do.
  await operator.subscribeAsync([feedTopic(one.params, "physics"), "$playtwin/watch/#"]);
  one.play(40_000);
  await one.twin.flush();
  const held = await one.profile();
  expect(held).toMatchObject({ frames: 1999, heldFrames: 1999, zones: [], frameMs: { mean: 20 } });
  expect(await server.api(getTwin, { params: one.params })).toMatchObject({ physics: null, holding: true });
  expect(await server.api(listDevices, { query: one.params })).toMatchObject([{ activity: "drawing", holding: true }]);
  expect((await one.session()).messages).toBeLessThan(20);

  const watcher = await watch(one.params);
  await one.holds(false);
  await one.twin.flush();
  expect([await one.xAt(20_000), await one.xAt(30_000), await one.xAt(39_000)]).toEqual([undefined, 30, 39]);
  const { frames, heldFrames = 0, zones, frameMs } = await one.profile();
  expect([frames, frameMs]).toEqual([held.frames, held.frameMs]);
  expect(zones).toMatchObject([{ name: "Update", calls: frames - heldFrames }]);
  expect(await one.profile({ from: 30_000, to: 39_000 })).toMatchObject({ frames: 450, zones: [{ totalMs: 1800 }] });
  const csv = await server.api(exportFrames, { params: one.params, query: { from: 30_020, to: 30_060 } });
  expect((await csv.text()).trim().split("\n").slice(1)).toEqual(["30020,20,,,30.02,4", "30040,20,,,30.04,4"]);

  watcher.stream.destroy();
  await one.holds();
  one.play(20_000);
  // The last frame is still open. Without a message at the clock's end, a later heartbeat would lengthen the session.
  one.twin.event("played");
  await one.twin.flush();
  const session = await one.session();
  expect(session).toMatchObject({ durationMs: 60_000, missing: 0, gaps: [], unsent: [{ fromT: 0 }, { toT: 60_000 }] });
  expect(session.unsent?.[0].toT).toBeLessThanOrEqual(30_000);
  expect([await one.xAt(39_000), await one.xAt(50_000)]).toEqual([39, undefined]);

  const [file, other] = [`${scratchDir()}/held.jsonl`, await startConsole()];
  onTestFinished(() => other.close());
  await server.cli("export", "--session", `${game}/watched/${one.twin.session}`, file);
  await other.cli("import", file);
  expect(await other.api(getSession, { params: one.params })).toMatchObject({ missing: 0, unsent: session.unsent });
  expect(await other.api(getState, { params: one.params })).toMatchObject({ physics: null, holding: true });
  expect(await server.api(listProblems, {})).toEqual([]);

  // An import has the journal compacted, and the store then knows its pace.
  await server.cli("import", file);
  const whole = (await server.api(listDetail, {})).games.find((one) => one.game === "other");
  expect(whole?.days["on-demand"]).toBeGreaterThan(whole?.days.full ?? Infinity);
});

test.each([
  ["an error", (one) => one.twin.event("boom", {}, "error"), 0],
  ["a report", (one) => one.twin.report({ note: "odd" }), 0],
  ["a hitch", (one) => one.play(100, 100), 100],
  ["a long freeze", (one) => one.play(25_000, 25_000), 25_000],
])("%s brings the 10 s before it, also from a device that is offline then", async (what, happen, lastsMs) => {
  const proxy = await startProxy(server.mqttUrl);
  onTestFinished(() => proxy.close());
  const one = start(what.replaceAll(" ", "-"), { url: proxy.url, dashboardUrl: server.url });
  await one.holds();
  proxy.set({ outage: "refuse" });
  await poll(() => one.twin.connection.state).toBe("offline");
  one.play(30_000);
  happen(one);
  one.play(30_000);
  proxy.set({});
  await one.twin.flush();
  expect(await Promise.all([10_000, 20_000, 29_980, 55_000 + lastsMs].map(one.xAt))).toEqual([
    undefined,
    20,
    29.98,
    undefined,
  ]);
  expect(await one.profile({ from: 20_000, to: 30_000 })).toMatchObject({ frames: 500, zones: [{ calls: 500 }] });
  expect(await one.session()).toMatchObject({ missing: 0, holding: true });
});

test("an error that ends the process leaves its detail for the next run", async () => {
  const options = { url: server.mqttUrl, game, device: "crash", storage: scratchDir() };
  const script = `import { connect } from "playtwin/sdk";
    let t = 0;
    const twin = connect({ ...${JSON.stringify(options)}, now: () => t });
    const holds = async () => (await (await fetch("${server.url}/api/devices/${game}/crash")).json()).holding;
    while (!(await holds()));
    for (; t < 30000; t += 20) twin.physics({ bodies: [{ id: 1, position: { x: t / 1000, y: 0 } }] });
    console.log(twin.session);
    setTimeout(() => { throw new Error("the end"); });`;
  const { status, stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", script], { timeout: 30_000 });
  expect(status).toBe(1);
  await start("crash", options).twin.flush();
  const params = { ...options, session: `${stdout}`.trim() };
  const xAt = async (t) => (await server.api(getState, { params, query: { t } })).physics?.bodies[0].position.x;
  await poll(() => Promise.all([5000, 20_000, 29_980].map(xAt))).toEqual([undefined, 20, 29.98]);
});

test("summaries are enough for an alert, a rollout and Compare to find a change that slows the frames", async () => {
  const [params, rule] = [{ game: "slowed" }, { name: "slowed" }];
  await server.api(putDetail, { params, body: { mode: "on-demand" } });
  await server.api(putAlert, { params: rule, body: { when: "lowFps", ...params, fps: 35, forMs: 0 } });
  const one = start("kiosk", { ...params, config: { frameMs: 16 } });
  await one.holds();
  one.play(20_000, 16);
  await one.twin.flush();
  expect(await server.api(getAlert, { params: rule })).toMatchObject({ state: "ok" });

  // Frames of 32 ms are no hitches, so nothing brings the detail.
  await server.api(startRollout, { params, body: { values: { frameMs: 32 }, stages: [100], holdMs: 2000 } });
  await poll(() => one.twin.config.frameMs).toBe(32);
  const playing = setInterval(() => one.play(1600, 32), 100);
  onTestFinished(() => clearInterval(playing));
  await poll(() => server.api(getAlert, { params: rule })).toMatchObject({ state: "firing" });
  await poll(() => server.api(listRollouts, { params })).toMatchObject([
    { state: "rolledBack", reason: expect.stringMatching(/Slower frames: p95 is 32.0 ms .* against 16\.\d ms/) },
  ]);
  clearInterval(playing);
  one.play(20_000, 32);
  await one.twin.flush();

  const range = (fromT: number) => `session:kiosk/${one.twin.session}@${fromT}-${fromT + 18_000}`;
  const compared = await server.api(getComparison, { params, query: { a: range(1000), b: range(21_000) } });
  expect(compared.verdict).toBe("slower");
  const { frames, heldFrames } = await one.profile();
  expect(heldFrames).toBe(frames);
});

test("a client that does not know the kind is told once, and all that it sends is shown", async () => {
  const key = { game, device: "plain" };
  for (let i = 0; i < 3; i++) await operator.publishAsync(upTopic(key, "status"), '{"online":true}', { qos: 1 });
  await operator.publishAsync(upTopic(key, "physics"), '{"bodies":[{"id":1,"position":{"x":2,"y":0}}]}', { qos: 1 });
  expect((await server.api(getTwin, { params: key })).physics?.bodies).toHaveLength(1);
  await poll(() => told.filter(({ device }) => device === "plain")).toEqual([
    { device: "plain", payload: { mode: "on-demand" } },
  ]);
});

test.skipIf(lacks("mosquitto"))(
  "through another broker, the mode outlasts a kill, and full reaches a device that was away",
  async () => {
    const broker = await startMosquitto();
    onTestFinished(() => broker.close());
    const [own, proxy] = await Promise.all([
      startConsole({ args: ["--upstream", broker.url] }),
      startProxy(broker.url),
    ]);
    onTestFinished(() => Promise.all([own.close(), proxy.close()]).then(() => {}));
    await own.api(putDetail, { params: { game }, body: { mode: "on-demand" } });
    await own.restart("SIGKILL");
    const one = start("far", { url: proxy.url }, own);
    await one.holds();
    const watcher = await watch(one.params, own.mqttUrl);
    await one.holds(false);
    await watcher.endAsync();
    await one.holds();

    proxy.set({ outage: "refuse" });
    await poll(async () => (await own.api(getTwin, { params: one.params })).online).toBe(false);
    await own.api(putDetail, { params: { game }, body: { mode: "full" } });
    proxy.set({});
    await one.holds(false);
    one.play(1000);
    await poll(() => one.xAt(500)).toBe(0.5);
  },
);
