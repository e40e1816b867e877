import { topicMatcher } from "../../../../shared/protocol/filters.ts";
import type { BlockRecord } from "../../block.ts";
import type { TopicTotals } from "../../store.ts";
import { Pace, type Steps } from "../pace.ts";
import type { Parts } from "../parts.ts";
import { topicRange } from "../recording/chunks.ts";
import type { Generation } from "../recording/generation.ts";
import { type Database, keyBytes, keyText } from "../sqlite/database.ts";

const PAGE_TOPICS = 500;

type TopicRow = Omit<TopicTotals, "topic"> & { topic: ArrayBuffer; generation: number };

const hasMessages = (totals: TopicTotals): boolean => totals.messages > 0;

const noTotals = (topic: string): TopicTotals => ({
  topic,
  messages: 0,
  bytes: 0,
  firstTime: Infinity,
  lastTime: -Infinity,
});

/** Brings totals that include the generations up to `saved` to what they were at the message `lastId`. */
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

/** The compacted totals and those of the generations, each counted once. */
export async function* readTopicTotals({ db, journal }: Parts, filter: string | undefined, lastId: number) {
  const generations = new Set(journal.generations);
  const matches = filter === undefined ? () => true : topicMatcher(filter);
  const [first, last] = topicRange(filter);
  const pace = new Pace();
  const listed = new Set<string>();
  for (let from: string | undefined = first; from !== undefined; await pace.rest()) {
    const rows: TopicRow[] = db.all(
      "SELECT * FROM topics WHERE topic BETWEEN ? AND ? ORDER BY topic LIMIT ?",
      ...[keyBytes(from), keyBytes(last), PAGE_TOPICS],
    );
    for (const generation of journal.generations) generations.add(generation);
    const page: TopicTotals[] = [];
    for (const { topic: key, generation, messages, bytes, firstTime, lastTime } of rows) {
      const topic = keyText(key);
      from = `${topic}\0`;
      if (!matches(topic)) continue;
      listed.add(topic);
      page.push(addGenerations({ topic, messages, bytes, firstTime, lastTime }, generations, generation, lastId));
    }
    if (rows.length < PAGE_TOPICS) from = undefined;
    yield page.filter(hasMessages);
  }
  let page: TopicTotals[] = [];
  for (const generation of generations) {
    for (const topic of first === last ? [first] : [...generation.streamsByTopic.keys()]) {
      if (listed.has(topic) || !matches(topic) || !generation.streamsByTopic.has(topic)) continue;
      listed.add(topic);
      if (page.push(addGenerations(noTotals(topic), generations, 0, lastId)) < PAGE_TOPICS) continue;
      yield page.filter(hasMessages);
      page = [];
      await pace.rest();
    }
  }
  yield page.filter(hasMessages);
}
