import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { openConnection } from "../../dashboard/data/mqtt-connection.ts";
import { createSessionStore } from "../../dashboard/data/session-store.ts";
import { runsOf } from "../../dashboard/data/values/runs.ts";
import { Trace } from "../../dashboard/data/values/trace.ts";
import { getSession } from "../../shared/api/sessions.ts";
import { getValueHistory } from "../../shared/api/values.ts";
import { upTopic } from "../../shared/protocol/topics.ts";
import { watchedAt } from "../../shared/timeline/watched.ts";
import { startConsole } from "../support/console.ts";
import { mqttClient, unique } from "../support/mqtt-clients.ts";

let playtwin;

beforeAll(async () => {
  playtwin = await startConsole();
});
afterAll(() => playtwin.close());

async function device() {
  const key = { game: "trace", device: unique(), session: "s" };
  const client = await mqttClient(playtwin.mqttUrl);
  const watch = (...payloads) =>
    Promise.all(
      payloads.map((one) =>
        client.publishAsync(upTopic(key, "watch"), JSON.stringify({ session: "s", ...one }), { qos: 1 }),
      ),
    );
  async function open(t?) {
    const connection = openConnection(playtwin.wsUrl, { reconnectPeriod: 20 });
    const detail = () => playtwin.api(getSession, { params: key });
    const store = createSessionStore({ api: playtwin.api, connection, detail: await detail(), t });
    onTestFinished(() => {
      store.getState().close();
      connection.close();
    });
    await expect.poll(() => store.getState().ready).toBe(true);
    return { store, refresh: async () => store.setState({ detail: await detail() }) };
  }
  return { watch, open };
}

function traceOf(store, api = playtwin.api) {
  const trace = new Trace(api, store, { of: "watch", name: "hp" }, () => {});
  onTestFinished(() => trace.close());
  return { trace, runs: () => (trace.loading ? [] : runsOf(trace.tiles).map(({ from, value }) => [from, value])) };
}

test("a live page keeps a plain client's oldest key in flat memory", async () => {
  const { watch, open } = await device();
  await watch({ t: 0, values: { level: "cave" } });
  const { store } = await open();
  await watch(...Array.from({ length: 3000 }, (_, i) => ({ t: (i + 1) * 1000, values: { hp: i } })));
  const { timeline } = store.getState();
  await expect.poll(() => Object.fromEntries(watchedAt(timeline, Infinity))).toEqual({ level: "cave", hp: 2999 });
  await expect.poll(() => timeline.range("watch").length).toBeLessThan(40);
});

test("a chart follows the zoom, outlasts a failed request, and takes in backlog that fills a gap", async () => {
  const { watch, open } = await device();
  const hp = (seq, t, hp) => ({ seq, t, values: { hp } });
  await watch(hp(0, 0, 9), hp(1, 1_000_000, 7), hp(3, 3_600_000, 0));
  const { store, refresh } = await open(5000);
  let failures = 1;
  const api = (endpoint, call) =>
    endpoint === getValueHistory && failures-- > 0
      ? Promise.reject(new TypeError("down"))
      : playtwin.api(endpoint, call);
  const { trace, runs } = traceOf(store, api);
  await expect.poll(runs).toEqual([
    [0, 9],
    [1_000_000, 7],
    [3_600_000, 0],
  ]);
  expect(trace.error).toBeUndefined();

  await watch(hp(2, 1_000_001, 3));
  await refresh();
  await expect.poll(runs).toEqual([
    [0, 9],
    [1_000_000, 7],
    [1_000_001, 3],
    [3_600_000, 0],
  ]);
  store.getState().setView({ from: 999_990, to: 1_000_030 });
  await expect.poll(runs).toEqual([
    [999_984, 9],
    [1_000_000, 7],
    [1_000_001, 3],
  ]);
});
