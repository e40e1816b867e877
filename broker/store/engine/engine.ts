import { statSync } from "node:fs";
import { join } from "node:path";
import type { SessionLabels, SessionQuery } from "../../../shared/api/sessions.ts";
import type { Range } from "../../../shared/protocol/message.ts";
import type { SessionKey } from "../../../shared/protocol/topics.ts";
import { readBlock } from "../block.ts";
import type { MessageQuery, WindowQuery } from "../store.ts";
import { DATABASE_FILE, type EngineSetup, type EngineStatus, type Reply } from "../worker-protocol.ts";
import { Backups } from "./backup.ts";
import { segmentOf } from "./chunks.ts";
import { Committer } from "./committer.ts";
import type { Parts } from "./compaction.ts";
import { explainRefusal } from "./data-folder.ts";
import { isDiskFault } from "./database.ts";
import { ImportMatch } from "./import-match.ts";
import { inBlocks } from "./in-blocks.ts";
import { inPages } from "./pace.ts";
import { latestRecords, readAfter, readMessages } from "./read-messages.ts";
import { windowRecords } from "./read-window.ts";
import { recover } from "./recover.ts";
import { removeSession } from "./removal.ts";
import { Retention } from "./retention.ts";
import { searchSessions } from "./session-search.ts";
import { readSummaries } from "./summaries.ts";
import { getFromTable, listTable, type TableQuery } from "./tables.ts";
import { readTopicTotals } from "./topic-totals.ts";
import { Upkeep } from "./upkeep.ts";

const TICK_MS = 500;

const readsOf = (parts: Parts, backups: Backups, { db, journal, catalogue } = parts) => ({
  messages: (query: MessageQuery) => readMessages(parts, query),
  after: (id: number) => readAfter(parts, id),
  window: (key: SessionKey, query: WindowQuery) => inBlocks(windowRecords(parts, key, query)),
  topics: (filter?: string) => readTopicTotals(db, [...journal.generations], filter),
  latest: (filter: string | undefined, time: number) => inBlocks(latestRecords(parts, filter, time)),
  async *sessions(query: SessionQuery) {
    return yield* inPages(searchSessions(await catalogue.listings(), query), (session) => session);
  },
  sessionsByPath: (sessions: string[]) => inPages(sessions, (session) => catalogue.listing(session)),
  summaries: (session: string, range: Range) =>
    readSummaries(db, journal.generations, () => catalogue.savedGeneration(session), session, range),
  backup: () => backups.pieces(),
});

function callsOf(parts: Parts, committer: Committer, upkeep: Upkeep, retention: Retention) {
  const { db, journal, catalogue } = parts;
  let importing: ImportMatch | undefined;
  /** Resolves to the first generation that is left in the journal. */
  async function compactAll(): Promise<number> {
    if (committer.isStopped) throw new Error("The console's disk is full. Free some space on it first.");
    journal.seal();
    const { number } = journal.open;
    await upkeep.compacted();
    return number;
  }
  return {
    session: (session: string) => catalogue.detail(session),
    labelSession(session: string, labels: Partial<SessionLabels>): void {
      db.transaction(() => catalogue.label(session, labels), true);
      if (labels.pinned === false) retention.lookAgain();
    },
    async deleteSession(session: string): Promise<void> {
      await compactAll();
      db.transaction(() => db.run("REPLACE INTO removals VALUES (?, 0)", session), true);
      await upkeep.chore(() => removeSession(parts, session));
    },
    async beginImport(): Promise<void> {
      importing = new ImportMatch(db, segmentOf(await compactAll()));
    },
    async matchImport(block: Uint8Array): Promise<Uint8Array> {
      if (!importing) throw new Error("The import has ended.");
      const known = await importing.match(readBlock(block));
      // An import goes no faster than compaction, so it never builds the backlog that would slow live publishers.
      await upkeep.compacted();
      return known;
    },
    endImport(): void {
      importing = undefined;
    },
    tableGet: (name: string, key: string) => getFromTable(db, committer.heldWrites, name, key),
    tableList: (name: string, query: TableQuery) => listTable(db, committer.heldWrites, name, query),
    close(): void {
      committer.commitNow();
      try {
        db.shrink();
      } catch (error) {
        // What is committed stays safe in the write-ahead log.
        if (!isDiskFault(error)) throw error;
      }
    },
  };
}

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

  const measure = () => ({
    bytes: [file, `${file}-wal`].reduce((sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0), 0),
    state: retention.state,
  });
  let measured = measure();
  let compacted = { generation: 0, messages: 0 };
  function status(): EngineStatus {
    const [current, ...waiting] = journal.sealed;
    const generation = journal.generations[0]?.number ?? 0;
    if (compacted.generation !== generation) {
      compacted = { generation, messages: db.get<{ n: number }>("SELECT total(messages) AS n FROM tiers")?.n ?? 0 };
    }
    const messages = journal.generations.reduce((sum, one) => sum + one.messages, compacted.messages);
    const state = committer.isStopped ? "diskFull" : measured.state;
    return {
      usage: { bytes: measured.bytes, maxBytes: setup.limits.maxStoreBytes, messages, state },
      compactingBytes: current?.bytes ?? 0,
      waitingBytes: waiting.reduce((sum, one) => sum + one.bytes, 0),
    };
  }
  upkeep.onChange = () => {
    measured = measure();
    compacted.generation = 0;
    post({ type: "status", batches: 0, status: status() });
  };

  const committer: Committer = new Committer(parts, setup.commitDelayMs, {
    committed(batches) {
      post({ type: "status", batches, status: status() });
      if (journal.generations.length > 1) void upkeep.wake();
    },
    stopped(cause) {
      report(
        `The disk of ${setup.dataDir} is full or cannot be written (${cause}), so no message is acknowledged. ` +
          "Free some space; recording goes on by itself.",
      );
      post({ type: "status", batches: 0, status: status() });
    },
  });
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
  return { committer, calls, reads: readsOf(parts, new Backups(db, file)) };
}

export type Engine = Awaited<ReturnType<typeof openEngine>>;
/** What the main thread can ask for: calls have one answer, and reads come in parts. */
export type Calls = Engine["calls"];
export type Reads = Engine["reads"];
