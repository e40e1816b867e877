import type { Address, BlockRecord } from "../../block.ts";
import type { Parts } from "../parts.ts";
import {
  chunksOfTopics,
  hashBytes,
  loadChunk,
  PAGE_CHUNKS,
  segmentOf,
  type TopicChunk,
  type TopicRange,
  topicHash,
} from "../recording/chunks.ts";
import type { Extent, Generation, Stream } from "../recording/generation.ts";
import { keyBytes } from "../sqlite/database.ts";
import { type Order, type Source, timeIn } from "./merge.ts";
import type { Wants } from "./open-reads.ts";
import { orderedTime } from "./setbacks.ts";

const PAGE_SEGMENTS = 256;
const PAGE_STREAMS = 1000;
const EVERYTHING: Extent = { fromTime: -Number.MAX_VALUE, toTime: Number.MAX_VALUE, firstId: 0, lastId: Infinity };

/** In the order of the recording. */
export interface Place {
  time: number;
  id: number;
}

const END: Place = { time: Infinity, id: Infinity };

/** Which records a read wants. The tests run as late as possible, so their answers may change during the read. */
export interface Selection {
  topics: TopicRange;
  /** The topics of that range that are wanted, if they can be listed. */
  names?: string[];
  /** If all wanted topics are of one kind, that kind. Sessions' chunks of other kinds can then be skipped. */
  kind?: string;
  /** Both ends are included. */
  within: Partial<Extent>;
  before?: Place;
  /** Arrival times outside of which the segments are known to hold nothing wanted. */
  compacted?: Pick<Extent, "fromTime" | "toTime">;
  /** Narrower ranges that do not overlap, and that hold everything wanted in the segments. */
  stretches?: Stretch[];
  liveOnly?: boolean;
  wantsSegment?(segment: Extent): boolean;
  wantsChunk?(chunk: TopicChunk): boolean;
  wantsAddress(address: Address): boolean;
  wantsRecord?(record: BlockRecord): boolean;
}

export type Stretch = Pick<Selection, "topics" | "kind" | "wantsChunk" | "wantsAddress">;

