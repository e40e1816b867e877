import { topicMatcher } from "../../../../shared/protocol/filters.ts";
import { kindNamed } from "../../../../shared/protocol/registry.ts";
import { sessionPath, upTopic } from "../../../../shared/protocol/topics.ts";
import type { MessageQuery } from "../../store.ts";
import type { Loss } from "../catalogue/loss.ts";
import { searchText } from "../lists/search-list.ts";
import { hashBytes, holdsAny, type TopicChunk, tiers, topicHash, topicRange } from "../recording/chunks.ts";
import type { ChunkEntry } from "../removal.ts";
import { type Database, keyBytes, keyText } from "../sqlite/database.ts";

// A loss to damage is remembered until retention would have removed those messages anyway.

export type ChunkRow = ChunkEntry & TopicChunk & Loss;

/** The lost chunk's topics are after `pastTopic`, and up to `lastTopic`. Without hashes they are not known. */
type LossRow = Omit<ChunkRow, "segment" | "messages"> & { pastTopic: ArrayBuffer; text: string };

const dateOf = (time: number): string => new Date(time).toJSON() ?? "an unknown time";

export function describeLoss({
  session,
  kind,
  messages,
  fromT,
  toT,
  fromTime,
  toTime,
  lastTopic,
  topicHashes,
}: ChunkRow): string {
  if (session !== null) {
    const [from, to] = [fromT, toT].map((t) => (t / 1000).toFixed(1));
    return `${messages} ${kind} messages of session ${session}, from ${from} s to ${to} s`;
  }
  const others = topicHashes.byteLength / 4 - 1;
  const topics = `${keyText(lastTopic)}${others > 0 ? ` and the ${others} topics before it` : ""}`;
  return `${messages} messages on ${topics}, from ${dateOf(fromTime)} to ${dateOf(toTime)}`;
}

/** Records a lost chunk, and returns a description of what it held. */
export function rememberLoss(db: Database, chunk: ChunkRow): string {
  const { id, tier, segment, session, kind, fromT, toT, fromTime, toTime, lastTopic, topicHashes } = chunk;
  db.run(
    `INSERT INTO losses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?9, ?, ?,
     coalesce((SELECT max(lastTopic) FROM chunks WHERE segment = ?12 AND lastTopic < ?9), x''))`,
    ...[id, tier, session, kind, fromT, toT, fromTime, toTime, new Uint8Array(lastTopic), new Uint8Array(topicHashes)],
    ...[searchText(describeLoss(chunk)), segment],
  );
  return describeLoss(chunk);
}

/** Records a loss of which only this is known: the messages arrived after a time, and before now. */
export function rememberUnknownLoss(db: Database, fromTime: number): void {
  const [now, none] = [Date.now(), keyBytes("")];
  db.run(
    `INSERT INTO losses VALUES ((SELECT coalesce(max(id), 0) FROM chunks), ?, NULL, NULL, NULL, NULL, ?, ?, ?, ?, ?, ?)`,
    ...[tiers.outline, fromTime, now, none, hashBytes([])],
    ...[`messages of any topic, between ${dateOf(fromTime)} and ${dateOf(now)}`, none],
  );
}

function mayHoldTopics(loss: LossRow, filter = "#"): boolean {
  const [[first, last], topics] = [topicRange(filter), loss.topicHashes.byteLength / 4];
  if (topics === 0 || filter === "#") return true;
  if (topics === 1) return topicMatcher(filter)(keyText(loss.lastTopic));
  if (first === last) return holdsAny(loss, new Set([topicHash(filter)]));
  return keyText(loss.lastTopic) >= first && keyText(loss.pastTopic) < last;
}

/** Whether a lost chunk held the value that was still in force at the later time `t`. */
function wasInForceAt(db: Database, { session, kind, toT }: LossRow, t: number): boolean {
  const sql = "SELECT 1 FROM chunks WHERE session = ? AND kind = ? AND baseT BETWEEN ? AND ? LIMIT 1";
  return kindNamed(kind)?.inForceAtClipStart === true && !db.get(sql, session, kind, toT, t);
}

/** Describes the losses that overlap a query. A session's clip also needs the values in force at its start. */
export function lossesIn(db: Database, { session, filter, from = -Infinity, to = Infinity }: MessageQuery): string[] {
  const touches = (loss: LossRow): boolean =>
    session
      ? loss.session === sessionPath(session) &&
        topicMatcher(filter ?? "#")(upTopic(session, loss.kind ?? "")) &&
        loss.fromT < to &&
        (loss.toT >= from || wasInForceAt(db, loss, from))
      : loss.fromTime < to && loss.toTime >= from && mayHoldTopics(loss, filter);
  return db
    .all<LossRow>("SELECT * FROM losses ORDER BY fromTime")
    .filter(touches)
    .map(({ text }) => text);
}
