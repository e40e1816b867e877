import { topicRange } from "../recording/chunks.ts";
import { afterPrefix, type Database, keyBytes, keyText } from "../sqlite/database.ts";

const MOST_SEEKS = 400;
/** The limit on narrow filters, since each makes its own pass through the list of segments. */
const MOST_FILTERS = 8;

/** The first "+", if it has a named level somewhere after it. */
const EARLY_WILDCARD = /^([^+]*)\+(\/.*[^/+#].*)$/s;

/**
 * A filter such as "playtwin/v1/up/+/desk/#" spans every device's topics. This fills in its wildcards, to give a few
 * narrow filters that match the same compacted topics. Undefined if it has no such wildcard, or too many would result.
 */
export function narrowFilter(db: Database, filter = "#"): string[] | undefined {
  if (!EARLY_WILDCARD.test(filter)) return undefined;
  let seeks = 0;
  function firstTopic(first: string, last: string): string | undefined {
    seeks++;
    const sql = "SELECT topic FROM topics WHERE topic BETWEEN ? AND ? ORDER BY topic LIMIT 1";
    const row = db.get<{ topic: ArrayBuffer }>(sql, keyBytes(first), keyBytes(last));
    return row && keyText(row.topic);
  }

  const narrow: string[] = [];
  function fillIn(one: string): boolean {
    const [, prefix, rest] = EARLY_WILDCARD.exec(one) ?? [];
    if (prefix === undefined) return firstTopic(...topicRange(one)) === undefined || narrow.push(one) <= MOST_FILTERS;
    for (let from = prefix; seeks < MOST_SEEKS; ) {
      const topic = firstTopic(from, afterPrefix(prefix));
      if (!topic?.startsWith(prefix)) return true;
      const end = topic.indexOf("/", prefix.length);
      if (end >= 0 && !fillIn(topic.slice(0, end) + rest)) return false;
      // On to the next value of this level. "0" sorts just after "/".
      from = end >= 0 ? `${topic.slice(0, end)}0` : `${topic}\0`;
    }
    return false;
  }
  return fillIn(filter) ? narrow : undefined;
}
