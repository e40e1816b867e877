import type { EndingsQuery } from "../../../shared/api/endings.ts";
import type { SessionLabels, SessionQuery } from "../../../shared/api/sessions.ts";
import type { Range } from "../../../shared/protocol/message.ts";
import type { SessionKey } from "../../../shared/protocol/topics.ts";
import type { AssetVerdict } from "../assets.ts";
import { readBlock } from "../block.ts";
import type { Backlog, Checkpoint, FollowedKinds } from "../changes.ts";
import type { DeviceQuery, DeviceSample, MessageQuery, ShelfName, TableQuery, WindowQuery } from "../store.ts";
import { fromColumns, type TopicColumns } from "../topic-columns.ts";
import type { BlockingRequest } from "../worker-protocol.ts";
import { findFiles, readParts, settleFile, uncheckedFiles } from "./assets/files.ts";
import { isHeldFor, readUses } from "./assets/uses.ts";
import { countEndings } from "./catalogue/ending-counts.ts";
import { searchSessions } from "./catalogue/session-search.ts";
import { readSummaries } from "./catalogue/summaries.ts";
import { readTopicTotals } from "./catalogue/topic-totals.ts";
import { backlogOf, readChanges } from "./changes/read-changes.ts";
import type { TablesRoom } from "./changes/tables-room.ts";
import type { Committer } from "./committer.ts";
import { lossesIn } from "./damage/losses.ts";
import { writeOffChunks } from "./damage/write-off.ts";
import { countDevices, findDevices, readCohorts } from "./lists/device-list.ts";
import { readNames } from "./lists/device-names.ts";
import { excessOf } from "./lists/shelf-list.ts";
import { inPages, type Steps, writeInSlices } from "./pace.ts";
import type { Parts } from "./parts.ts";
import { inBlocks } from "./reads/in-blocks.ts";
import { configRecords } from "./reads/read-configs.ts";
import { readIntake } from "./reads/read-intake.ts";
import { latestRecords, readAfter, readMessages } from "./reads/read-messages.ts";
import { windowRecords } from "./reads/read-window.ts";
import { saveSetback } from "./reads/setbacks.ts";
import { segmentOf } from "./recording/chunks.ts";
import { ImportMatch } from "./recording/import-match.ts";
import { deleteSession, vacuumOnReserve } from "./removal.ts";
import type { Retention } from "./retention.ts";
import type { Backups } from "./sqlite/backup.ts";
import { isDiskFault } from "./sqlite/database.ts";
import type { Reserve } from "./sqlite/reserve.ts";
import { getFromTable, listTable, readTableNow, writeTable } from "./sqlite/tables.ts";
import { RETRY_MS, type Upkeep } from "./upkeep.ts";

// What the main thread can ask for: a call has one answer, and a read comes in parts.

export const readsOf = (
  parts: Parts,
  committer: Committer,
  backups: Backups,
  room: TablesRoom,
  { db, journal, catalogue } = parts,
) => ({
  messages: (query: MessageQuery) => readMessages(parts, query),
  after: (id: number) => readAfter(parts, id),
  changes: (kinds: FollowedKinds, from?: Checkpoint) => readChanges(parts, room, kinds, from),
  window: (key: SessionKey, query: WindowQuery) => inBlocks(windowRecords(parts, key, query)),
  configs: (query: SessionQuery) => inBlocks(configRecords(parts, query)),
  topics: (filter: string | undefined, lastId: number, sample?: DeviceSample) =>
    readTopicTotals(parts, filter, lastId, sample),
  latest: (topics: TopicColumns, time: number) => inBlocks(latestRecords(parts, fromColumns(topics), time)),
  sessions: (query: SessionQuery) => searchSessions(parts, query),
  findDevices: (query: DeviceQuery) => findDevices(db, query),
  deviceNames: (game?: string, after?: string) => readNames(db, game, after),
  cohorts: (game?: string) => readCohorts(db, game),
  sessionsByPath: (sessions: string[]) => inPages(sessions, (session) => catalogue.listing(session)),
  sessionBriefs: (sessions: string[]) => inPages(sessions, (session) => catalogue.brief(session)),
  summaries: (session: string, range: Range) =>
    readSummaries(db, journal.generations, () => catalogue.savedGeneration(session), session, range),
  tableList: (name: string, query: TableQuery) => listTable(db, () => committer.heldWrites, name, query),
  assetParts: (id: number) => readParts(db, id),
  assetUses: (key: SessionKey, fromT: number, toT: number) => readUses(db, key, fromT, toT),
  backup: () => backups.pieces(),
});

const DISK_FULL = "The console's disk is full. Free some space on it first.";

function ignoreDiskFault(error: unknown): void {
  if (!isDiskFault(error)) throw error;
}

