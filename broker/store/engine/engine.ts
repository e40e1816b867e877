import { statSync } from "node:fs";
import { join } from "node:path";
import { DATABASE_FILE, type EngineSetup, type EngineStatus, type Reply } from "../worker-protocol.ts";
import { Committer } from "./committer.ts";
import { recover } from "./recover.ts";
import { removeSession } from "./removal.ts";
import { callsOf, readsOf } from "./requests.ts";
import { Retention } from "./retention.ts";
import { Backups } from "./sqlite/backup.ts";
import { explainRefusal } from "./sqlite/data-folder.ts";
import { Upkeep } from "./upkeep.ts";

const TICK_MS = 500;

/** Opens the store, says so through `post`, and keeps it. Rejects with the line for the user. */
export async function openEngine(setup: EngineSetup, post: (reply: Reply) => void) {
  const parts = await recover(setup).catch((error: Error) => {
    throw new Error(explainRefusal(setup.dataDir, error));
  });
  const { db, journal, catalogue } = parts;
  const file = join(setup.dataDir, DATABASE_FILE);
  const report = (message: string, source = "store"): void => post({ type: "problem", source, message });
  const retention = new Retention(parts, setup.limits, report);
  const upkeep = new Upkeep(parts, retention);

  const committer = new Committer(parts, setup.commitDelayMs, (batches) => {
    postStatus(batches);
    if (journal.generations.length > 1) void upkeep.wake();
  });

  /** The part of the status that takes too long to find after every commit. */
  const measure = () => ({
    bytes: [file, `${file}-wal`].reduce((sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0), 0),
    state: retention.state,
  });
  let measured = measure();
  let wasFull = false;
  function status(): EngineStatus {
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
          "Free some space; recording goes on by itself.",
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

  post({ type: "opened", lastId: journal.lastId, status: status() });
  for (const { session } of db.all<{ session: string }>("SELECT session FROM removals WHERE NOT done")) {
    void upkeep.chore(() => removeSession(parts, session));
  }
  setInterval(() => {
    upkeep.tick();
    upkeep.onChange();
  }, TICK_MS);
  const calls = callsOf(parts, committer, upkeep, retention);
  return { committer, calls, reads: readsOf(parts, committer, new Backups(db, file)) };
}

export type Engine = Awaited<ReturnType<typeof openEngine>>;
