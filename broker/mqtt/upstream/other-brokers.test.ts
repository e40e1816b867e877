import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer } from "node:tls";
import { describe, expect, onTestFinished, test } from "vitest";
import { lacks } from "../../../scripts/programs.ts";
import { brokerInProcess } from "../../../tests/support/broker.ts";
import { selfSigned } from "../../../tests/support/certificate.ts";
import { startMosquitto } from "../../../tests/support/mosquitto.ts";
import { mosquittoClient, mqttClient, publishPacket } from "../../../tests/support/mqtt-clients.ts";
import { scriptedBroker } from "../../../tests/support/scripted-broker.ts";
import { startUpstream } from "../upstream.ts";

const CONFIG = { topic: "playtwin/v1/down/g/d/config", payload: Buffer.from("x"), qos: 2, retain: true } as const;

async function link(url, options = {}, given?) {
  const parts = given ?? (await brokerInProcess());
  const recorded = [];
  parts.recorder.onRecord(({ message, source }) =>
    recorded.push({ ...message, payload: `${message.payload}`, via: source.via }),
  );
  const upstream = await startUpstream({ urls: [url], topics: ["#"], maxQos: 2, ...options }, parts);
  onTestFinished(() => upstream.close());
  upstream.connect();
  return {
    ...parts,
    recorded,
    upstream,
    up: () => expect.poll(() => upstream.state).toMatchObject({ connected: true }),
    told: () => parts.problems.list().map(({ message }) => message),
  };
}

async function mosquittoWith(edit?) {
  const mosquitto = await startMosquitto(edit);
  onTestFinished(() => mosquitto.close());
  return mosquitto;
}

const isVersion5 = (packet) => packet.cmd === "connect" && packet.protocolVersion === 5;
const asksQos2 = (packet) => packet.cmd === "subscribe" && packet.subscriptions[0].qos === 2;

