import { kindNamed } from "../../../../shared/protocol/registry.ts";
import { isId, parseTopic, type SessionKey, sessionPath } from "../../../../shared/protocol/topics.ts";
import type { AssetUse } from "../../assets.ts";
import type { BlockRecord } from "../../block.ts";
import { Pace } from "../pace.ts";
import { tiers } from "../recording/chunks.ts";
import type { Database } from "../sqlite/database.ts";
import { DROP_FILES, keepPiece } from "./files.ts";

// A use says that messages of one kind in one session mention an asset. A file is kept for as long as it has a use.

const PAGE_USES = 500;

/** Stores what a block's messages carry of assets, and what they mention. Call it in the block's transaction. */
export function keepAssets(db: Database, records: BlockRecord[]): void {
  for (const record of records) {
    if (!kindNamed(record.kind ?? null)?.assets) continue;
    const { piece, mentions } = record.facts;
    const { topic, session = "" } = record.address;
    const sender = (piece ?? mentions) && parseTopic(topic);
    if (!sender || !isId(session)) continue;
    if (piece) keepPiece(db, sender, piece, record.payload);
    db.run(
      `INSERT INTO assetUses SELECT ?1, ?2, value, ?3, ?4, ?4, ?5 FROM json_each(?6) WHERE true
       ON CONFLICT DO UPDATE SET fromT = min(fromT, ?4), toT = max(toT, ?4), lastId = ?5`,
      ...[sessionPath({ ...sender, session }), sender.kind, sender.game, record.t, record.id],
      JSON.stringify(piece ? [piece.name] : mentions),
    );
  }
}

/** Deletes the uses that meet a condition, except those that a message in the journal still needs. Returns how many. */
function endUses(db: Database, condition: string, limit: number, ...values: (string | number)[]): number {
  const ended = db.all<{ game: string; name: string }>(
    `DELETE FROM assetUses WHERE (session, kind, name) IN (
       SELECT session, kind, name FROM assetUses WHERE ${condition} AND lastId <= max(
         (SELECT lastId FROM progress), coalesce((SELECT lastId FROM removals WHERE session = assetUses.session), 0)
       ) LIMIT ?
     ) RETURNING game, name`,
    ...[...values, limit],
  );
  for (const { game, name } of ended) {
    db.run(
      `${DROP_FILES} AND game = ?1 AND name = ?2 AND NOT EXISTS (SELECT 1 FROM assetUses WHERE game = ?1 AND name = ?2)`,
      ...[game, name],
    );
  }
  return ended.length;
}

/**
 * After a kind has lost a chunk, deletes the uses that end before all that is left of it, unless a report keeps them.
 */
export function endTrimmedUses(db: Database, session: string, kind: string): void {
  if (!db.get("SELECT 1 FROM assetUses WHERE session = ? AND kind = ? LIMIT 1", session, kind)) return;
  const sql = `SELECT min(fromT) AS t FROM chunks WHERE session = ? AND kind = ? AND +tier <> ${tiers.reported}`;
  const firstT = db.get<{ t: number | null }>(sql, session, kind)?.t ?? Number.MAX_VALUE;
  const isKept = `EXISTS (SELECT 1 FROM chunks WHERE session = assetUses.session AND kind = assetUses.kind
    AND fromT <= assetUses.toT AND toT >= assetUses.fromT)`;
  endUses(db, `session = ? AND kind = ? AND toT < ? AND NOT ${isKept}`, -1, session, kind, firstT);
}

/** Deletes some uses of a session that is being removed. Returns false once there are no more. */
export const endSomeUses = (db: Database, session: string): boolean => endUses(db, "session = ?", 100, session) > 0;

export async function* readUses(db: Database, key: SessionKey, fromT: number, toT: number) {
  const pace = new Pace();
  for (let last = { kind: "", name: "" }; ; await pace.rest()) {
    const page = db.all<AssetUse>(
      `SELECT kind, name, fromT, toT FROM assetUses WHERE session = ? AND (kind, name) > (?, ?)
       ORDER BY kind, name LIMIT ${PAGE_USES}`,
      ...[sessionPath(key), last.kind, last.name],
    );
    yield page.filter((use) => use.toT >= fromT && use.fromT <= toT);
    if (page.length < PAGE_USES) return;
    last = page.at(-1) ?? last;
  }
}

/** Whether a session has needed an asset before, and the game has all of it. */
export const isHeldFor = (db: Database, key: SessionKey, name: string): boolean =>
  db.get(
    `SELECT 1 FROM assetFiles INDEXED BY assetFilesByName WHERE game = ?1 AND name = ?2 AND state IN ('held', 'unchecked')
     AND EXISTS (SELECT 1 FROM assetUses WHERE game = ?1 AND name = ?2 AND session = ?3)`,
    ...[key.game, name, sessionPath(key)],
  ) !== undefined;