export function callsOf(
  parts: Parts,
  {
    committer,
    upkeep,
    retention,
    reserve,
  }: { committer: Committer; upkeep: Upkeep; retention: Retention; reserve: Reserve },
) {
  const { db, journal, catalogue } = parts;
  let importing: ImportMatch | undefined;
  /** Resolves to the first generation that is left in the journal. */
  async function compactAll(): Promise<number> {
    if (committer.fault ?? upkeep.fault) throw new Error(DISK_FULL);
    journal.seal();
    const { number } = journal.open;
    await upkeep.compacted();
    return number;
  }
  async function writeOnReserve(steps: Steps): Promise<void> {
    db.usesReserve = true;
    try {
      reserve.release();
      db.shrink();
      await writeInSlices(db, steps);
      await writeInSlices(db, vacuumOnReserve(db)).catch(ignoreDiskFault);
    } finally {
      // Refill the reserve first, so that the recording cannot take the space that the job has freed.
      db.usesReserve = false;
      db.shrink();
      reserve.fill(1);
    }
  }
  /** Runs a job that must work on a full disk too, and gives it the reserve if it needs that. */
  async function evenIfFull(job: () => Steps): Promise<void> {
    if ((committer.fault ?? upkeep.fault) === undefined) {
      const failed = await upkeep.rescue(() => writeInSlices(db, job())).then(() => false, isDiskFault);
      if (!failed) return;
    }
    await upkeep.rescue(() => writeOnReserve(job())).catch(() => Promise.reject(new Error(DISK_FULL)));
  }
  return {
    session: (session: string) => catalogue.detail(session),
    countEndings: (query: EndingsQuery, running: readonly string[]) => countEndings(parts, query, running),
    async labelSession(session: string, labels: Partial<SessionLabels>): Promise<void> {
      const label = (): void => db.transaction(() => catalogue.label(session, labels), true);
      try {
        label();
      } catch (error) {
        if (!isDiskFault(error)) throw error;
        // This must work on a full disk, since a pinned session has to be unpinned before it can be deleted.
        await evenIfFull(function* () {
          yield catalogue.label(session, labels);
        });
      }
      if (labels.pinned === false) retention.lookAgain();
    },
    async deleteSession(session: string): Promise<void> {
      await evenIfFull(() => deleteSession(parts, session));
      if (committer.fault ?? upkeep.fault) return;
      // An empty chore gives the freed space back to the disk, and syncs.
      const tidied = upkeep.compacted().then(() => upkeep.chore(function* () {}));
      await Promise.race([tidied, upkeep.faulted()]);
    },
    noteSetback(lastId: number, time: number): void {
      try {
        saveSetback(db, lastId, time);
      } catch (error) {
        if (!isDiskFault(error)) throw error;
        setTimeout(() => this.noteSetback(lastId, time), RETRY_MS);
      }
    },
    async beginImport(nearMs?: number): Promise<void> {
      importing = new ImportMatch(db, segmentOf(await compactAll()), nearMs);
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
    findAssets: (game: string, names: readonly string[]) => findFiles(db, game, names),
    uncheckedAssets: () => uncheckedFiles(db),
    // Not synced: after a crash the file is checked again.
    settleAsset: (id: number, verdict: AssetVerdict) => db.transaction(() => settleFile(db, id, verdict)),
    isAssetHeldFor: (key: SessionKey, name: string) => isHeldFor(db, key, name),
    tableGet: (name: string, key: string) => getFromTable(db, committer.heldWrites, name, key),
    tableNow: (request: BlockingRequest) => readTableNow(db, request),
    losses(query: MessageQuery): string[] {
      writeOffChunks(parts, upkeep.onDamage);
      return lossesIn(db, query);
    },
    changeBacklog(kinds: FollowedKinds, from?: Checkpoint): Backlog {
      const backlog = backlogOf(parts, kinds, from);
      if (!from || backlog.hasRemovals) return backlog;
      // This measures their file, which may just have been built again.
      upkeep.onChange();
      retention.tablesHaveShrunk();
      return backlog;
    },
    intake: async () => ({ roomBytes: retention.roomBytes, segments: await readIntake(db) }),
    deviceCounts: () => countDevices(db),
    async trimShelf(shelf: ShelfName, maxBytes: number): Promise<void> {
      const next = () => excessOf(db, shelf, maxBytes);
      if (next() === undefined) return;
      function* trim(): Steps {
        for (let topic = next(); topic !== undefined; topic = next()) yield writeTable(db, [shelf, topic]);
      }
      // This does not queue behind retention, which would remove messages for room that this is about to free.
      await writeInSlices(db, trim()).catch(ignoreDiskFault);
    },
    close(): void {
      committer.commitNow();
      db.shrink();
    },
  };
}

export type Calls = ReturnType<typeof callsOf>;
export type Reads = ReturnType<typeof readsOf>;
