import { devicePath, feedTopic, parseTopic, type TopicParts } from "../../shared/protocol/topics.ts";

const MAX_TOPICS = 32_000;
const MAX_TOPIC_CHARS = 256;

/** A well-formed `up` or `down` topic, with the names that follow from it. */
export interface KnownTopic extends TopicParts {
  path: string;
  feed: string;
}

const known = new Map<string, KnownTopic>();

/** Parses a topic, with a cache. Devices repeat a few topics, and a string that is reused is hashed only once. */
export function knownTopic(topic: string): KnownTopic | undefined {
  const cached = known.get(topic);
  const parts = cached ? undefined : parseTopic(topic);
  if (!parts) return cached;
  const { way, game, device, kind } = parts;
  const made = { way, game, device, kind, path: devicePath(parts), feed: feedTopic(parts, kind) };
  if (known.size >= MAX_TOPICS) known.clear();
  if (topic.length <= MAX_TOPIC_CHARS) known.set(topic, made);
  return made;
}
