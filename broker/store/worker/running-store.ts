import { statSync } from "node:fs";
import { join } from "node:path";
import { Callee } from "../../rpc/callee.ts";
import { tablesBytes } from "../changes.ts";
import {
  type Batch,
  DATABASE_FILE,
  INTERRUPTED,
  type Reply,
  type StoreSetup,
  type StoreStatus,
} from "../worker-protocol.ts";
import { noteIfRoom } from "./changes/change-log.ts";
import { tablesRoom } from "./changes/tables-room.ts";
import { Committer } from "./committer.ts";
import { recentDamage, scrub } from "./damage/write-off.ts";
import { noteSetback } from "./reads/setbacks.ts";
import { recover } from "./recover.ts";
import { removeSession } from "./removal.ts";
import { callsOf, readsOf } from "./requests.ts";
import { Retention } from "./retention.ts";
import { Backups } from "./sqlite/backup.ts";
import { identityOf } from "./sqlite/home.ts";
import { Reserve } from "./sqlite/reserve.ts";
import { Upkeep } from "./upkeep.ts";

const TICK_MS = 500;

/** Opens the store and runs it until `stop`. `batches` are the writes that wait for a commit. */
export async function runStore(setup: StoreSetup, post: (reply: Reply) => void, batches: Batch[]) {
  const parts = await recover(setup);
  const { db, journal, catalogue } = parts;
  const identity = identityOf(db, setup.dataDir);
  const damage = recentDamage(db);
  const removals = db.all<{ session: string }>("SELECT session FROM removals WHERE NOT done");
  noteSetback(parts);
  noteIfRoom(db, { what: "opened", lastId: journal.lastId });
  const file = join(setup.dataDir, DATABASE_FILE);
  const report = (message: string, source = "store"): void => post({ type: "problem", source, message });
  const retention = new Retention(parts, setup.limits, report);
  const upkeep = new Upkeep(parts, retention);

  const committer = new Committer(
    parts,
    setup.commitDelayMs,
    (count) => {
      postStatus(count);
      if (journal.generations.length > 1) void upkeep.wake();
    },
    batches,
  );
  const reserve = new Reserve(setup.dataDir, 2 * db.logBytes);
  reserve.fill();

  /** The part of the status that takes too long to find after every commit. */
  function measure() {
    retention.tablesBytes = tablesBytes(setup.dataDir);
    const sizes = [file, `${file}-wal`].map((path) => statSync(path, { throwIfNoEntry: false })?.size ?? 0);
    return { bytes: sizes.reduce((sum, size) => sum + size, retention.tablesBytes), state: retention.state };
  }
  let measured = measure();
  let wasFull = false;
  function status(): StoreStatus {
    const [current, ...waiting] = journal.sealed;
    const compacted = db.get<{ messages: number }>("SELECT total(messages) AS messages FROM tiers")?.messages ?? 0;
    const messages = journal.generations.reduce((sum, one) => sum + one.messages, compacted);
    const state = wasFull ? "diskFull" : measured.state;
    return {
      usage: { bytes: measured.bytes, maxBytes: setup.limits.maxStoreBytes, messages, state },
      compactingBytes: current?.bytes ?? 0,
      waitingBytes: waiting.reduce((sum, one) => sum + one.bytes, 0),
    };
  }
  function postStatus(batches: number): void {
    const fault = committer.fault ?? upkeep.fault;
    if (fault && !wasFull) {
      report(
        `The disk of ${setup.dataDir} is full or cannot be written (${fault}), so acknowledgements stop. ` +
          "Free some space, or delete a session; recording goes on by itself.",
      );
    }
    wasFull = fault !== undefined;
    post({ type: "status", batches, status: status() });
  }
  upkeep.onChange = () => {
    measured = measure();
    postStatus(0);
  };
  catalogue.onConflict = (session, { address }) =>
    report(
      `Session ${session} repeated a seq with different content; the first one counts. ` +
        "Count seq up for each kind, and give each run a new session id.",
      address.topic,
    );

  upkeep.onDamage = report;

  const opened = { type: "opened", lastId: journal.lastId, identity, damage, status: status() } as const;
  for (const { session } of removals) void upkeep.chore(() => removeSession(parts, session));
  void scrub(db);
  const ticker = setInterval(() => {
    upkeep.tick();
    upkeep.onChange();
    if (!wasFull && !db.usesReserve) reserve.fill();
  }, TICK_MS);
  function stop(): void {
    clearInterval(ticker);
    reserve.release();
    db.abandon();
  }
  const calls = callsOf(parts, { committer, upkeep, retention, reserve });
  const functions = {
    ...calls,
    ...readsOf(parts, committer, new Backups(db, file), tablesRoom(parts, retention, upkeep, measure)),
    close(): void {
      calls.close();
      // libsql aborts the process if its thread is ended in the middle of a call.
      stop();
    },
  };
  // Only a read that began before a repair can be unknown here.
  const callee = new Callee(() => functions, INTERRUPTED);
  return { opened, committer, calls, callee, stop };
}

export type RunningStore = Awaited<ReturnType<typeof runStore>>;
