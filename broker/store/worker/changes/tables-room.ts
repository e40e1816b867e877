import type { FollowedKinds } from "../../changes.ts";
import type { Parts } from "../parts.ts";
import type { Retention } from "../retention.ts";
import type { Upkeep } from "../upkeep.ts";

/** New rows are in DuckDB's log and in its file at once. */
const GROWTH = 2.5;
/** Of physics or frames, which the tables hold as a row a second. */
const BYTES_PER_SECOND = 100;
/** No generation is taken to need less than this share of its size. */
const LEAST_SHARE = 1 / 32;

/** Keeps the tables from growing faster than retention makes room for them under the size cap. */
export interface TablesRoom {
  /** How many generations' rows would fit now, after the message `lastId`. */
  generations(kinds: FollowedKinds, lastId: number): number;
  /** Resolves once retention has trimmed what it would, and the disk has that space back. */
  make(): Promise<unknown>;
}

/** Messages that the tables hold take about their own size there. The last generation stands in for the journal's. */
function rowBytesAfter({ db, journal }: Parts, { messages }: FollowedKinds, lastId: number): number {
  const {
    share,
    heldBytes = 0,
    seconds = 0,
  } = db.get<{ share: number | null; heldBytes: number; seconds: number }>(
    `SELECT max(total(held * messages) / total(messages), total(held * bytes) / total(bytes)) AS share,
         total(held * bytes) AS heldBytes, total(iif(kind IN ('physics', 'profile'), toT - fromT, 0)) / 1000 AS seconds
       FROM (SELECT kind IN (SELECT value FROM json_each(?)) AS held, messages, bytes, kind, fromT, toT FROM chunks
         WHERE segment = coalesce((SELECT min(id) FROM segments WHERE lastId > ?), (SELECT max(id) FROM segments)))`,
    ...[JSON.stringify(messages), lastId],
  ) ?? {};
  // A fleet that has gone may have left larger generations than those of the present.
  const messageBytes = Math.max(heldBytes, Math.max(LEAST_SHARE, share ?? 1) * journal.size.mostBytes);
  return messageBytes + seconds * BYTES_PER_SECOND;
}

/** `measure` returns the size of the data folder, and also tells retention the size of the tables. */
export const tablesRoom = (
  parts: Parts,
  retention: Retention,
  upkeep: Upkeep,
  measure: () => { bytes: number },
): TablesRoom => ({
  generations(kinds, lastId) {
    const freeBytes = retention.maxBytes - measure().bytes;
    const atWorst = Math.floor(freeBytes / (GROWTH * parts.journal.size.mostBytesEver));
    return atWorst > 0 ? atWorst : Number(freeBytes >= GROWTH * rowBytesAfter(parts, kinds, lastId));
  },
  make: async () => upkeep.fault ?? Promise.race([upkeep.chore(() => retention.trim()), upkeep.faulted()]),
});
