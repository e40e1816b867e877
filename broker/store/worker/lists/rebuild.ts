import type { Steps } from "../pace.ts";
import type { Parts } from "../parts.ts";
import { pageOf } from "../sqlite/tables.ts";
import { tableIndexes } from "./table-indexes.ts";
import { clearWords, indexWords } from "./word-index.ts";

const PAGE_ROWS = 200;
export const LISTS = ["sessionList", "endingCounts", "deviceList", "deviceNames", "cohorts", "shelfList", "shelves"];

/** Rebuilds the search lists from the tables and sessions that they index. */
export function* rebuildLists({ db, catalogue }: Parts): Steps {
  for (const list of LISTS) db.run(`DELETE FROM ${list}`);
  clearWords(db);
  for (const [name, index] of tableIndexes) {
    const next = (past?: string) => pageOf(db, [], name, {}, PAGE_ROWS, past);
    for (let page = next(); page.length > 0; page = next(page.at(-1)?.[0])) {
      for (const [key, value] of page) index(db, key, value);
      yield;
    }
  }
  const next = (past = "") =>
    db.all<{ session: string }>(`SELECT session FROM sessions WHERE session > ? ORDER BY 1 LIMIT ${PAGE_ROWS}`, past);
  for (let page = next(); page.length > 0; page = next(page.at(-1)?.session)) {
    for (const { session } of page) catalogue.upgrade(session);
    yield;
  }
  yield* indexWords(db);
  db.run("DELETE FROM staleLists");
}
