import { groupBy } from "../../../../shared/protocol/group-by.ts";
import { sessionKeyOf } from "../../../../shared/protocol/topics.ts";
import type { BlockRecord } from "../../block.ts";
import type { SessionSearch } from "../../store.ts";
import { searchPaths } from "../catalogue/session-search.ts";
import { Pace } from "../pace.ts";
import type { Parts } from "../parts.ts";
import { ChunkLoader, type SizedChunk } from "../recording/chunk-loader.ts";
import { segmentOf } from "../recording/chunks.ts";
import { recentStreams } from "./read-window.ts";

/** Their chunks are listed in well under a millisecond. */
const SESSIONS_AT_ONCE = 100;

/** A row for each chunk of `reported`, or one without an id for a session that has none. */
const SELECT_CHUNKS = `SELECT key AS place, chunks.id AS id, bytes,
    EXISTS (SELECT 1 FROM reach WHERE session = value AND kind = 'profile') AS hasFrames
  FROM json_each(?1) LEFT JOIN chunks ON session = value AND kind = 'reported' AND +segment < ?2`;

type Row = SizedChunk & { place: number; hasFrames: number };

function* recordsOfSessions({ db, journal }: Parts, paths: string[]): Generator<BlockRecord[]> {
  const endSegment = segmentOf(journal.generations[0]?.number ?? 0);
  const rows = groupBy(db.all<Row>(SELECT_CHUNKS, JSON.stringify(paths), endSegment), (row) => row.place);
  const sessions = paths.flatMap((path, place) => {
    const [key, own = []] = [sessionKeyOf(path), rows.get(place)];
    if (!own[0]?.hasFrames && recentStreams(journal, key, "profile").length === 0) return [];
    return { chunks: own.filter(({ id }) => id), recent: recentStreams(journal, key, "reported") };
  });
  const loader = new ChunkLoader(
    db,
    sessions.flatMap(({ chunks }) => chunks),
  );
  for (const { chunks, recent } of sessions) {
    for (const chunk of chunks) yield loader.load(chunk);
    for (const { records } of recent) yield records;
  }
}

/** The readable `reported` messages of the matching sessions that have frames, one session after another. */
export async function* configRecords(parts: Parts, query: SessionSearch): AsyncGenerator<BlockRecord[]> {
  const pace = new Pace();
  let left = query.limit ?? Infinity;
  for await (const found of searchPaths(parts, query)) {
    const paths = found.slice(0, left);
    for (let at = 0; at < paths.length; at += SESSIONS_AT_ONCE) {
      for (const records of recordsOfSessions(parts, paths.slice(at, at + SESSIONS_AT_ONCE))) {
        yield records.filter((record) => record.counts);
        await pace.rest();
      }
    }
    left -= paths.length;
    if (left === 0) return;
  }
}
