import type { Steps } from "../pace.ts";
import type { Database } from "../sqlite/database.ts";

// A list's texts are indexed by their trigrams, so that a search for a rare word need not read them all. A row's `words`
// is its id in that index. It is null until the next compaction, which keeps the work away from commits.

const WORD_LISTS = ["sessionList", "deviceList"] as const;
export type WordList = (typeof WORD_LISTS)[number];

const INDEXED_AT_ONCE = 100;
const MOST_TRIGRAMS = 32;
/**
 * A search reads one block of this many ids in a step. FTS5 would scan past a bound on the id, so each block is marked
 * by a trigram of its own.
 */
const BLOCK_IDS = 16_384;
/** SQL for that trigram: two digits from a private use plane, and a line break. */
const trigramOf = (block: string): string => `char(983040 + (${block}) / 4096, 983040 + (${block}) % 4096, 10)`;
/** SQL for a row's block, as the index `ByBlock` has it. */
export const BLOCK = `words / ${BLOCK_IDS}`;
const MOST_ALTERNATIVES = 100;
/** If the rough query finds fewer rows than this, looking them all up costs less than the fine query. */
const FEW_IDS = 20;

/**
 * Deletes a row. Returns its `words` id if that is still valid for `text`, with which the row is about to be rewritten.
 */
export function unlist(db: Database, list: WordList, path: string, text: string | null = null): number | null {
  const sql = `DELETE FROM ${list} WHERE path = ? RETURNING words + 0 AS words, text IS ? AS holds`;
  const { words = null, holds } = db.get<{ words: number | null; holds: number }>(sql, path, text) ?? {};
  if (words === null || holds) return words;
  db.run(`DELETE FROM ${list}Words WHERE rowid = cast(? AS INTEGER)`, words);
  return null;
}

export function* indexWords(db: Database, atOnce = INDEXED_AT_ONCE): Steps {
  for (const list of WORD_LISTS) {
    const next = (): { path: string }[] => db.all(`SELECT path FROM ${list} WHERE words IS NULL LIMIT ?`, atOnce);
    for (let rows = next(); rows.length > 0; rows = rows.length < atOnce ? [] : next()) {
      const last = db.get<{ id: number | null }>(`SELECT max(words) AS id FROM ${list}`)?.id ?? 0;
      db.run(
        `UPDATE ${list} SET words = ? + key + 1 FROM json_each(?) WHERE ${list}.path = value`,
        ...[last, JSON.stringify(rows.map(({ path }) => path))],
      );
      db.run(
        `INSERT INTO ${list}Words (rowid, text)
         SELECT words, ${trigramOf(BLOCK)} || text || char(10, 10) FROM ${list} WHERE words > ?`,
        last,
      );
      yield;
    }
  }
}

export function clearWords(db: Database): void {
  for (const list of WORD_LISTS) db.run(`INSERT INTO ${list}Words (${list}Words) VALUES ('delete-all')`);
}

/** Only as many trigrams as cover the text, since each costs time. */
const trigramsOf = (chars: string[]): string[] =>
  chars.slice(2).flatMap((_, i, all) => (i % 3 === 0 || i === all.length - 1 ? chars.slice(i, i + 3).join("") : []));

const quoted = (trigram: string): string => `"${trigram.replaceAll('"', '""')}"`;

/** A query for the indexed trigrams that begin with one or two characters, unless they are too many. */
function anyBeginningWith(db: Database, list: WordList, start: string): string[] {
  db.exec(`CREATE VIRTUAL TABLE IF NOT EXISTS temp.${list}Trigrams USING fts5vocab (main, ${list}Words, instance)`);
  // The start itself is too short to match anything, but keeps the list from being empty.
  const trigrams = [start];
  for (let from = start; trigrams.length <= MOST_ALTERNATIVES; ) {
    const sql = `SELECT cast(term AS BLOB) AS term FROM ${list}Trigrams WHERE term >= ? LIMIT 1`;
    const next = Buffer.from(db.get<{ term: ArrayBuffer }>(sql, from)?.term ?? new ArrayBuffer(0)).toString();
    if (!next.startsWith(start)) return [`(${trigrams.map(quoted).join(" OR ")})`];
    trigrams.push(next);
    from = `${next}\x01`;
  }
  return [];
}

/** Two queries that both find every row with some texts. The rough one is quicker, and has more false matches. */
export interface WordQuery {
  rough: string;
  fine: string;
}

/** Undefined if the index cannot narrow the search. A line break also stands for the start and end of a row's text. */
export function wordQuery(db: Database, list: WordList, needles: string[]): WordQuery | undefined {
  const terms = [...new Set(needles.filter(Boolean))].map((needle) => {
    const trigrams = trigramsOf([...needle]);
    return trigrams.length > 0 ? trigrams.map(quoted) : anyBeginningWith(db, list, needle);
  });
  const allOf = (some: string[]): string => [...new Set(some)].slice(-MOST_TRIGRAMS).join(" AND ");
  const fine = allOf(terms.flat());
  return fine ? { rough: allOf(terms.flatMap((some) => some.at(-1) ?? [])), fine } : undefined;
}

/** The blocks that have rows, newest first unless `oldestFirst`. */
export function* blocksOf(db: Database, list: WordList, oldestFirst = false): Iterable<number> {
  const sql = oldestFirst
    ? `SELECT ${BLOCK} AS block FROM ${list} WHERE words >= (?1 + 1) * ${BLOCK_IDS} ORDER BY words LIMIT 1`
    : `SELECT ${BLOCK} AS block FROM ${list} WHERE words < ?1 * ${BLOCK_IDS} ORDER BY words DESC LIMIT 1`;
  const next = (past: number): number | undefined => db.get<{ block: number }>(sql, past)?.block;
  for (let block = next(oldestFirst ? -1 : Infinity); block !== undefined; block = next(block)) yield block;
}

/** The `words` of up to `most` rows of a block that may match. */
export function idsIn(db: Database, list: WordList, block: number, { rough, fine }: WordQuery, most = BLOCK_IDS) {
  const find = (query: string, limit: number): number[] =>
    JSON.parse(
      db.get<{ ids: string }>(
        `SELECT json_group_array(rowid) AS ids FROM (SELECT rowid FROM
           ${list}Words('"' || ${trigramOf("cast(?1 AS INTEGER)")} || '" AND ' || ?2) LIMIT ?3)`,
        ...[block, query, limit],
      )?.ids ?? "[]",
    );
  const few = rough === fine ? undefined : find(rough, FEW_IDS);
  return few && few.length < FEW_IDS ? few : find(fine, most);
}
