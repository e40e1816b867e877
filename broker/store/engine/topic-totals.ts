import { topicMatcher } from "../../../shared/protocol/filters.ts";
import type { BlockRecord } from "../block.ts";
import type { TopicTotals } from "../store.ts";
import { topicRange } from "./chunks.ts";
import { type Database, keyBytes, keyText } from "./database.ts";
import type { Generation } from "./generation.ts";
import { Pace, type Steps } from "./pace.ts";

const PAGE_TOPICS = 500;

type TopicRow = Omit<TopicTotals, "topic"> & { topic: ArrayBuffer; generation: number };

const noTotals = (topic: string): TopicTotals => ({
  topic,
  messages: 0,
  bytes: 0,
  firstTime: Infinity,
  lastTime: -Infinity,
});

function addGenerations(totals: TopicTotals, generations: Generation[], after = 0): TopicTotals {
  for (const generation of generations) {
    if (generation.number <= after) continue;
    for (const { records, payloadBytes, extent } of generation.streamsByTopic.get(totals.topic) ?? []) {
      totals.messages += records.length;
      totals.bytes += payloadBytes;
      totals.firstTime = Math.min(totals.firstTime, extent.fromTime);
      totals.lastTime = Math.max(totals.lastTime, extent.toTime);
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
export async function* readTopicTotals(db: Database, generations: Generation[], filter?: string) {
  const matches = filter === undefined ? () => true : topicMatcher(filter);
  const [first, last] = topicRange(filter);
  const pace = new Pace();
  const listed = new Set<string>();
  for (let from: string | undefined = first; from !== undefined; await pace.rest()) {
    const rows: TopicRow[] = db.all(
      "SELECT * FROM topics WHERE topic BETWEEN ? AND ? ORDER BY topic LIMIT ?",
      ...[keyBytes(from), keyBytes(last), PAGE_TOPICS],
    );
    const page: TopicTotals[] = [];
    for (const { topic: key, generation, messages, bytes, firstTime, lastTime } of rows) {
      const topic = keyText(key);
      from = `${topic}\0`;
      if (!matches(topic)) continue;
      listed.add(topic);
      page.push(addGenerations({ topic, messages, bytes, firstTime, lastTime }, generations, generation));
    }
    if (rows.length < PAGE_TOPICS) from = undefined;
    if (page.length > 0) yield page;
  }
  let page: TopicTotals[] = [];
  for (const generation of generations) {
    for (const topic of first === last ? [first] : [...generation.streamsByTopic.keys()]) {
      if (listed.has(topic) || !matches(topic) || !generation.streamsByTopic.has(topic)) continue;
      listed.add(topic);
      if (page.push(addGenerations(noTotals(topic), generations)) < PAGE_TOPICS) continue;
      yield page;
      page = [];
      await pace.rest();
    }
  }
  if (page.length > 0) yield page;
}
