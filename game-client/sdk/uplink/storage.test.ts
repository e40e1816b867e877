import { mkdirSync, readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { upKinds } from "../../../shared/protocol/registry.ts";
import { scratchDir } from "../../../tests/support/console.ts";
import { damagedBytes, damagedJson } from "../../../tests/support/damage.ts";
import { fileStorage } from "../node/file-storage.ts";
import { CommandLog } from "./command-log.ts";
import { Journal } from "./journal.ts";
import { isDetail } from "./outgoing.ts";

afterEach(() => void vi.useRealTimers());

function memoryShelf(values = new Map()) {
  return {
    values,
    entries: async () => [...values],
    get: async (key) => values.get(key),
    add: async (key, value) => !values.has(key) && Boolean(values.set(key, value)),
    put: async (key, value) => void values.set(key, value),
    delete: async (key) => void values.delete(key),
  };
}

const outgoing = (kind, backlog = false) => ({ kind, payload: Uint8Array.of(1, 2), standsAlone: true, backlog });
const contents = (messages) => messages.map(({ kind, payload, standsAlone }) => [kind, [...payload], standsAlone]);
const nextRun = async (shelf, onProblem = expect.unreachable) => [
  ...(await new Journal(shelf, "next", onProblem).restore()),
];

test("the next run gets every message that was not acknowledged, in order, and at worst some that were", async () => {
  const message = fc.record({ kind: fc.constantFrom(...upKinds), standsAlone: fc.boolean(), sent: fc.boolean() });
  const property = fc.asyncProperty(fc.array(message, { size: "medium" }), async (made) => {
    const shelf = memoryShelf();
    const journal = new Journal(shelf, "run", expect.unreachable);
    const messages = made.map((one, i) => ({ ...one, payload: Uint8Array.of(i) }));
    for (const one of messages) journal.add(one);
    for (const one of messages) if (one.sent) journal.remove(one);
    await journal.close();
    const unsent = (await nextRun(shelf)).filter(({ payload }) => !messages[payload[0]].sent);
    for (const inLane of [isDetail, (one) => !isDetail(one)]) {
      expect(contents(unsent.filter(inLane))).toEqual(contents(messages.filter((one) => !one.sent && inLane(one))));
    }
    for (const one of messages) journal.remove(one);
    expect(shelf.values.size).toBe(0);
  });
  await fc.assert(property);
});

test("an event is saved at once, a burst and backlog within 50 ms, and live detail within 250 ms", async () => {
  vi.useFakeTimers();
  const shelf = memoryShelf();
  const journal = new Journal(shelf, "run", expect.unreachable);
  const savedAfter = async (ms, ...messages) => {
    for (const message of messages) journal.add(message);
    vi.advanceTimersByTime(ms);
    return (await nextRun(shelf)).length;
  };
  expect(await savedAfter(0, outgoing("event"), outgoing("board"))).toBe(2);
  expect([await savedAfter(249, outgoing("physics")), await savedAfter(1)]).toEqual([2, 3]);
  expect(await savedAfter(50, outgoing("profile"), outgoing("physics", true))).toBe(5);
  expect(await savedAfter(50, ...Array.from({ length: 1000 }, () => outgoing("event")))).toBe(1005);
  expect(shelf.values.size).toBeLessThan(40);
});

test("a restored message has a buffer of its own", async () => {
  const shelf = memoryShelf();
  const journal = new Journal(shelf, "run", expect.unreachable);
  journal.add(outgoing("event"));
  expect((await nextRun(shelf))[0].payload.buffer.byteLength).toBe(2);
});

test("a damaged chunk is read or is discarded with a word, and costs no other", async () => {
  const whole = memoryShelf();
  const journal = new Journal(whole, "run", expect.unreachable);
  for (const kind of ["physics", "profile", "event"]) journal.add(outgoing(kind));
  const [[eventKey, event], [detailKey, detail]] = whole.values;
  const property = fc.asyncProperty(damagedBytes(detail), async (bytes) => {
    const shelf = memoryShelf(new Map().set(eventKey, event).set(detailKey, bytes));
    const problems = [];
    const [first, ...rest] = await nextRun(shelf, (problem) => problems.push(problem));
    expect(contents([first])).toEqual(contents([outgoing("event")]));
    expect([problems.length, shelf.values.size]).toEqual(rest.length > 0 ? [0, 2] : [1, 1]);
  });
  await fc.assert(property);
});

test("a command whose entry is damaged is answered and not run again, and others still run", async () => {
  const entry = { at: 5, result: '{"id":"a","ok":true}' };
  const text = fc.oneof(damagedJson(entry), fc.json(), damagedBytes(Buffer.from(JSON.stringify(entry))));
  const property = fc.asyncProperty(text, async (damaged) => {
    const shelf = memoryShelf();
    await new CommandLog(shelf).admit({ id: "a", name: "go" });
    for (const key of shelf.values.keys()) shelf.values.set(key, Buffer.from(damaged));
    const log = new CommandLog(shelf);
    expect(await log.admit({ id: "a", name: "go" })).toEqual({ result: expect.any(String) });
    expect(await log.admit({ id: "b", name: "go" })).toBe("run");
  });
  await fc.assert(property);
});

test("a folder answers any calls as a map does, and passes over a write that was cut short", async () => {
  const call = fc.tuple(fc.constantFrom("add", "put", "get", "delete"), fc.constantFrom("a", "b.1"), fc.uint8Array());
  const plain = (value) => (value instanceof Uint8Array ? [...value] : value);
  const property = fc.asyncProperty(fc.array(call), async (calls) => {
    const folder = scratchDir();
    const [files, map] = [fileStorage(folder, "run").outbox, memoryShelf()];
    for (const [name, ...args] of calls)
      expect(plain(await files[name](...args))).toEqual(plain(await map[name](...args)));
    for (const shelf of readdirSync(folder)) writeFileSync(join(folder, shelf, "a.k3.partial"), "half");
    const all = async (shelf) => new Map((await shelf.entries()).map(([key, value]) => [key, plain(value)]));
    expect(await all(files)).toEqual(await all(map));
  });
  await fc.assert(property, { numRuns: 20 });
});

test.each([
  ["outbox", (storage) => storage.outbox.entries()],
  ["art", (storage) => storage.art.keys()],
  [".", (storage) => storage.claim(false)],
])("what a killed run left half written in %s is removed, and a write under way is not", async (place, use) => {
  const root = scratchDir();
  const folder = join(root, place);
  // A folder stands for a file that cannot be removed.
  mkdirSync(join(folder, "stuck.k1.partial"), { recursive: true });
  for (const name of ["whole", "old.k2.partial", "new.k3.partial"]) writeFileSync(join(folder, name), "bytes");
  for (const name of ["whole", "old.k2.partial", "stuck.k1.partial"]) utimesSync(join(folder, name), 1000, 1000);
  await use(fileStorage(root, "run"));
  const left = readdirSync(folder).filter((name) => name !== "holder");
  expect(left.sort()).toEqual(["new.k3.partial", "stuck.k1.partial", "whole"]);
});
