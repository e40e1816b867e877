import type { UpKind } from "../../../../shared/protocol/registry.ts";
import type { BlockRecord } from "../../block.ts";
import type { Backlog, Change, Checkpoint, FollowedKinds } from "../../changes.ts";
import { Pace, writeInSlices } from "../pace.ts";
import type { Parts } from "../parts.ts";
import { loadChunk, PAGE_CHUNKS, segmentOf } from "../recording/chunks.ts";
import { isDiskFault } from "../sqlite/database.ts";
import { firstCheckpoint, forgetChangesBefore, isInLog, type LoggedChange, lastChange } from "./change-log.ts";
import { ChangePage } from "./change-page.ts";
import type { TablesRoom } from "./tables-room.ts";

/** A page is one transaction of the follower's. It takes whole generations until it has this many chunks. */
const LEAST_PAGE_CHUNKS = 1000;
const PAGE_ROWS = 1000;
/** Batches are small, because the main thread passes each on without a pause. */
const BATCH_BYTES = 256 * 1024;
const CHANGE_BYTES = 1024;
/** A chunk costs the follower about as much as this many messages, whatever it holds. */
const MESSAGES_PER_CHUNK = 25;

interface ChunkSpan {
  id: number;
  session: string | null;
  kind: UpKind;
  lastId: number;
  fromT: number;
  toT: number;
  lastTopic: ArrayBuffer;
}

/** One read, from a checkpoint to the recording as it is when the read begins. */
class ChangeRead {
  readonly #parts: Parts;
  readonly #kinds: FollowedKinds;
  readonly #pace = new Pace();
  readonly #endId: number;
  readonly #endChangeId: number;
  #at: Checkpoint;
  /** How many more generations the follower has room for. */
  #room: number;

  constructor(parts: Parts, kinds: FollowedKinds, from: Checkpoint, room: number) {
    this.#parts = parts;
    this.#kinds = kinds;
    this.#at = from;
    this.#room = room;
    this.#endId = parts.journal.lastId;
    this.#endChangeId = lastChange(parts.db)?.id ?? 0;
  }