/** The recording as it is now: the journal's generations, and the segments before them. */
export function sourcesOf(
  { db, journal }: Parts,
  selection: Selection,
  order: Order,
): { sources: Source[]; wants: Wants } {
  const { timeSign, idSign, latestTime } = order;
  const { topics, compacted = EVERYTHING, liveOnly, wantsSegment, wantsAddress, wantsRecord } = selection;
  const { fromTime = -Infinity, toTime = Infinity, firstId = 0 } = selection.within;
  const { lastId = journal.lastId } = selection.within;
  const endSegment = segmentOf(journal.generations[0]?.number ?? 0);
  const { before = END } = selection;
  const isBefore = (time: number, id: number): boolean =>
    time < before.time || (time === before.time && id < before.id);
  const overlaps = (extent: Extent, imported: boolean): boolean =>
    extent.toTime >= fromTime &&
    extent.fromTime <= toTime &&
    extent.lastId >= firstId &&
    extent.firstId <= lastId &&
    isBefore(inOrder(extent, imported).fromTime, extent.firstId);
  const wanted = (record: BlockRecord): boolean => {
    const { time, id } = record;
    if (before !== END && !isBefore(timeIn(order, record), id)) return false;
    return time >= fromTime && time <= toTime && id >= firstId && id <= lastId && (wantsRecord?.(record) ?? true);
  };

  const inOrder = (extent: Extent, imported: boolean): Extent =>
    imported || !latestTime
      ? extent
      : {
          ...extent,
          fromTime: Math.min(extent.fromTime, latestTime(extent.firstId)),
          toTime: Math.min(extent.toTime, latestTime(extent.lastId)),
        };
  const [firstTime, lastTime] = latestTime
    ? [orderedTime("fromTime", "firstId"), orderedTime("toTime", "lastId")]
    : ["fromTime", "toTime"];

  const ofChunk = (stretch: Stretch, chunk: TopicChunk, imported: boolean): Source => ({
    extent: inOrder(chunk, imported),
    inflates: true,
    open() {
      const records = stretch.wantsChunk?.(chunk) === false ? [] : loadChunk(db, chunk.id);
      const byAddress = records[0]?.block.addresses.map((one) => wantsAddress(one) && stretch.wantsAddress(one)) ?? [];
      return { records: records.filter((record) => byAddress[record.addressIndex] && wanted(record)) };
    },
  });

  /** A segment of many short sessions has thousands of chunks, so they are listed a page at a time. */
  const ofSegment = (stretch: Stretch, segment: Extent & { id: number }, after?: TopicChunk): Source => ({
    extent: inOrder(segment, segment.id % 2 !== 0),
    open() {
      const page =
        wantsSegment?.(segment) === false ? [] : chunksOfTopics(db, segment.id, stretch.topics, after, stretch.kind);
      const imported = segment.id % 2 !== 0;
      const sources = page
        .filter((chunk) => overlaps(chunk, imported))
        .map((chunk) => ofChunk(stretch, chunk, imported));
      return { sources: page.length < PAGE_CHUNKS ? sources : [...sources, ofSegment(stretch, segment, page.at(-1))] };
    },
  });

  function segmentsAfter(stretch: Stretch, time = -Infinity, id = -Infinity): Source[] {
    // A rare topic is absent from most segments, which SQLite can tell far more cheaply than a visit to each.
    const [firstTopic, lastTopic] = stretch.topics;
    const hash = firstTopic === lastTopic ? hashBytes([topicHash(firstTopic)]) : null;
    const sought = [keyBytes(firstTopic), keyBytes(lastTopic), hash];
    const page = db.all<Extent & { id: number; timeRank: number; idRank: number; mayHold: number }>(
      `SELECT *, (
         SELECT iif(?15 IS NULL, lastTopic <= ?14 OR length(topicHashes) > 4, instr(topicHashes, ?15)) FROM chunks
         WHERE segment = page.id AND lastTopic >= ?13 ORDER BY lastTopic LIMIT 1
       ) AS mayHold FROM (
         SELECT *, min(?1 * ${firstTime}, ?1 * ${lastTime}) AS timeRank, min(?2 * firstId, ?2 * lastId) AS idRank FROM segments
         WHERE id < ?3 AND abs(id % 2) <= ?4 AND toTime >= ?5 AND fromTime <= ?6 AND lastId >= ?7
         AND firstId <= ?10 AND (${firstTime}, firstId) < (?11, ?12)
         AND (timeRank, idRank) > (?8, ?9) ORDER BY timeRank, idRank LIMIT ${PAGE_SEGMENTS}
       ) AS page`,
      ...[timeSign, idSign, endSegment, liveOnly ? 0 : 1],
      ...[Math.max(fromTime, compacted.fromTime), Math.min(toTime, compacted.toTime), firstId, time, id],
      ...[lastId, before.time, before.id, ...sought],
    );
    const last = page[PAGE_SEGMENTS - 1];
    const rest = last && {
      extent: inOrder(last, last.id % 2 !== 0),
      open: () => ({ sources: segmentsAfter(stretch, last.timeRank, last.idRank) }),
    };
    return [
      ...page.filter((segment) => segment.mayHold).map((one) => ofSegment(stretch, one)),
      ...(rest ? [rest] : []),
    ];
  }

  const ofStreams = (streams: Stream[]): Source[] =>
    streams
      .filter(
        ({ address, extent }) =>
          !(liveOnly && address.imported) && overlaps(extent, address.imported === true) && wantsAddress(address),
      )
      .map(({ address, extent, records }) => ({
        extent: inOrder(extent, address.imported === true),
        open: () => ({ records: records.filter(wanted) }),
      }));

  /** A generation may have very many streams, so they are listed a page at a time. */
  function ofGeneration({ streamsByTopic }: Generation): Source[] {
    const names = topics[0] === topics[1] ? [topics[0]] : selection.names;
    if (names && names.length <= PAGE_STREAMS)
      return ofStreams(names.flatMap((name) => streamsByTopic.get(name) ?? []));
    const all = streamsByTopic.values();
    const nextPage: Source = {
      extent: EVERYTHING,
      open() {
        const page: Stream[] = [];
        for (let next = all.next(); !next.done; next = all.next()) {
          for (const stream of next.value) page.push(stream);
          if (page.length >= PAGE_STREAMS) return { sources: [...ofStreams(page), nextPage] };
        }
        return { sources: ofStreams(page) };
      },
    };
    return [nextPage];
  }

  return {
    sources: [
      ...(selection.stretches ?? [selection]).flatMap((one) => segmentsAfter(one)),
      ...journal.generations.flatMap(ofGeneration),
    ],
    // Only removed segments matter. This read holds on to its generations, whatever becomes of their segments.
    wants: (record, segment) =>
      segment < endSegment && !(liveOnly && record.address.imported) && wanted(record) && wantsAddress(record.address),
  };
}
