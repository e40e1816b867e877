import { randomBytes } from "node:crypto";
import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { upTopic } from "../../shared/protocol/topics.ts";
import { all, runSql, type Stamped, stamped, TestStore, telemetry } from "../../tests/support/store.ts";

const MB = 1024 * 1024;
const [kept, gone] = ["kept", "gone"].map((device) => ({ game: "g", device, session: "s" }));

async function opened(limits = {}, from?: TestStore): Promise<TestStore> {
  const real = new TestStore();
  onTestFinished(() => real.close());
  if (from) cpSync(from.dataDir, real.dataDir, { recursive: true });
  return real.open(limits);
}

const times = <T>(length: number, make: (i: number) => T): T[] => Array.from({ length }, (_, i) => make(i));
/** About 8 kB that no second pass makes smaller. */
const packed = (key, seq: number): Stamped => {
  const event = { session: key.session, seq, t: seq, name: "e", data: randomBytes(8000).toString("base64") };
  return stamped(upTopic(key, "event"), gzipSync(JSON.stringify(event)));
};
const diskBytes = ({ dataDir }: TestStore): number =>
  readdirSync(dataDir).reduce((sum, name) => sum + statSync(join(dataDir, name)).size, 0);
const contents = (messages): string[] =>
  messages.map(({ topic, payload }) => `${topic} ${Buffer.from(payload).toString("base64")}`);

/** Of a closed store. */
async function bytesByTable({ dataDir }: TestStore): Promise<{ bundles: number; journal: number; chunks: number }> {
  const sql = `SELECT json_object('bundles', (SELECT total(length(block)) FROM bundles),
    'journal', (SELECT total(length(block)) FROM journal), 'chunks', (SELECT total(length(data)) FROM chunkData))`;
  return JSON.parse(await runSql(dataDir, "", sql));
}

test("large payloads stay where they were committed, and come back in order among small ones", async () => {
  const real = await opened();
  const messages = times(60, (i) => [
    stamped("camera/a", randomBytes(i === 30 ? 300_000 : 5000)),
    stamped("door", `${i}`),
    packed(kept, i),
    stamped("camera/b", i % 2 === 0 ? randomBytes(9000) : ""),
  ]).flat();
  // The last commit has too little for a bundle.
  await real.fill(messages, 116);
  const expected = contents(messages.map(({ message }) => message));
  const payloadBytes = messages.reduce((sum, { message }) => sum + message.payload.length, 0);

  const killed = await opened({}, real);
  expect(contents(await all(killed.store.after(0)))).toEqual(expected);
  await killed.store.close();
  const before = await bytesByTable(killed);
  expect(before.journal).toBeLessThan(0.05 * payloadBytes);

  for (const one of [real, await killed.open()]) {
    await one.compact();
    expect(contents(await all(one.store.after(0)))).toEqual(expected);
    expect(await all(one.store.window(kept, { from: 20, to: 29 }))).toHaveLength(10);
    await one.store.close();
    const after = await bytesByTable(one);
    expect(after.bundles).toBe(before.bundles);
    expect(after.chunks).toBeLessThan(0.05 * payloadBytes);
  }
});

test("those that compress are compressed, and their first form is freed", async () => {
  const real = await opened();
  await real.fill(times(100, (seq) => telemetry(kept, "event", { seq, t: seq, name: "e", data: "ha".repeat(4000) })));
  await real.compact();
  expect(await all(real.store.messages({}))).toHaveLength(100);
  await real.store.close();
  expect(await bytesByTable(real)).toEqual({ bundles: 0, journal: 0, chunks: expect.toSatisfy((n) => n < 40_000) });
});

test("a large message that is repeated counts once after compaction too", async () => {
  const real = await opened();
  const messages = times(10, (seq) => packed(kept, seq));
  await real.fill(messages);
  await real.fill(messages);
  await real.compact();
  await real.open();
  expect([(await all(real.store.window(kept, {}))).length, real.store.usage().messages]).toEqual([10, 20]);
});

test("deleting a session frees its large payloads, compacted or not, and no other's", async () => {
  const real = await opened();
  const play = (from: number) =>
    real.fill(times(150, (i) => [packed(gone, from + i), ...(i < 10 ? [packed(kept, from + i)] : [])]).flat());
  await play(0);
  await real.compact();
  await play(150);
  expect(diskBytes(real)).toBeGreaterThan(2 * MB);
  await real.store.deleteSession(gone);
  expect(diskBytes(real)).toBeLessThan(MB);
  await real.open();
  expect((await all(real.store.messages({}))).map(({ topic }) => topic)).toEqual(
    times(20, () => upTopic(kept, "event")),
  );
});

test("the size cap trims the oldest of them, and spares a pinned session's", async () => {
  const real = await opened({ maxStoreBytes: 4 * MB });
  await real.fill(times(50, (seq) => packed(kept, seq)));
  await real.store.labelSession(kept, { pinned: true });
  await real.fill(
    times(1200, (i) => stamped("camera", randomBytes(10_000), i)),
    20,
  );
  await real.compact();
  await expect.poll(() => diskBytes(real)).toBeLessThan(0.95 * 4 * MB);
  // Deleting waits its turn behind trimming.
  await real.store.deleteSession(gone);
  const left = (await all(real.store.messages({ filter: "camera" }))).map(({ time }) => time);
  expect(left.length).toBeGreaterThan(150);
  expect(left).toEqual(times(left.length, (i) => 1200 - left.length + i));
  expect([await real.store.session(kept), real.store.usage()]).toMatchObject([
    { messages: 50 },
    { messages: 50 + left.length },
  ]);
});

test("a quiet console compresses small gzipped payloads once more, and a busy one leaves them", async () => {
  const summaries = times(30, (seq) => {
    const event = { session: "s", seq, t: seq, name: "e", data: randomBytes(600).toString("base64") };
    return stamped(upTopic(kept, "event"), gzipSync(JSON.stringify(event)));
  });
  async function storedBytes(others: Stamped[]): Promise<number> {
    const real = await opened();
    await real.fill([...summaries, ...others]);
    await real.compact();
    expect(contents(await all(real.store.window(kept, {})))).toEqual(contents(summaries.map((one) => one.message)));
    await real.store.close();
    return Number(await runSql(real.dataDir, "", "SELECT sum(bytes) FROM chunks WHERE kind = 'event'"));
  }
  const [quiet, busy] = await Promise.all([storedBytes([]), storedBytes([stamped("a", Buffer.alloc(5 * MB))])]);
  expect(busy).toBeGreaterThan(summaries.reduce((sum, { message }) => sum + message.payload.length, 0));
  expect(quiet).toBeLessThan(0.92 * busy);
});
