import { z } from "zod";

/** An MQTT 3.1.1 topic filter (section 4.7.1). */
export const filterSchema = z
  .string()
  .min(1)
  .refine(
    (filter) =>
      filter
        .split("/")
        .every((level, i, all) => !/[#+]/.test(level) || level === "+" || (level === "#" && i === all.length - 1)),
    "must be an MQTT filter: + stands for one whole level, and # only for the last",
  );

/** Builds the test of a topic against a filter. A leading wildcard matches no `$` topic [MQTT-4.7.2-1]. */
export function topicMatcher(filter: string): (topic: string) => boolean {
  if (!/[#+]/.test(filter)) return (topic) => topic === filter;
  const levels = filter.split("/").map((level) => (level === "+" ? "[^/]*" : level.replace(/[^\w#]/g, escapeChar)));
  const body = filter === "#" ? ".*" : levels.join("/").replace(/\/#$/, "(?:/.*)?");
  const pattern = new RegExp(`^${/^[#+]/.test(filter) ? "(?!\\$)" : ""}${body}$`, "s");
  return (topic) => pattern.test(topic);
}

const escapeChar = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
