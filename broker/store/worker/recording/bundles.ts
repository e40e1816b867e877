import { type BlockRecord, BlockWriter } from "../../block.ts";
import type { Database } from "../sqlite/database.ts";
import { CHUNK_BYTES } from "./chunks.ts";

// A bundle is a chunk's worth of one stream's large messages that came in one block. It is committed as a row of its
// own, under the id of its first message. Until its generation is compacted it is part of the journal. From then on it
// is the data of the chunk that begins with that message, so nothing has to be written again.

/** Only messages of this average size are bundled. Smaller ones cost more to sort than to write twice. */
const LEAST_MESSAGE_BYTES = 1024;
const LEAST_BUNDLE_BYTES = CHUNK_BYTES / 2;

export interface Bundle {
  messages: number;
  bytes: number;
}

/** The bundles among a block's records, in order of their first ids, and the other records. */
export function findBundles(records: BlockRecord[]): { bundles: BlockRecord[][]; rest: BlockRecord[] } {
  if (!records.some((record) => record.payloadBytes >= LEAST_MESSAGE_BYTES)) return { bundles: [], rest: records };
  const streams = (records[0]?.block.addresses ?? []).map((): BlockRecord[] => []);
  for (const record of records) streams[record.addressIndex]?.push(record);
  const cut = streams.map(cutIntoBundles);
  return {
    bundles: cut.flat().sort(byFirstId),
    rest: records.filter((record) => cut[record.addressIndex]?.length === 0),
  };
}

const byFirstId = (a: BlockRecord[], b: BlockRecord[]): number => (a[0]?.id ?? 0) - (b[0]?.id ?? 0);

/** Cuts one stream's records into bundles. It takes all of them, or none if they are too small. */
function cutIntoBundles(records: BlockRecord[]): BlockRecord[][] {
  let left = records.reduce((sum, record) => sum + record.payloadBytes, 0);
  if (left < Math.max(LEAST_BUNDLE_BYTES, records.length * LEAST_MESSAGE_BYTES)) return [];
  const bundles: BlockRecord[][] = [[]];
  let bytes = 0;
  for (const record of records) {
    if (bytes >= CHUNK_BYTES && left >= LEAST_BUNDLE_BYTES) {
      bundles.push([]);
      bytes = 0;
    }
    bundles.at(-1)?.push(record);
    bytes += record.bytes;
    left -= record.payloadBytes;
  }
  return bundles;
}

/** Puts the records of a journal's row and of its bundles back into the one block that they came in. */
export function rejoin(parts: BlockRecord[][]): Uint8Array {
  const writer = new BlockWriter();
  for (const record of parts.flat().sort((a, b) => a.id - b.id)) writer.copyWithFacts(record);
  return writer.finish();
}

/** Deletes the bundles that no chunk has as its data. Call it as their generation is retired, before `progress` moves. */
export function dropUnusedBundles(db: Database, segment: number, lastId: number): void {
  db.run(
    `DELETE FROM bundles WHERE id > (SELECT lastId FROM progress) AND id <= ? AND generation > (SELECT generation FROM progress)
     AND id NOT IN (
       SELECT firstId FROM chunks WHERE segment >= ? AND NOT EXISTS (SELECT 1 FROM chunkData WHERE id = chunks.id)
     )`,
    ...[lastId, segment],
  );
}
