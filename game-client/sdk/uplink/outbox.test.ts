import { afterEach, beforeEach, expect, test, vi } from "vitest";
import type { UpKind } from "../../../shared/protocol/registry.ts";
import { Outbox } from "./outbox.ts";
import { Sender } from "./sender.ts";
import type { Wire } from "./wire.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A message is written as its kind and a number; `physics+` marks a batch that is not a keyframe. */
function setUp(maxBytes = Infinity) {
  const nameOf = (payload: Uint8Array): string => new TextDecoder().decode(payload).trim();
  const gone = { sent: [] as string[], dropped: [] as string[], refused: [] as string[] };
  const outbox = new Outbox(maxBytes, { added() {}, removed: ({ payload }, fate) => gone[fate].push(nameOf(payload)) });
  const sender = new Sender(outbox);
  const published: string[] = [];
  const unacknowledged: (() => void)[] = [];
  const wire = {
    publish(_: UpKind, payload: Uint8Array, isLive: boolean, acknowledge: () => void) {
      published.push(nameOf(payload) + (isLive ? "" : " late"));
      unacknowledged.push(acknowledge);
    },
    end: vi.fn(),
  };
  function add(names: string[], bytes = 872): void {
    for (const name of names) {
      const payload = new TextEncoder().encode(name.padEnd(bytes));
      outbox.add({ kind: /[a-z]+/.exec(name)?.[0] as UpKind, payload, standsAlone: !name.includes("+") });
      sender.pump();
    }
  }
  function acknowledgeAll(): void {
    while (unacknowledged.length > 0) unacknowledged.shift()?.();
  }
  const connect = (): void => sender.attach(wire as unknown as Wire);
  return { outbox, sender, wire, gone, published, add, connect, acknowledgeAll };
}

const many = (kind: string, count: number): string[] => Array.from({ length: count }, (_, i) => `${kind}${i}`);

test("after an outage the current state goes first, and the backlog follows unretained", () => {
  const { sender, published, add, connect, acknowledgeAll } = setUp();
  connect();
  add(["manifest0", "reported0"]);
  acknowledgeAll();
  add(["board0"]);
  sender.detach();
  add(["physics0", "physics+1", "event0", "board1", "profile0", "physics2", "physics+3"]);
  published.length = 0;
  connect();
  acknowledgeAll();
  expect(published).toEqual([
    ...["manifest0", "reported0", "board1", "physics2", "physics+3"],
    ...["board0 late", "event0 late", "physics0 late", "physics+1 late", "profile0 late"],
  ]);
});

test("the backlog is paced, and a live message overtakes it", () => {
  const { sender, published, add, connect, acknowledgeAll } = setUp();
  sender.detach();
  add(many("event", 500));
  connect();
  add(["board0"]);
  expect(published.slice(9)).toEqual(["event9 late", "board0"]);
  acknowledgeAll();
  expect(published).toHaveLength(51);
  vi.advanceTimersByTime(50);
  acknowledgeAll();
  expect(published).toHaveLength(101);
});

test("a full outbox drops the oldest physics and profile first, with the batches that depend on them", () => {
  const { sender, gone, add } = setUp(6000);
  sender.detach();
  add(["event0", "physics0", "profile0", "physics+1", "physics2", "board0", "event1"]);
  expect(gone.dropped).toEqual(["physics0", "physics+1"]);
  add(["event2", "event3", "event4", "event5"]);
  expect(gone.dropped).toEqual(["physics0", "physics+1", "profile0", "physics2", "event0"]);
});

test("on a network slower than the game, the twin stays live and nothing is lost", () => {
  const { outbox, gone, published, add, connect, acknowledgeAll } = setUp();
  connect();
  add(many("physics", 200));
  expect(published).toHaveLength(19);
  acknowledgeAll();
  expect(published.indexOf("physics199")).toBeLessThan(19 + 32);
  while (outbox.size > 0) {
    vi.advanceTimersByTime(50);
    acknowledgeAll();
  }
  expect(gone.sent.toSorted()).toEqual(many("physics", 200).sort());
});

test("a large message that ends every connection is given up, and a small one never", () => {
  const { outbox, sender, gone, add, connect } = setUp();
  add(["event0"]);
  add(["scene0"], 100_000);
  for (let attempt = 0; attempt < 30; attempt++) {
    connect();
    sender.detach();
  }
  expect(gone.refused).toEqual(["scene0"]);
  expect(outbox.size).toBe(1);
});

test("a broker that stops acknowledging is left", () => {
  const { wire, add, connect } = setUp();
  connect();
  add(["event0"]);
  vi.advanceTimersByTime(14_000);
  expect(wire.end).not.toHaveBeenCalled();
  vi.advanceTimersByTime(2000);
  expect(wire.end).toHaveBeenCalledOnce();
});

test("a wait ends when all that came before it has gone, in whatever order", async () => {
  const outbox = new Outbox(Infinity, { added() {}, removed() {} });
  const ended: string[] = [];
  for (const kind of ["physics", "event", "board"] as const) {
    outbox.add({ kind, payload: new Uint8Array(), standsAlone: true });
    void outbox.emptied().then(() => ended.push(kind));
  }
  const [event, board, physics] = [outbox.nextLive(), outbox.nextLive(), outbox.nextLive()];
  const endedAfter = async (message) => {
    outbox.remove(message, "sent");
    await vi.runAllTimersAsync();
    return ended.splice(0);
  };
  expect([await endedAfter(event), await endedAfter(physics), await endedAfter(board)]).toEqual([
    [],
    ["physics", "event"],
    ["board"],
  ]);
});

test("a full outbox keeps the newest board, though all its room is on the way to the broker", () => {
  const { outbox, gone, add } = setUp(2000);
  add(["event0", "event1"]);
  const onTheWay = [outbox.nextLive(), outbox.nextLive()];
  add(["board0", "board1", "event2"]);
  for (const message of onTheWay) outbox.remove(message, "sent");
  expect(gone.dropped).toEqual(["board0", "event2"]);
  expect(outbox.nextLive()).toMatchObject({ kind: "board" });
});