describe("against a lesser broker", () => {
  test.each([
    ["refuses it in 3.1.1", (peer) => peer.send(Buffer.from([0x20, 2, 0, 1]))],
    ["misreads it", (peer) => peer.send(Buffer.from([0x20, 2, 0, 2]))],
    ["takes it for 3.1.1", (peer) => peer.send(Buffer.from([0x20, 2, 0, 0]))],
    ["refuses it in 5", (peer) => peer.send(Buffer.from([0x20, 3, 0, 0x84, 0]))],
    ["hangs up on it", (peer) => peer.close()],
  ])("the link offers MQTT 5, and uses 3.1.1 without a problem if the broker %s", async (_how, answer) => {
    const other = await scriptedBroker({ on: (packet, peer) => isVersion5(packet) && !answer(peer) });
    const { up, upstream, told } = await link(other.url);
    await up();
    expect([upstream.state.mqttVersion, upstream.state.qos, told()]).toEqual(["3.1.1", 2, []]);
  });

  test.each([
    ["never answers", () => {}],
    ["hangs up on", (peer) => peer.close()],
    ["refuses", (peer, { messageId }) => peer.send({ cmd: "suback", messageId, granted: [0x80] })],
  ])("one that %s a subscription at QoS 2 is followed at QoS 1, and problems says so", async (_how, answer) => {
    const other = await scriptedBroker({ on: (packet, peer) => asksQos2(packet) && !answer(peer, packet) });
    const { up, upstream, told, broker } = await link(other.url);
    await up();
    expect([upstream.state.qos, told()]).toEqual([1, [expect.stringMatching(/QoS 2.*uses QoS 1/)]]);
    await broker.publish(CONFIG);
    await expect.poll(() => other.all("publish")).toMatchObject([{ qos: 1, retain: true }]);
  });

  test("one connection that ends during the subscription does not cost QoS 2", async () => {
    let closes = 0;
    const other = await scriptedBroker({ on: (packet, peer) => asksQos2(packet) && closes++ === 0 && !peer.close() });
    const { up, upstream, told } = await link(other.url);
    await up();
    expect([upstream.state.qos, told()]).toEqual([2, []]);
  });

  test("the terms of a CONNACK are kept, and a message that is refused is listed and holds up no other", async () => {
    const connack = {
      maximumQoS: 1,
      receiveMaximum: 2,
      retainAvailable: false,
      maximumPacketSize: 200,
      subscriptionIdentifiersAvailable: false,
    };
    const refusal = { cmd: "puback", reasonCode: 0x87, properties: { reasonString: "Not yours." } };
    const other = await scriptedBroker({
      connack,
      on: (packet, peer) =>
        packet.cmd === "publish" &&
        (`${packet.payload}` !== "no" || !peer.send({ ...refusal, messageId: packet.messageId })),
    });
    const { up, broker, told } = await link(other.url, { topics: [..."abcdefghi"] });
    await up();
    expect(
      other
        .all("subscribe")
        .map(({ subscriptions, properties }) => [subscriptions.length, subscriptions[0].qos, properties]),
    ).toEqual(Array(9).fill([1, 1, undefined]));
    for (const payload of ["no", "x".repeat(200), "1", "2", "3"])
      await broker.publish({ ...CONFIG, payload: Buffer.from(payload) });
    await expect.poll(() => other.count("publish")).toBe(3);
    await mqttClient(other.url);
    expect(other.all("publish")).toMatchObject(
      ["no", "1", "2"].map((text) => ({ payload: Buffer.from(text), qos: 1, retain: false })),
    );
    for (const cause of [/no retained messages/, /\(Not authorized: Not yours\)/, /Maximum Packet Size 200/]) {
      expect(told()).toContainEqual(expect.stringMatching(cause));
    }
  });

  test.each([
    ["connect", () => ({ cmd: "connack", reasonCode: 0x8a }), "refused the login: Banned: Why"],
    ["subscribe", ({ messageId }) => ({ cmd: "suback", messageId, granted: [0x87] }), "refused #: Not authorized: Why"],
    ["subscribe", () => ({ cmd: "disconnect", reasonCode: 0x97 }), "disconnected: Quota exceeded: Why"],
  ])("the reason for a refused %s is shown, and is no cause to fall back (%#)", async (cmd, answer, reason) => {
    const other = await scriptedBroker({
      connack: {},
      on: (packet, peer) =>
        packet.cmd === cmd && !peer.send({ ...answer(packet), properties: { reasonString: "Why" } }),
    });
    const { upstream } = await link(other.url);
    await expect.poll(() => upstream.state.error).toBe(`the broker ${reason}`);
    expect(other.all("connect").every(isVersion5)).toBe(true);
  });

  test("a message with faulty properties is recorded without them, and the link stays up", async () => {
    const other = await scriptedBroker({ connack: {} });
    const { up, recorded, told } = await link(other.url);
    await up();
    other.send(...["a/#", "a"].map((responseTopic) => publishPacket("t", "x", { properties: { responseTopic } })));
    await expect.poll(() => recorded.map(({ properties }) => properties)).toEqual([undefined, { responseTopic: "a" }]);
    expect(told()).toEqual([expect.stringMatching(/without its properties: .*response topic/)]);
  });

  test("in 3.1.1 an echo is dropped too", async () => {
    const other = await scriptedBroker();
    const { up, broker, recorded } = await link(other.url);
    await up();
    await broker.publish(CONFIG);
    await expect.poll(() => other.count("publish")).toBe(1);
    other.send(publishPacket(CONFIG.topic, "x"), publishPacket(CONFIG.topic, "y"));
    await expect.poll(() => recorded).toMatchObject([{ via: "console" }, { payload: "y" }]);
  });
});

