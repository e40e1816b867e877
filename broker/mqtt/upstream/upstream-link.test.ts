import { expect, onTestFinished, test } from "vitest";
import { brokerInProcess } from "../../../tests/support/broker.ts";
import { modelStore } from "../../../tests/support/model-store.ts";
import { allHeard, mqttClient, payloads, publishPacket } from "../../../tests/support/mqtt-clients.ts";
import { scriptedBroker } from "../../../tests/support/scripted-broker.ts";
import { startUpstream } from "../upstream.ts";
import { Echoes } from "./echoes.ts";
import { readFilters } from "./settings.ts";

type Console = Awaited<ReturnType<typeof brokerInProcess>>;

const COMMAND = { topic: "playtwin/v1/down/g/d/command", payload: Buffer.from("x"), qos: 2, retain: false } as const;

const SILENT = { on: (packet) => packet.cmd === "publish" };

async function link(parts: Console, url: string) {
  const upstream = await startUpstream({ urls: [url], topics: ["#"], maxQos: 2 }, parts);
  onTestFinished(() => upstream.close());
  upstream.connect();
  await expect.poll(() => upstream.state.connected).toBe(true);
  return upstream;
}

test("nothing is acknowledged or forwarded upstream before it is stored, and one commit serves many", async () => {
  const [parts, other] = await Promise.all([brokerInProcess(), scriptedBroker(SILENT)]);
  await link(parts, other.url);
  const startDisk = parts.store.stopDisk();
  other.send(publishPacket("a", "2", { qos: 2, messageId: 2 }), publishPacket("a", "1", { qos: 1, messageId: 1 }));
  void parts.broker.publish(COMMAND);
  await expect.poll(() => parts.store.lastId).toBe(3);
  await mqttClient(other.url);
  expect(["puback", "pubrec", "publish"].map(other.count)).toEqual([0, 0, 0]);
  startDisk();
  await expect.poll(() => ["puback", "pubrec", "publish"].map(other.count)).toEqual([1, 1, 1]);
});

test("a QoS 2 message sent again after a restart is recorded once, but a new one under its id is not lost", async () => {
  const [parts, other] = await Promise.all([brokerInProcess(), scriptedBroker(SILENT)]);
  const first = await link(parts, other.url);
  const packet = publishPacket("a", "once", { qos: 2, messageId: 5 });
  other.send(packet);
  await expect.poll(() => other.count("pubrec")).toBe(1);
  await first.close();
  await link(parts, other.url);
  other.send({ ...packet, dup: true });
  await expect.poll(() => other.count("pubrec")).toBe(2);
  expect(parts.store.lastId).toBe(1);
  other.send({ ...packet, payload: "new" }, { cmd: "pubrel", messageId: 5 }, { ...packet, payload: "new" });
  await expect.poll(() => other.count("pubrec")).toBe(4);
  expect([parts.store.lastId, other.count("pubcomp")]).toEqual([3, 1]);
});

test("at most 20 messages are in flight upstream, and those that an outage cuts off are counted, not sent late", async () => {
  const [parts, other] = await Promise.all([brokerInProcess(), scriptedBroker(SILENT)]);
  const upstream = await link(parts, other.url);
  await Promise.all(Array.from({ length: 30 }, () => parts.broker.publish(COMMAND)));
  await expect.poll(() => other.count("publish")).toBe(20);
  other.drop();
  await expect.poll(() => [other.count("subscribe"), upstream.state.connected]).toEqual([2, true]);
  expect(parts.problems.list()).toContainEqual(
    expect.objectContaining({ count: 30, message: expect.stringMatching(/forwarded/) }),
  );
  expect(other.count("publish")).toBe(20);
});

test("two consoles that follow each other make no loop", async () => {
  const [a, b] = await Promise.all([brokerInProcess(), brokerInProcess()]);
  await Promise.all([link(a, b.mqttUrl), link(b, a.mqttUrl)]);
  const watcher = await mqttClient(b.mqttUrl);
  await watcher.subscribeAsync("#");
  await a.broker.publish({ ...COMMAND, topic: "plain", payload: Buffer.from("plain") });
  await a.broker.publish(COMMAND);
  // The command comes by both links: once followed, once forwarded.
  await expect.poll(() => watcher.heard).toHaveLength(3);
  await allHeard(await mqttClient(a.mqttUrl));
  expect(payloads(await allHeard(watcher)).sort()).toEqual(["plain", "x", "x"]);
});

test("an echo is known after a restart and for a minute's repeats; later, the same message is news", async () => {
  const table = modelStore().table<never>("echoes");
  let now = 1e12;
  new Echoes(table, () => now).expect(COMMAND);
  const echoes = new Echoes(table, () => now);
  await echoes.load();
  now += 3_600_000;
  expect([echoes.take({ ...COMMAND, payload: Buffer.from("y") }), echoes.take(COMMAND), echoes.take(COMMAND)]).toEqual([
    false,
    true,
    true,
  ]);
  now += 60_000;
  expect(echoes.take(COMMAND)).toBe(false);
  echoes.expect({ ...COMMAND, topic: "other" });
  expect(await table.list()).toHaveLength(1);
});

test("filters that are malformed or overlap are refused by name", () => {
  expect(readFilters(["a/+", "a/+", "a", "b/#", "c/+/d", "$SYS/#"])).toHaveLength(5);
  expect(readFilters(["#", "$SYS/#"])).toHaveLength(2);
  expect(() => readFilters(["a/#/b"])).toThrow(/"a\/#\/b": must be an MQTT filter/);
  for (const pair of [
    ["a/#", "a"],
    ["a/+", "+/b"],
    ["a/b/c", "#"],
  ]) {
    expect(() => readFilters(pair)).toThrow(`"${pair[0]}" and "${pair[1]}" overlap`);
  }
});
