import type { Catalogue } from "./catalogue/catalogue.ts";
import type { OpenReads } from "./reads/open-reads.ts";
import type { Journal } from "./recording/journal.ts";
import type { Database } from "./sqlite/database.ts";

/** The parts of the store that every job works on. */
export interface Parts {
  db: Database;
  journal: Journal;
  catalogue: Catalogue;
  openReads: OpenReads;
}
