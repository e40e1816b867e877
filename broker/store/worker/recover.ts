import type { StoreSetup } from "../worker-protocol.ts";
import { Catalogue } from "./catalogue/catalogue.ts";
import { rebuildLists } from "./lists/rebuild.ts";
import { writeInSlices } from "./pace.ts";
import type { Parts } from "./parts.ts";
import { OpenReads } from "./reads/open-reads.ts";
import { segmentOf } from "./recording/chunks.ts";
import { compact, isChunked } from "./recording/compaction.ts";
import { Journal } from "./recording/journal.ts";
import { openDataFolder } from "./sqlite/data-folder.ts";

/** Opens the store as the console left it, however that ended. Only the journal is read, so this is always quick. */
export async function recover(setup: StoreSetup): Promise<Parts> {
  const db = openDataFolder(setup);
  const journal = new Journal(db, setup.limits.maxStoreBytes);
  const catalogue = new Catalogue(db, journal.generations);
  const parts = { db, journal, catalogue, openReads: new OpenReads() };
  if (db.get("SELECT 1 FROM staleLists")) await writeInSlices(db, rebuildLists(parts));
  const take: Journal["onSession"] = (session, record, generation) => catalogue.take(session, record, generation);
  // A repair drops the chunks of an unfinished compaction. Repeats in the sessions it had saved must be marked again.
  const unchunked = isChunked(db, journal.open) ? undefined : journal.open.number;
  const saved = new Map<string, boolean>();
  journal.onSession = (session, record, generation) => {
    if (generation === unchunked) {
      if (!saved.has(session)) saved.set(session, catalogue.savedGeneration(session) >= generation);
      if (saved.get(session)) catalogue.markAgain(session, record);
    }
    return take(session, record, generation);
  };
  journal.replay();
  journal.onSession = take;
  // Seal the open generation if its compaction has begun, since it must not grow then.
  const hasSaved = journal.open.number === unchunked && [...saved.values()].includes(true);
  if (hasSaved || db.get("SELECT 1 FROM chunks WHERE segment >= ?", segmentOf(journal.open.number))) journal.seal();
  // Finish this compaction now. The sessions already saved have not marked their repeats in memory, so reads would be
  // wrong.
  const [oldest] = journal.sealed;
  if (oldest && isChunked(db, oldest)) await writeInSlices(db, compact(parts, oldest));
  return parts;
}