  async *all(): AsyncGenerator<Change> {
    while (this.#at.changeId < this.#endChangeId) {
      const sql = `SELECT * FROM changes WHERE id > ? AND id <= ? ORDER BY id LIMIT ${PAGE_ROWS}`;
      const rows = this.#parts.db.all<LoggedChange>(sql, this.#at.changeId, this.#endChangeId);
      // A restored backup opens with fewer messages than the follower has seen.
      const wentBack = rows.some(({ what, lastId }) => what === "opened" && lastId < this.#at.lastId);
      if (wentBack || !isInLog(this.#parts.db, this.#at)) return yield { type: "lost" };
      yield* this.#logged(rows);
    }
    this.#at = { ...this.#at, seenId: this.#at.lastId };
    while (this.#at.pastSession !== undefined) yield* this.#outlastingSummaries(this.#at.pastSession);
    while (this.#at.lastId < this.#endId) {
      if (this.#room === 0) return yield { type: "paused", endId: this.#endId };
      yield* this.#fresh();
    }
  }

  #tell(page: ChangePage, reached: Partial<Checkpoint>, fresh?: AsyncIterable<BlockRecord[]>): AsyncGenerator<Change> {
    this.#at = { ...this.#at, ...reached };
    return page.tell(this.#at, fresh);
  }

  #logged(rows: LoggedChange[]): AsyncGenerator<Change> {
    const page = new ChangePage(this.#parts, this.#kinds);
    for (const { session, what, kind, firstId, lastId, fromT, toT } of rows) {
      if (session === null) continue;
      const change = page.touch(session);
      if (what === "whole") change.isWhole = true;
      else if (what === "summaries") page.touchSpan(session, "profile", fromT, toT);
      else if (what !== "messages") continue;
      else if (this.#kinds.messages.includes(kind)) change.removed.push({ kind, firstId, lastId });
      // Removed frames leave their summaries behind. The follower needs those only if it never saw the frames.
      else if (kind !== "profile" || lastId > this.#at.seenId) page.touchSpan(session, kind, fromT, toT);
    }
    const { id, stamp } = rows.at(-1) as LoggedChange;
    return this.#tell(page, { changeId: id, stamp });
  }

  /** Yields the summaries of frames that were trimmed before the follower began. */
  async *#outlastingSummaries(pastSession: string): AsyncGenerator<Change> {
    const { db, catalogue } = this.#parts;
    const page = new ChangePage(this.#parts, this.#kinds);
    let last: string | undefined = pastSession;
    for (let i = 0; i < PAGE_ROWS; i++) {
      const sql = "SELECT session FROM summaries WHERE session > ? ORDER BY session LIMIT 1";
      last = db.get<{ session: string }>(sql, last)?.session;
      if (last === undefined) break;
      const detail = catalogue.detail(last);
      const spans = [...(detail?.trimmed ?? []), ...(detail?.gaps ?? [])].filter(({ kind }) => kind === "profile");
      for (const { fromT, toT } of spans) page.touchSpan(last, "profile", fromT, toT);
      await this.#pace.rest();
    }
    yield* this.#tell(page, { pastSession: last });
  }

  async *#fresh(): AsyncGenerator<Change> {
    const { db, journal } = this.#parts;
    const pace = this.#pace;
    const [afterId, generations] = [this.#at.lastId, [...journal.generations]];
    const page = new ChangePage(this.#parts, this.#kinds);
    const segments = db.all<{ id: number; lastId: number }>(
      "SELECT id, lastId FROM segments WHERE lastId > ? AND firstId <= ? AND id < ? ORDER BY id LIMIT 16",
      ...[afterId, this.#endId, segmentOf(generations[0]?.number ?? 0)],
    );
    const isNew = ({ id }: BlockRecord): boolean => id > afterId && id <= this.#endId;
    const isGiven = (kind?: UpKind): boolean => this.#kinds.messages.includes(kind as UpKind);

    const chunks: number[] = [];
    let [listed, lastId] = [0, 0];
    // A generation's live and imported messages share a range of ids, so its two segments go together.
    for (const generation of new Set(segments.map(({ id }) => Math.floor(id / 2)))) {
      if (listed >= LEAST_PAGE_CHUNKS || this.#room === 0) break;
      this.#room--;
      for (const segment of [segmentOf(generation), segmentOf(generation, true)]) {
        lastId = Math.max(lastId, segments.find(({ id }) => id === segment)?.lastId ?? 0);
        for await (const { id, session, kind, fromT, toT, ...chunk } of this.#chunksOf(segment)) {
          listed++;
          lastId = Math.max(lastId, chunk.lastId);
          if (session === null || chunk.lastId <= afterId) continue;
          page.touchSpan(session, kind, fromT, toT);
          if (isGiven(kind)) chunks.push(id);
        }
      }
    }

    const journalled: BlockRecord[][] = [];
    for (const { sessions } of segments.length > 0 ? [] : generations) {
      for (const [session, all] of sessions) {
        const records = all.slice(all.findLastIndex(({ id }) => id <= afterId) + 1).filter(isNew);
        if (records.length === 0) continue;
        page.touch(session);
        const given: BlockRecord[] = [];
        for (const [i, record] of records.entries()) {
          const { kind } = record;
          if (kind && isGiven(kind)) given.push(record);
          else if (kind) page.touchSpan(session, kind, record.fromT, record.toT);
          if (i % PAGE_ROWS === 0) await pace.rest();
        }
        journalled.push(given);
      }
    }

    async function* fresh(): AsyncGenerator<BlockRecord[]> {
      for (const source of [...chunks, ...journalled]) {
        const records = typeof source === "number" ? loadChunk(db, source) : source;
        yield records.filter((record) => record.counts && isNew(record));
        await pace.rest();
      }
    }
    yield* this.#tell(page, { lastId: segments.length > 0 ? Math.min(lastId, this.#endId) : this.#endId }, fresh());
  }

  async *#chunksOf(segment: number): AsyncGenerator<ChunkSpan> {
    const sql = `SELECT id, session, kind, lastId, fromT, toT, lastTopic FROM chunks
      WHERE segment = ?1 AND lastTopic >= ?2 AND (lastTopic > ?2 OR id > ?3) ORDER BY lastTopic, id LIMIT ${PAGE_CHUNKS}`;
    let last: ChunkSpan | undefined;
    do {
      const topic = new Uint8Array(last?.lastTopic ?? new ArrayBuffer(1));
      const chunks = this.#parts.db.all<ChunkSpan>(sql, segment, topic, last?.id ?? -1);
      yield* chunks;
      last = chunks[PAGE_CHUNKS - 1];
      await this.#pace.rest();
    } while (last);
  }
}

/** All that has changed since a checkpoint, or with none the whole recording, in batches. */
export async function* readChanges(
  parts: Parts,
  room: TablesRoom,
  kinds: FollowedKinds,
  from?: Checkpoint,
): AsyncGenerator<Change[]> {
  const { db, journal } = parts;
  if (from && (from.lastId > journal.lastId || !isInLog(db, from))) return yield [{ type: "lost" }];
  const fitting = (): number => room.generations(kinds, from?.lastId ?? 0);
  if (journal.lastId > (from?.lastId ?? 0) && fitting() < 1) await room.make();
  const start = from ?? firstCheckpoint(db, journal.lastId);
  const read = new ChangeRead(parts, kinds, start, Math.max(1, fitting()));
  const pace = new Pace();
  let [batch, bytes]: [Change[], number] = [[], 0];
  for await (const change of read.all()) {
    batch.push(change);
    bytes += CHANGE_BYTES + ("block" in change ? change.block.length : "page" in change ? BATCH_BYTES / 16 : 0);
    if (bytes >= BATCH_BYTES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    await pace.rest();
  }
  if (batch.length > 0) yield batch;
  const forgetting = forgetChangesBefore(db, start.changeId);
  await writeInSlices(db, forgetting).catch((error) => isDiskFault(error) || Promise.reject(error));
}

export function backlogOf({ db }: Parts, kinds: FollowedKinds, from?: Checkpoint): Backlog {
  const sql = `SELECT total(iif(kind IN (SELECT value FROM json_each(?)), messages, 0) + ${MESSAGES_PER_CHUNK}) AS messages
    FROM (SELECT kind, messages FROM chunks WHERE segment >= (SELECT min(id) FROM segments WHERE firstId > ?) LIMIT 2000)`;
  const followed = JSON.stringify([...kinds.messages, ...kinds.windows]);
  const removal = "SELECT 1 FROM changes WHERE id > ? AND what NOT IN ('opened', 'listing') LIMIT 1";
  return {
    messages: db.get<{ messages: number }>(sql, followed, from?.lastId ?? 0)?.messages ?? 0,
    hasRemovals: from !== undefined && db.get(removal, from.changeId) !== undefined,
  };
}
