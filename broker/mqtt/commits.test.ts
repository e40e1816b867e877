import { describe, expect, test, vi } from "vitest";
import { brokerInProcess } from "../../tests/support/broker.ts";
import {
  connectWire,
  numbers,
  publishPacket,
  subscribePacket,
  transports,
  type Wire,
} from "../../tests/support/mqtt-clients.ts";

const kinds = ({ received }: Wire): string[] => received.map(({ cmd }) => cmd);

describe.each(transports)("over %s, while the disk is stopped", (_name, address) => {
  async function setUp() {
    const parts = await brokerInProcess();
    const connect = (options = {}) => connectWire(parts[address], options);
    /** A client that needs no disk connects and pings: by then, what the broker would send has come. */
    const settle = async (): Promise<void> => {
      const bystander = await connect();
      bystander.send({ cmd: "pingreq" });
      await bystander.got("pingresp");
    };
    return { ...parts, connect, settle };
  }

  test("no message is acknowledged or delivered, and all are once it is back", async () => {
    const { broker, store, connect, settle } = await setUp();
    const [subscriber, atLeastOnce, exactlyOnce] = await Promise.all([connect(), connect(), connect()]);
    subscriber.send(subscribePacket("#", 0));
    await subscriber.got("suback");
    const startDisk = store.stopDisk();
    atLeastOnce.send(publishPacket("a", "1", { qos: 1, messageId: 1 }));
    exactlyOnce.send(publishPacket("b", "2", { qos: 2, messageId: 1 }));
    const published = vi.fn();
    void broker.publish({ topic: "c", payload: Buffer.from("3"), qos: 1, retain: false }).then(published);
    await expect.poll(() => store.lastId).toBe(3);
    await settle();
    expect([atLeastOnce, exactlyOnce, subscriber].map(kinds)).toEqual([
      ["connack"],
      ["connack"],
      ["connack", "suback"],
    ]);
    expect(published).not.toHaveBeenCalled();
    startDisk();
    await Promise.all([atLeastOnce.got("puback"), exactlyOnce.got("pubrec"), subscriber.got("publish", 3)]);
    expect(published).toHaveBeenCalled();
  });

  test("a persistent session's SUBACK, PUBREL and PUBCOMP wait for what they promise", async () => {
    const { store, connect, settle } = await setUp();
    const [subscribing, receiving, releasing] = (await Promise.all(
      numbers(3).map(() => connect({ clean: false })),
    )) as [Wire, Wire, Wire];
    receiving.send(subscribePacket("a", 2));
    await receiving.got("suback");
    releasing.send(publishPacket("a", "x", { qos: 2, messageId: 1 }));
    const [[delivery]] = await Promise.all([receiving.got("publish"), releasing.got("pubrec")]);
    const startDisk = store.stopDisk();
    subscribing.send(subscribePacket("b", 1));
    receiving.send({ cmd: "pubrec", messageId: delivery?.messageId });
    releasing.send({ cmd: "pubrel", messageId: 1 });
    await settle();
    expect([subscribing, receiving, releasing].map((wire) => kinds(wire).at(-1))).toEqual([
      "connack",
      "publish",
      "pubrec",
    ]);
    startDisk();
    await Promise.all([subscribing.got("suback"), receiving.got("pubrel"), releasing.got("pubcomp")]);
  });

  test("a client with a will is turned away, since wills would pile up", async () => {
    const { store, connect, problems } = await setUp();
    const startDisk = store.stopDisk();
    const wire = await connect({ will: { topic: "a", payload: "gone" } });
    expect(wire.received).toMatchObject([{ returnCode: 3 }]);
    expect(problems.list()).toMatchObject([{ message: expect.stringMatching(/disk is full/) }]);
    startDisk();
  });

  test("a publisher is left unread, not buffered, and loses nothing", async () => {
    const { store, connect, settle } = await setUp();
    const publisher = await connect();
    const startDisk = store.stopDisk();
    const payload = Buffer.alloc(256 * 1024);
    for (let id = 1; id <= 160; id++) publisher.send(publishPacket("a", payload, { qos: 1, messageId: id }));
    await expect.poll(() => store.lastId).toBeGreaterThan(32);
    for (const _ of numbers(3)) await settle();
    expect(store.lastId).toBeLessThan(36);
    expect(publisher.transport.bufferedBytes).toBeGreaterThan(0);
    startDisk();
    await publisher.got("puback", 160);
    expect(store.lastId).toBe(160);
  });
});
