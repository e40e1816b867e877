import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Outbox } from "../outbox.ts";
import { Sender } from "../sender.ts";
import { ArtUplink } from "./art-uplink.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const PART_BYTES = 64 * 1024;
const nameOf = (digit: string): string => digit.repeat(64);

/** A device on a wire whose acknowledgements the test gives. A part is written as its asset's digit and its number. */
function setUp({ isDenied = false } = {}) {
  const published: string[] = [];
  const unacknowledged: (() => void)[] = [];
  const wire = {
    listen: (_, onDenied) => isDenied && onDenied(),
    publish(kind, payload, _, acknowledge) {
      const head = kind === "asset" && JSON.parse(new TextDecoder().decode(payload).split("\n")[0]);
      published.push(!head ? kind : head.offer ? "offer" : `${head.name[0]}.${head.part}`);
      unacknowledged.push(acknowledge);
    },
  };
  const outbox = new Outbox(Infinity, { added() {}, removed() {} });
  const problems: string[] = [];
  const shelf = {
    keys: async () => [],
    get: async () => new Uint8Array(1),
    put: async () => {},
    delete: async () => {},
  };
  const bounds = { bytes: Infinity, passingBytes: Infinity, memoryBytes: Infinity };
  const quiet = { notify: ({ message }) => message && problems.push(message), lose() {}, progressed() {} };
  const art = new ArtUplink({
    session: "s",
    shelf,
    bounds,
    gzip: (bytes) => bytes,
    wake: () => sender.pump(),
    ...quiet,
  });
  const sender = new Sender(outbox, art);
  function connect(next?: typeof wire): void {
    art.setWire(next);
    if (next) sender.attach(next);
    else sender.detach();
  }
  connect(wire);
  return {
    problems,
    reconnect: () => [undefined, wire].forEach(connect),
    published,
    unacknowledged,
    add: (digit, parts, passing = false) =>
      art.take({ type: "asset", t: 0, name: nameOf(digit), bytes: new Uint8Array(parts * PART_BYTES), passing }),
    hear: (field, ...digits) => art.hear({ [field]: digits.map(nameOf) }),
    event() {
      outbox.add({ kind: "event", payload: new Uint8Array(1), standsAlone: true });
      sender.pump();
    },
    /** Acknowledges all that is on its way after `delayMs`, so many times. */
    async roundTrips(count: number, delayMs = 5) {
      for (let i = 0; i < count; i++) {
        await vi.advanceTimersByTimeAsync(delayMs);
        for (const acknowledge of unacknowledged.splice(0)) acknowledge();
      }
    },
  };
}

test("a live message never waits for room behind art, and art waits for all of them", async () => {
  const { add, hear, event, roundTrips, published, unacknowledged } = setUp();
  add("1", 100);
  await roundTrips(1);
  hear("want", "1");
  await roundTrips(5);
  expect(unacknowledged).toHaveLength(8);
  const before = published.length;
  for (let i = 0; i < 40; i++) event();
  expect(published.slice(before)).toEqual(Array(11).fill("event"));
  await roundTrips(4);
  expect(published.slice(before, before + 41)).toEqual([...Array(40).fill("event"), expect.stringMatching(/^1\./)]);
});

test("on a network that a part slows down, one is on its way at a time", async () => {
  const { add, hear, roundTrips, unacknowledged } = setUp();
  add("1", 100);
  await roundTrips(1);
  hear("want", "1");
  await roundTrips(5, 500);
  expect(unacknowledged).toHaveLength(1);
});

test("lasting art goes first, then the newest sample, and an upload stops when the console has it", async () => {
  const { add, hear, roundTrips, published } = setUp();
  add("1", 1, true);
  add("2", 1, true);
  add("3", 100);
  await roundTrips(1);
  hear("want", "1", "2", "3");
  await vi.advanceTimersByTimeAsync(0);
  hear("have", "3");
  await roundTrips(4);
  expect(published).toEqual(["offer", "3.0", "2.0", "1.0"]);
});

test("with no answer, art is sent once, and then only asked after, ever more seldom", async () => {
  const { add, hear, roundTrips, published } = setUp();
  add("1", 1);
  await roundTrips(600, 1000);
  expect(published.filter((one) => one !== "offer")).toEqual(["1.0"]);
  expect(published.length).toBeLessThan(10);
  hear("want", "1");
  await roundTrips(5, 1000);
  expect(published.filter((one) => one !== "offer")).toEqual(["1.0", "1.0"]);
});

test("where the answers are denied, art is sent at once and then let go", async () => {
  const { add, roundTrips, published } = setUp({ isDenied: true });
  add("1", 1);
  await roundTrips(3);
  expect(published).toEqual(["offer", "1.0"]);
  await roundTrips(100, 1000);
  expect(published).toHaveLength(2);
});

test("what one console has and another lacks is sent, and not offered for ever", async () => {
  const { add, hear, roundTrips, published } = setUp();
  for (const _ of ["first", "asked for"]) {
    add("1", 1);
    await roundTrips(1);
    hear("have", "1");
    hear("want", "1");
  }
  await roundTrips(2);
  expect(published).toEqual(["offer", "offer", "1.0"]);
});

test("if the connection keeps ending while art is on its way, as a broker of 3.1.1 refuses it, art rests", async () => {
  const { add, reconnect, published, problems } = setUp();
  add("1", 1);
  for (let i = 0; i < 8; i++) {
    await vi.advanceTimersByTimeAsync(500);
    reconnect();
  }
  expect([published, problems]).toEqual([Array(5).fill("offer"), [expect.stringMatching(/ends whenever art is sent/)]]);
});
