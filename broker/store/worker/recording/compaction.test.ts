import { randomBytes } from "node:crypto";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { defaultLimits } from "../../../../shared/protocol/limits.ts";
import { scratchDir } from "../../../../tests/support/console.ts";
import { modelStore } from "../../../../tests/support/model-store.ts";
import { all, stamped, TestStore, telemetry } from "../../../../tests/support/store.ts";
import { BlockWriter } from "../../block.ts";
import { inOwnThread } from "../../file-jobs.ts";
import type { Store } from "../../store.ts";
import { DATABASE_FILE } from "../../worker-protocol.ts";
import { recover } from "../recover.ts";
import { compact } from "./compaction.ts";

const keys = ["a", "b"].map((device) => ({ game: "g", device, session: "s" }));

const answers = async (store: Store) => ({
  ids: (await all(store.messages({}))).map(({ id, payload }) => [id, crc32(payload)]),
  topics: (await store.topics()).sort((a, b) => a.topic.localeCompare(b.topic)),
  sessions: (await Promise.all(keys.map((key) => store.session(key)))).map((one) => ({ ...one, p95Ms: 0 })),
  summaries: await Promise.all(keys.map((key) => store.summaries(key, {}))),
  windows: await Promise.all(keys.map(async (key) => (await all(store.window(key, {}))).map(({ id }) => id).sort())),
  messages: store.usage().messages,
});

test("a crash after any step of a compaction changes no answer", async () => {
  const dataDir = scratchDir();
  const parts = await recover({ dataDir, limits: defaultLimits, commitDelayMs: 0 });
  const { db, journal } = parts;
  const model = modelStore();
  const writer = new BlockWriter();
  function commit(...seqs: number[]): void {
    const profiles = seqs.flatMap((seq) =>
      keys.map((key) => telemetry(key, "profile", { seq, t: seq, frames: [{ ms: 16 }] })),
    );
    // One bundle that stays as it is, and one that is compressed.
    const large = [stamped("camera", randomBytes(30_000)), stamped("text", "a".repeat(30_000))];
    for (const { message, reading } of [stamped("door", "open"), ...profiles]) {
      writer.add(message, model.append(message, reading), reading?.placed);
    }
    db.transaction(() => journal.write(writer.finish()));
    for (const { message } of large) writer.add(message, model.append(message));
    db.transaction(() => journal.write(writer.finish()));
  }
  commit(0, 0, 3);
  journal.seal();

  const steps = compact(parts, journal.sealed[0] ?? journal.open);
  let crashes = 0;
  for (let done = false; !done; crashes++) {
    done = db.transaction(() => steps.next().done === true);
    if (crashes === 5) commit(1, 3);
    // The files as they are now are what a kill would leave.
    const crashed = new TestStore();
    cpSync(dataDir, crashed.dataDir, { recursive: true });
    await crashed.open();
    const expected = await answers(model);
    expect(await answers(crashed.store), `after step ${crashes}`).toEqual(expected);
    await crashed.compact();
    expect(await answers(crashed.store), `compacted after step ${crashes}`).toEqual(expected);
    await crashed.close();
  }
  expect(crashes).toBeGreaterThan(10);
  rmSync(dataDir, { recursive: true });
});

test("a repair of a store that was killed late in a compaction keeps its repeats, and counts what follows", async () => {
  const dataDir = scratchDir();
  const parts = await recover({ dataDir, limits: defaultLimits, commitDelayMs: 0 });
  const { db, journal, catalogue } = parts;
  const event = (seq: number) => telemetry(keys[0], "event", { seq, t: seq, name: "e" });
  const writer = new BlockWriter();
  for (const [i, { message, reading }] of [0, 1, 0].map(event).entries()) writer.add(message, i + 1, reading?.placed);
  db.transaction(() => journal.write(writer.finish()));
  journal.seal();
  const steps = compact(parts, journal.sealed[0]);
  while (catalogue.savedGeneration("g/a/s") === 0) db.transaction(() => steps.next());

  const repaired = new TestStore();
  await inOwnThread({ repair: join(dataDir, DATABASE_FILE), to: join(repaired.dataDir, DATABASE_FILE) });
  const { store } = await repaired.open();
  await repaired.fill([event(2)]);
  await repaired.compact();
  expect((await all(store.window(keys[0], {}))).map(({ t }) => t).sort()).toEqual([0, 1, 2]);
  expect(await store.session(keys[0])).toMatchObject({ messages: 4, missing: 0 });
  await repaired.close();
  rmSync(dataDir, { recursive: true });
});

test("a message that comes at any step of a long session's compaction leaves no false gap", async () => {
  const dataDir = scratchDir();
  const parts = await recover({ dataDir, limits: defaultLimits, commitDelayMs: 0 });
  const { db, journal, catalogue } = parts;
  const writer = new BlockWriter();
  let seq = 0;
  function commit(count: number): void {
    for (const end = seq + count; seq < end; seq++) {
      const { message, reading } = telemetry(keys[0], "event", { seq, t: seq, name: "e" });
      writer.add(message, seq + 1, reading?.placed);
    }
    db.transaction(() => journal.write(writer.finish()));
  }
  for (let quietSteps = 0, isLate = false; !isLate; quietSteps++) {
    commit(600);
    journal.seal();
    const steps = compact(parts, journal.sealed[0]);
    let step = 0;
    while (!db.transaction(() => steps.next().done)) if (step++ === quietSteps) commit(1);
    isLate = step <= quietSteps;
    expect(catalogue.listing("g/a/s"), `after step ${quietSteps}`).toMatchObject({ missing: 0, messages: seq });
  }
  rmSync(dataDir, { recursive: true });
});
