import type { TopicSpan, TopicTotals } from "./store.ts";

/** Topics cross between threads as columns, which is ten times as fast as an object for each. */
export type TopicColumns = { [Name in keyof TopicTotals]: TopicTotals[Name][] };

export const toColumns = (rows: readonly (TopicSpan & Partial<TopicTotals>)[]): TopicColumns => ({
  topic: rows.map((row) => row.topic),
  messages: rows.map((row) => row.messages ?? 0),
  bytes: rows.map((row) => row.bytes ?? 0),
  firstTime: rows.map((row) => row.firstTime),
  lastTime: rows.map((row) => row.lastTime),
});

export const fromColumns = ({ topic, messages, bytes, firstTime, lastTime }: TopicColumns): TopicTotals[] =>
  topic.map((name, i) => ({
    topic: name,
    messages: messages[i] ?? 0,
    bytes: bytes[i] ?? 0,
    firstTime: firstTime[i] ?? 0,
    lastTime: lastTime[i] ?? 0,
  }));