describe.skipIf(lacks("mosquitto", "mosquitto-clients"))("against Mosquitto", () => {
  test.each(["url", "wsUrl"])("retain flags and properties arrive as they were published (%s)", async (key) => {
    const mosquitto = await mosquittoWith();
    const publish = (args) => mosquittoClient("pub", mosquitto.port, `-V 5 -t a ${args}`.split(" "));
    await publish("-q 1 -r -m old");
    const { up, upstream, recorded, broker } = await link(mosquitto[key]);
    await up();
    expect(upstream.state).toMatchObject({ mqttVersion: "5", qos: 2 });
    const userProperties = [
      ["b", ""],
      ["1", "é"],
      ["b", "2"],
      ["__proto__", "3"],
    ];
    const given = ["content-type text/plain", "response-topic r", "correlation-data id", "payload-format-indicator 1"]
      .concat(userProperties.map((pair) => `user-property ${pair.join(" ")}`))
      .map((property) => `-D publish ${property}`);
    // It equals the one before it, and is news all the same.
    await publish(`-q 2 -r -m old ${given.join(" ")}`);
    await publish("-q 2 -m passing");
    await expect
      .poll(() => recorded)
      .toMatchObject([
        { via: "seed", retain: true },
        { via: "upstream", retain: true },
        { via: "upstream", retain: false },
      ]);
    expect(recorded.map(({ properties }) => properties)).toEqual([
      undefined,
      {
        contentType: "text/plain",
        responseTopic: "r",
        correlationData: new TextEncoder().encode("id"),
        payloadFormatIndicator: true,
        userProperties,
      },
      undefined,
    ]);
    expect((await broker.retained("a")).map(({ payload }) => `${payload}`)).toEqual(["old"]);
    await publish("-q 1 -r -n");
    await expect.poll(() => broker.retained("a")).toEqual([]);
  });

  test("in a session that was begun in 3.1.1, a local subscriber still starts from the latest value", async () => {
    const { url } = await mosquittoWith();
    const parts = await brokerInProcess();
    const [old, device] = [await mqttClient(url, { clientId: "old", clean: false }), await mqttClient(url)];
    await old.subscribeAsync("#", { qos: 2 });
    await old.endAsync();
    parts.store
      .table("upstream-session")
      .put("session", { clientId: "old", filters: ["#"], identity: parts.store.identity });
    await device.publishAsync("a", "queued", { qos: 1, retain: true });
    await device.publishAsync("b", "stored", { retain: true });
    const { up, broker, recorded } = await link(url, {}, parts);
    await up();
    await device.publishAsync("b", "latest", { qos: 1, retain: true });
    await expect.poll(() => recorded.map(({ payload }) => payload)).toEqual(["queued", "stored", "latest"]);
    expect(`${(await broker.retained("b"))[0].payload}`).toBe("latest");
  });

  test("the console's own message does not come back, but another's equal one does, and so does an edited copy", async () => {
    const { url } = await mosquittoWith();
    const [{ up, broker, recorded, store }, device] = [await link(url), await mqttClient(url, { protocolVersion: 5 })];
    await Promise.all([up(), device.subscribeAsync("#", { qos: 2 })]);
    const delivery = once(device, "message");
    await broker.publish(CONFIG);
    const [, , { qos, properties }] = await delivery;
    await device.publishAsync(CONFIG.topic, "x", { qos: 2 });
    await device.publishAsync(CONFIG.topic, "edited", { qos: 2, properties });
    await expect
      .poll(() => recorded)
      .toMatchObject([{ via: "console" }, { via: "upstream", payload: "x" }, { payload: "edited" }]);
    expect([qos, await store.table("upstream-echoes").list()]).toEqual([2, []]);
  });

  test.skipIf(lacks("openssl"))(
    "a client certificate logs in by mqtts and wss, and without one the cause is named",
    async () => {
      const [cert, key] = selfSigned()
        .args.filter((_, i) => i % 2)
        .map((file) => readFileSync(file, "utf8"));
      const mosquitto = await mosquittoWith((config, dir) => {
        writeFileSync(join(dir, "both.pem"), cert + key);
        const tls = "cafile both.pem\ncertfile both.pem\nkeyfile both.pem\nrequire_certificate true";
        return config.replace(/^protocol .*/gm, `$&\n${tls}`);
      });
      const urls = [mosquitto.url, mosquitto.wsUrl].map((url) => url.replace(":", "s:"));
      for (const url of urls) await (await link(url, { ca: cert, cert, key })).up();
      const { upstream } = await link(urls[0], { ca: cert });
      await expect.poll(() => upstream.state.error).toMatch(/certificate required/);
    },
  );
});

test.skipIf(lacks("openssl"))("a port that serves MQTT only under an ALPN name is reached", async () => {
  const [cert, key] = selfSigned()
    .args.filter((_, i) => i % 2)
    .map((file) => readFileSync(file, "utf8"));
  const { port } = new URL((await scriptedBroker()).url);
  const front = createServer({ cert, key, ALPNProtocols: ["x-mqtt"] }, (socket) => {
    const back = connect(Number(port), "127.0.0.1").on("error", () => {});
    socket.on("error", () => {}).on("close", () => back.destroy());
    if (socket.alpnProtocol === "x-mqtt") socket.pipe(back).pipe(socket);
    else socket.destroy();
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void front.close());
  await (await link(`mqtts://127.0.0.1:${front.address().port}`, { ca: cert, alpn: "x-mqtt" })).up();
});
