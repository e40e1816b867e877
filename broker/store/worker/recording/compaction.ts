import { saveTopicTotals } from "../catalogue/topic-totals.ts";
import { indexWords } from "../lists/word-index.ts";
import type { Steps } from "../pace.ts";
import type { Parts } from "../parts.ts";
import type { Database } from "../sqlite/database.ts";
import { writeChunks } from "./chunk-writer.ts";
import { countInTier, dropChunk, segmentOf } from "./chunks.ts";
import type { Generation, Stream } from "./generation.ts";

/** Whether all of a generation's chunks are written. Some of its catalogue rows may then be written too. */
export const isChunked = (db: Database, { number }: Generation): boolean =>
  db.get("SELECT 1 FROM segments WHERE id >= ?", segmentOf(number)) !== undefined;

/** Deletes the chunks that an interrupted compaction left, for a generation that is not `isChunked`. */
export function* dropBegunChunks(db: Database, { number }: Generation): Steps {
  for (const { id } of db.all<{ id: number }>("SELECT id FROM chunks WHERE segment >= ?", segmentOf(number))) {
    dropChunk(db, id);
    yield;
  }
}

/**
 * Turns the oldest generation into chunks and catalogue rows. Readers go on using the generation until the last
 * step retires it. After a crash or a full disk at any step, running it again from the start gives the same result.
 */
export function* compact({ db, journal, catalogue }: Parts, generation: Generation): Steps {
  const first = segmentOf(generation.number);
  const topics = [...generation.streamsByTopic.keys()].sort();
  yield;
  if (!isChunked(db, generation)) {
    yield* dropBegunChunks(db, generation);
    const live: Stream[] = [];
    const imported: Stream[] = [];
    for (const topic of topics) {
      for (const stream of generation.streamsByTopic.get(topic) ?? []) {
        (stream.address.imported ? imported : live).push(stream);
      }
      yield;
    }
    // If another generation is waiting, publishers are about to be paused. So skip compression, which is half of the
    // work.
    const isBehind = (): boolean => journal.open.number > generation.number + 1;
    yield* writeChunks(db, first, generation, live, isBehind, () => isBehind() || journal.flood.isOn());
    yield* writeChunks(db, segmentOf(generation.number, true), generation, imported);
    db.run(
      `INSERT INTO segments SELECT segment, min(fromTime), max(toTime), min(firstId), max(lastId)
       FROM chunks WHERE segment >= ? GROUP BY segment`,
      first,
    );
  }
  yield* saveTopicTotals(db, generation, topics);
  yield* catalogue.save(generation);
  yield* indexWords(db);
  const added = db.all<{ tier: number; messages: number; bytes: number }>(
    "SELECT tier, sum(messages) AS messages, sum(bytes) AS bytes FROM chunks WHERE segment >= ? GROUP BY +tier",
    first,
  );
  for (const { tier, messages, bytes } of added) countInTier(db, tier, messages, bytes);
  journal.retire(generation);
}
