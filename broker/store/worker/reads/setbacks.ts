import { firstIndex } from "../../../../shared/timeline/track.ts";
import { LEAST_JUMP_MS } from "../../../clock.ts";
import type { Parts } from "../parts.ts";
import type { Database } from "../sqlite/database.ts";

// When the host's clock is set back, earlier messages have later times than those that follow. They keep their times,
// but are sorted as if none were later than the time that the clock was set to.

export function saveSetback(db: Database, lastId: number, time: number): void {
  db.transaction(() =>
    db.run("INSERT INTO setbacks VALUES (?1, ?2) ON CONFLICT DO UPDATE SET time = min(time, ?2)", lastId, time),
  );
}

/** Call this at start-up, since the clock may have been set back while the console was off. */
export function noteSetback({ db, journal }: Parts): void {
  const sql = "SELECT toTime FROM segments WHERE id % 2 = 0 ORDER BY id DESC LIMIT 1";
  let latest = db.get<{ toTime: number }>(sql)?.toTime ?? 0;
  for (const { streamsByTopic } of journal.generations) {
    for (const streams of streamsByTopic.values()) {
      for (const { address, extent } of streams) if (!address.imported) latest = Math.max(latest, extent.toTime);
    }
  }
  if (latest > Date.now() + LEAST_JUMP_MS) saveSetback(db, journal.lastId, Date.now());
}

/** Returns the latest time at which a live message is sorted, by its id. Undefined if the clock was never set back. */
export function latestTimes(db: Database): ((id: number) => number) | undefined {
  const setbacks = db.all<{ lastId: number; time: number }>(
    "SELECT lastId, min(time) OVER (ORDER BY lastId DESC) AS time FROM setbacks ORDER BY lastId",
  );
  if (setbacks.length === 0) return undefined;
  return (id) => setbacks[firstIndex(setbacks, ({ lastId }) => lastId >= id)]?.time ?? Infinity;
}

/** Like `latestTimes`, in SQL, for a column of `segments`. */
export const orderedTime = (time: string, id: string): string =>
  `iif(id % 2, ${time}, min(${time}, coalesce((SELECT min(time) FROM setbacks WHERE setbacks.lastId >= segments.${id}), ${time})))`;
