import { topicMatcher } from "../../../../shared/protocol/filters.ts";
import { type SessionKey, sessionPath, upTopic } from "../../../../shared/protocol/topics.ts";
import type { BlockRecord } from "../../block.ts";
import type { MessageQuery, TopicSpan } from "../../store.ts";
import type { Parts } from "../parts.ts";
import { chunkKind, holdsAny, type TopicChunk, topicHash, topicRange } from "../recording/chunks.ts";
import { keyBytes, keyText } from "../sqlite/database.ts";
import { type Blocks, inBlocks } from "./in-blocks.ts";
import { merge, type Order } from "./merge.ts";
import { narrowFilter } from "./narrow-filter.ts";
import { latestTimes } from "./setbacks.ts";
import { type Place, type Selection, type Stretch, sourcesOf } from "./sources.ts";

type Arrivals = NonNullable<Selection["compacted"]>;
const NEVER: Arrivals = { fromTime: Infinity, toTime: -Infinity };

const OLDEST_FIRST: Order = { timeSign: 1, idSign: 1 };
const NEWEST_FIRST: Order = { timeSign: -1, idSign: -1 };
const BY_ID: Order = { timeSign: 0, idSign: 1 };

function select(parts: Parts, selection: Selection, direction: Order) {
  const order = { ...direction, latestTime: latestTimes(parts.db) };
  return merge(sourcesOf(parts, selection, order).sources, order);
}

function byFilter(filter?: string): Stretch {
  const topics = topicRange(filter);
  if (filter === undefined) return { topics, wantsAddress: () => true };
  const matches = topicMatcher(filter);
  const hashes = new Set([topicHash(filter)]);
  const wantsChunk = (chunk: TopicChunk): boolean =>
    topics[0] === topics[1]
      ? holdsAny(chunk, hashes)
      : chunk.topicHashes.byteLength > 4 || matches(keyText(chunk.lastTopic));
  const kind = filter.includes("+") && !/[+#]$/.test(filter) ? chunkKind(filter) : undefined;
  return { topics, kind, wantsChunk, wantsAddress: ({ topic }) => matches(topic) };
}

function bySession({ db }: Parts, key: SessionKey, query: MessageQuery): Selection {
  const { from = -Infinity, to = Infinity } = query;
  const session = sessionPath(key);
  const prefix = upTopic(key, "");
  const { wantsChunk, wantsAddress } = byFilter(query.filter);
  return {
    topics: topicRange(`${prefix}+`),
    within: {},
    compacted:
      db.get<Arrivals>(
        `SELECT min(fromTime) AS fromTime, max(toTime) AS toTime FROM reach CROSS JOIN chunks USING (session, kind)
       WHERE session = ?1 AND fromT BETWEEN ?2 - ms - 1 AND ?3 AND toT >= ?2 GROUP BY session`,
        ...[session, from, to],
      ) ?? NEVER,
    wantsChunk: (chunk) =>
      chunk.session === session && chunk.toT >= from && chunk.fromT < to && wantsChunk?.(chunk) !== false,
    wantsAddress: (address) =>
      address.session === key.session && address.topic.startsWith(prefix) && wantsAddress(address),
    wantsRecord: ({ t }) => t >= from && t < to,
  };
}

function byArrival({ db }: Parts, { filter, from, to = Infinity }: MessageQuery): Selection {
  const selection = byFilter(filter);
  const [first, last] = selection.topics;
  const sql = "SELECT firstTime AS fromTime, lastTime AS toTime FROM topics WHERE topic = ?";
  const compacted = first === last ? (db.get<Arrivals>(sql, keyBytes(first)) ?? NEVER) : undefined;
  const stretches = narrowFilter(db, filter)?.map(byFilter);
  return {
    ...selection,
    stretches,
    within: { fromTime: from, toTime: to },
    compacted,
    wantsRecord: ({ time }) => time < to,
  };
}

/** A message's place in the order. Its time is its own, unless it is live and the clock was later set back past it. */
async function placeOf(parts: Parts, { time, id }: Place, filter?: string): Promise<Place> {
  const latest = latestTimes(parts.db)?.(id) ?? Infinity;
  if (time <= latest) return { time, id };
  const within = { firstId: id, lastId: id, fromTime: time, toTime: time };
  for await (const run of select(parts, { ...byFilter(filter), within }, BY_ID))
    if (run[0]?.address.imported) return { time, id };
  return { time: latest, id };
}

export async function* readMessages(parts: Parts, query: MessageQuery): Blocks {
  const { session, liveOnly, firstId } = query;
  const lastId = Math.min(query.lastId ?? Infinity, parts.journal.lastId);
  const before = query.before && (await placeOf(parts, query.before, query.filter));
  const selection = session ? bySession(parts, session, query) : byArrival(parts, query);
  const order = { ...(query.newestFirst ? NEWEST_FIRST : OLDEST_FIRST), latestTime: latestTimes(parts.db) };
  const { sources, wants } = sourcesOf(
    parts,
    { ...selection, within: { ...selection.within, firstId, lastId }, before, liveOnly },
    order,
  );
  return yield* inBlocks(parts.openReads.whole(merge(sources, order), wants, order), query.limit);
}

export const readAfter = (parts: Parts, id: number): Blocks =>
  inBlocks(select(parts, { ...byFilter(), within: { firstId: id + 1 }, liveOnly: true }, BY_ID));

/** Reads back in time, and opens only the chunks that hold a topic whose last message is not yet found. */
export async function* latestRecords(parts: Parts, topics: TopicSpan[], time: number): AsyncGenerator<BlockRecord[]> {
  /** Each topic, with a time that its message cannot be after. */
  const wanted = new Map<string, number>();
  const hashes = new Map<number, number>();
  let fromTime = Infinity;
  for (const { topic, firstTime, lastTime } of topics) {
    if (firstTime > time) continue;
    const hash = topicHash(topic);
    wanted.set(topic, Math.min(time, lastTime));
    hashes.set(hash, (hashes.get(hash) ?? 0) + 1);
    fromTime = Math.min(fromTime, firstTime);
  }
  if (wanted.size === 0) return;
  const names = [...wanted.keys()].sort();
  const oldestFirst = [...wanted].sort((a, b) => a[1] - b[1]);
  const selection: Selection = {
    topics: [names[0] ?? "", names.at(-1) ?? ""],
    names,
    within: { fromTime, toTime: time },
    wantsSegment(segment) {
      while (oldestFirst.length > 0 && !wanted.has(oldestFirst.at(-1)?.[0] ?? "")) oldestFirst.pop();
      return segment.fromTime <= (oldestFirst.at(-1)?.[1] ?? -Infinity);
    },
    wantsChunk: (chunk) => holdsAny(chunk, hashes),
    wantsAddress: ({ topic }) => wanted.has(topic),
  };
  for await (const run of select(parts, selection, NEWEST_FIRST)) {
    const found = run.filter(({ address }) => wanted.delete(address.topic));
    for (const { address } of found) {
      const hash = topicHash(address.topic);
      const left = (hashes.get(hash) ?? 0) - 1;
      if (left > 0) hashes.set(hash, left);
      else hashes.delete(hash);
    }
    yield found;
    if (wanted.size === 0) return;
  }
}
