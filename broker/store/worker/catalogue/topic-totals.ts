import { topicMatcher } from "../../../../shared/protocol/filters.ts";
import { isPlaytwinTopic, ROOT } from "../../../../shared/protocol/topics.ts";
import type { BlockRecord } from "../../block.ts";
import type { DeviceSample, TopicTotals } from "../../store.ts";
import { toColumns } from "../../topic-columns.ts";
import { Pace, type Steps } from "../pace.ts";
import type { Parts } from "../parts.ts";
import { narrowFilter } from "../reads/narrow-filter.ts";
import { topicRange } from "../recording/chunks.ts";
import type { Generation } from "../recording/generation.ts";
import { afterPrefix, type Database, keyBytes } from "../sqlite/database.ts";

const PAGE_TOPICS = 1000;

const hasMessages = (totals: TopicTotals): boolean => totals.messages > 0;

const noTotals = (topic: string): TopicTotals => ({
  topic,
  messages: 0,
  bytes: 0,
  firstTime: Infinity,
  lastTime: -Infinity,
});

/** Adds the generations after `saved` to a topic's totals, up to the message `lastId`. */
function addGenerations(
  totals: TopicTotals,
  generations: Iterable<Generation>,
  saved = 0,
  lastId = Infinity,
): TopicTotals {
  for (const generation of generations) {
    for (const { records, payloadBytes, extent } of generation.streamsByTopic.get(totals.topic) ?? []) {
      if (generation.number > saved) {
        totals.messages += records.length;
        totals.bytes += payloadBytes;
        totals.firstTime = Math.min(totals.firstTime, extent.fromTime);
        totals.lastTime = Math.max(totals.lastTime, extent.toTime);
      }
      if (extent.lastId <= lastId) continue;
      for (let i = records.length - 1; (records[i]?.id ?? 0) > lastId; i--) {
        totals.messages--;
        totals.bytes -= records[i]?.payloadBytes ?? 0;
      }
    }
  }
  return totals;
}

export function* saveTopicTotals(db: Database, generation: Generation, topics: string[]): Steps {
  for (const topic of topics) {
    const { messages, bytes, firstTime, lastTime } = addGenerations(noTotals(topic), [generation]);
    db.run(
      `INSERT INTO topics VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET generation = ?2,
       messages = messages + ?3, bytes = bytes + ?4, firstTime = min(firstTime, ?5), lastTime = max(lastTime, ?6)
       WHERE generation < ?2`,
      ...[keyBytes(topic), generation.number, messages, bytes, firstTime, lastTime],
    );
    yield;
  }
}

export function subtractTopicTotals(db: Database, removed: BlockRecord[]): void {
  const byTopic = new Map<string, TopicTotals>();
  for (const { address, payloadBytes } of removed) {
    const totals = byTopic.get(address.topic) ?? noTotals(address.topic);
    totals.messages++;
    totals.bytes += payloadBytes;
    byTopic.set(address.topic, totals);
  }
  for (const { topic, messages, bytes } of byTopic.values()) {
    const key = keyBytes(topic);
    db.run("DELETE FROM topics WHERE topic = ? AND messages <= ?", key, messages);
    db.run("UPDATE topics SET messages = messages - ?, bytes = bytes - ? WHERE topic = ?", messages, bytes, key);
  }
}

/** SQLite prints a number to 15 digits. `quote` is exact but slow, and most times are whole. */
const exact = (column: string): string =>
  `iif(${column} = cast(${column} AS INTEGER), cast(${column} AS INTEGER), quote(${column}))`;

/** A page comes as one row, since libsql takes four times as long to hand over a row for each topic. */
function loadPage(db: Database, first: string, last: string): { totals: TopicTotals; generation: number }[] {
  const page = db.get<{ keys: string | null; figures: string | null }>(
    `SELECT group_concat(hex(topic), '') AS keys, group_concat(format('[%d,%d,%d,%d,%s,%s]',
       length(topic) / 2, generation, messages, bytes, ${exact("firstTime")}, ${exact("lastTime")})) AS figures
     FROM (SELECT * FROM topics WHERE topic BETWEEN ? AND ? ORDER BY topic LIMIT ${PAGE_TOPICS})`,
    ...[keyBytes(first), keyBytes(last)],
  );
  const names = Buffer.from(page?.keys ?? "", "hex")
    .swap16()
    .toString("utf16le");
  const rows: [number, number, number, number, number, number][] = JSON.parse(`[${page?.figures ?? ""}]`);
  let end = 0;
  return rows.map(([length, generation, messages, bytes, firstTime, lastTime]) => {
    end += length;
    return { totals: { topic: names.slice(end - length, end), messages, bytes, firstTime, lastTime }, generation };
  });
}

const hasMoreOfDevices = (db: Database, count: number): boolean =>
  db.get(
    "SELECT 1 AS found FROM topics WHERE topic BETWEEN ? AND ? LIMIT 1 OFFSET ?",
    ...[keyBytes(ROOT), keyBytes(afterPrefix(ROOT)), count],
  ) !== undefined;

/** The compacted totals and those of the generations, each counted once. */
export async function* readTopicTotals(
  { db, journal }: Parts,
  filter: string | undefined,
  lastId: number,
  sample?: DeviceSample,
) {
  const mostOfDevices = sample && hasMoreOfDevices(db, sample.past) ? sample.size : Infinity;
  let ofDevices = 0;
  const generations = new Set(journal.generations);
  const matches = filter === undefined ? () => true : topicMatcher(filter);
  const [first, last] = topicRange(filter);
  const ranges = narrowFilter(db, filter)?.map(topicRange) ?? [[first, last]];
  const pace = new Pace();
  const listed = new Set<string>();
  for (const [start, end] of ranges)
    for (let from: string | undefined = start; from !== undefined; await pace.rest()) {
      const rows = loadPage(db, from, end);
      for (const generation of journal.generations) generations.add(generation);
      const page: TopicTotals[] = [];
      for (const { totals, generation } of rows) {
        if (!matches(totals.topic)) continue;
        listed.add(totals.topic);
        page.push(addGenerations(totals, generations, generation, lastId));
      }
      from = rows.length < PAGE_TOPICS ? undefined : `${rows.at(-1)?.totals.topic}\0`;
      if (from !== undefined && isPlaytwinTopic(from)) ofDevices += rows.length;
      if (from !== undefined && isPlaytwinTopic(from) && ofDevices >= mostOfDevices) from = afterPrefix(ROOT);
      yield toColumns(page.filter(hasMessages));
    }
  let page: TopicTotals[] = [];
  for (const generation of generations) {
    for (const topic of first === last ? [first] : [...generation.streamsByTopic.keys()]) {
      if (listed.has(topic) || !matches(topic) || !generation.streamsByTopic.has(topic)) continue;
      listed.add(topic);
      if (page.push(addGenerations(noTotals(topic), generations, 0, lastId)) < PAGE_TOPICS) continue;
      yield toColumns(page.filter(hasMessages));
      page = [];
      await pace.rest();
    }
  }
  yield toColumns(page.filter(hasMessages));
}
