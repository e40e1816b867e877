import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import type { PublishPacket } from "../wire/packets.ts";
import { AedesHandshakes } from "./handshakes.ts";
import { persistence } from "./persistence.ts";

const message = (qos: 0 | 1 | 2, messageId: number, topic = "a"): PublishPacket => {
  return { cmd: "publish", topic, qos, messageId, retain: true, payload: Buffer.from("x") };
};

/** Aedes alone, with a host that notes what it is told. It refuses the topic "no". */
async function setUp({ admitted = true, connects = true } = {}) {
  const aedes = await AedesHandshakes.start();
  onTestFinished(() => new Promise<void>((resolve) => aedes.close(resolve)));
  const unreleased = new Set<number>();
  const written: number[] = [];
  const host = {
    logIn: vi.fn(() => admitted),
    ready: vi.fn(),
    accept: vi.fn(({ topic, qos, messageId }: PublishPacket) => {
      if (qos === 2) unreleased.add(messageId);
      return topic !== "no";
    }),
    isUnreleased: (messageId: number) => unreleased.has(messageId),
    release: (messageId: number) => void unreleased.delete(messageId),
    write: (bytes: Uint8Array) => void written.push(...bytes),
    close: vi.fn(),
  };
  const handshakes = aedes.serve(host);
  if (connects) {
    handshakes.connect("an id of more than twenty-three characters");
    await expect.poll(() => host.ready.mock.calls.length + host.close.mock.calls.length, { interval: 2 }).toBe(1);
  }
  return { aedes, host, handshakes, written, unreleased };
}

test.each([true, false])(
  "a decoded CONNECT reaches the login, which says %s, and Aedes' CONNACK stays unsent",
  async (admitted) => {
    const { host, written } = await setUp({ admitted });
    expect([host.logIn.mock.calls.length, host.ready.mock.calls.length, written]).toEqual([1, admitted ? 1 : 0, []]);
  },
);

test("the host sees a message at once and before its PUBREC is written, so it can hold that until the commit", async () => {
  const { host, handshakes, written } = await setUp();
  const packet = message(2, 7);
  handshakes.take(packet);
  expect(host.accept.mock.calls[0]?.[0]).toBe(packet);
  expect(written).toEqual([]);
  await setImmediate();
  expect(written).toEqual([0x50, 2, 0, 7]);
});

test("a message that the host refuses is not acknowledged, and the client goes on", async () => {
  const { host, handshakes, written } = await setUp();
  for (let id = 1; id <= 100; id++) handshakes.take(message(2, id, "no"));
  await setImmediate();
  handshakes.take({ cmd: "pingreq" });
  expect([written, host.close.mock.calls]).toEqual([[0xd0, 0], []]);
});

test("a PUBREC is written one microtask after its PUBLISH, and a PUBCOMP after the host's release", async () => {
  const { handshakes, written, unreleased } = await setUp();
  handshakes.take(message(2, 1));
  queueMicrotask(() => written.push(-1));
  handshakes.take(message(2, 2));
  await setImmediate();
  expect(written.splice(0)).toEqual([0x50, 2, 0, 1, -1, 0x50, 2, 0, 2]);
  vi.spyOn(unreleased, "delete").mockImplementation((id) => written.push(-id) > 0);
  for (const messageId of [2, 9]) {
    handshakes.take({ cmd: "pubrel", messageId, failed: false });
    await setImmediate();
  }
  expect(written).toEqual([-2, 0x70, 2, 0, 2, 0x70, 2, 0, 9]);
});

test("Aedes' cap of 1,000 messages at QoS 2 does not apply to those that the host has noted", async () => {
  const { host, handshakes, written } = await setUp();
  for (let id = 1; id <= 1001; id++) handshakes.take(message(2, id));
  await setImmediate();
  expect([written.length, host.close.mock.calls]).toEqual([4004, []]);
});

test.each(["a/+", "#", "a/".repeat(100)])(
  "a publish to %s closes the host with a fault, and never reaches it",
  async (topic) => {
    const { host, handshakes } = await setUp();
    handshakes.take(message(1, 1, topic));
    expect([host.close.mock.calls, host.accept.mock.calls]).toEqual([[[expect.any(Error)]], []]);
  },
);

test("a connection without a CONNECT is closed after 30 s", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const { host } = await setUp({ connects: false });
  vi.advanceTimersByTime(30_000);
  expect(host.close.mock.calls).toEqual([[expect.any(Error)]]);
});

test("Aedes routes nothing, forgets a closed client, and calls exactly the persistence that there is", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  // Aedes starts only if `setup` is an async function itself, which a spy is not.
  const names = Object.keys(persistence).filter((name) => name !== "setup") as (keyof typeof persistence)[];
  const spies = names.map((name) => vi.spyOn(persistence, name));
  const { aedes, host, handshakes } = await setUp();
  const routed = vi.spyOn(Reflect.get(aedes, "mq"), "emit");
  const lacking = new Set<string | symbol>();
  const watched = new Proxy(persistence, {
    get: (target, name) => Reflect.get(target, name) ?? void lacking.add(name),
  });
  Reflect.set(aedes, "persistence", watched);
  for (const qos of [0, 1, 2] as const) handshakes.take(message(qos, qos));
  handshakes.take({ cmd: "pubrel", messageId: 2, failed: false });
  await vi.advanceTimersByTimeAsync(10 * 60_000);
  expect([aedes.connectedClients, host.close.mock.calls]).toEqual([1, []]);
  handshakes.close();
  expect([aedes.connectedClients, routed.mock.calls, [...lacking]]).toEqual([0, [], []]);
  expect(names.filter((_, i) => spies[i]?.mock.calls.length === 0)).toEqual([]);
});
