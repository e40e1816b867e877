import assert from "node:assert";
import abstractSuite from "aedes-persistence/abstract.js";
import { describe, expect, test } from "vitest";
import { modelStore } from "../../../tests/support/model-store.ts";
import { Persistence } from "./persistence.ts";

/** Runs a test that was written for `node:test`, and holds it to the number of assertions that it plans. */
function nodeTest(name: string, body: (context: object) => Promise<void>): void {
  test(name, async () => {
    let made = 0;
    let planned: number | undefined;
    const counting = new Proxy(assert, {
      get(target, method) {
        made++;
        return Reflect.get(target, method);
      },
    });
    await body({ assert: counting, plan: (count: number) => (planned = count), diagnostic() {} });
    expect(made).toBe(planned ?? made);
  });
}

describe("Aedes' abstract suite", () => {
  abstractSuite({ test: nodeTest, testAsync: true, persistence: () => new Persistence(modelStore()) });
});

test("a second persistence on the same store has all that the first had, and removing a session leaves no row", async () => {
  const store = modelStore();
  const client = { id: 'odd "id"\0' };
  const message = { topic: "a/b", payload: Buffer.from([0, 255]), qos: 2, retain: true } as const;
  const first = new Persistence(store);
  await first.setup({ id: "first" });
  await first.storeRetained(message);
  await first.addSubscriptions(client, [{ topic: "a/#", qos: 2 }]);
  for (let brokerCounter = 1; brokerCounter <= 12; brokerCounter++) {
    await first.outgoingEnqueue({ clientId: client.id }, { ...message, brokerCounter });
  }
  await first.outgoingUpdate(client, { cmd: "publish", brokerCounter: 1, messageId: 9 });
  await first.outgoingUpdate(client, { cmd: "pubrel", messageId: 9 });
  await first.incomingStorePacket(client, { ...message, messageId: 4 });
  await first.putWill(client, { ...message });

  const second = new Persistence(store);
  await second.setup({ id: "second" });
  const stateOf = async (persistence: Persistence): Promise<string> => {
    const streams = [
      persistence.createRetainedStream("#"),
      persistence.outgoingStream(client),
      persistence.streamWill(),
    ];
    const state = [
      await Promise.all(streams.map((stream) => stream.toArray())),
      await persistence.subscriptionsByTopic("a/b"),
      await persistence.incomingGetPacket(client, { messageId: 4 }),
    ];
    return JSON.stringify(state, (key, value) => (key === "payload" ? (value.data ?? [...value]) : value));
  };
  expect(await stateOf(second)).toBe(await stateOf(first));
  expect(await second.outgoingStream(client).toArray()).toHaveLength(12);

  for (const session of second.sessions.all()) second.sessions.remove(session);
  for (const name of ["sessions", "subscriptions", "deliveries", "unreleased"]) {
    expect(await store.table(`mqtt-${name}`).list()).toEqual([]);
  }
  expect(second.sessions.queuedBytes).toBe(0);
});
