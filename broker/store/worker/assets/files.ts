import { assetLimits } from "../../../../shared/assets/limits.ts";
import type { DeviceKey } from "../../../../shared/protocol/topics.ts";
import type { AssetPiece } from "../../asset-facts.ts";
import type { AssetFile, AssetVerdict } from "../../assets.ts";
import { checksumOf, verify } from "../damage/checks.ts";
import { Pace, type Steps } from "../pace.ts";
import type { Database } from "../sqlite/database.ts";

// A file's parts are stored as they come, so an upload survives a restart and is never written a second time. Each
// device has an upload of its own, so that one which lies about a name cannot spoil another's.

/** The limits on one game's unfinished uploads. Past either, those that have been idle longest are dropped. */
const MAX_PARTIAL = { uploads: 2000, bytes: 4 * assetLimits.maxBytes };
const PARTIAL_KEPT_MS = 24 * 3_600_000;

const SELECT_FILE = "SELECT id, game, name, device, state, bytes, parts, inParts, cause, storedAt FROM assetFiles";

/** This only marks files. The next sweep deletes their parts. */
export const DROP_FILES = "UPDATE assetFiles SET state = 'dropped' WHERE state <> 'dropped'";

function makeRoomForUpload(db: Database, game: string): void {
  db.run(
    `${DROP_FILES} AND id IN (SELECT id FROM (
       SELECT id, count(*) OVER newer AS uploads, sum(bytes) OVER newer AS bytes FROM assetFiles INDEXED BY assetFilesByState
       WHERE state = 'partial' AND game = ? WINDOW newer AS (ORDER BY storedAt DESC, id DESC)
     ) WHERE uploads >= ? OR bytes > ?)`,
    ...[game, MAX_PARTIAL.uploads, MAX_PARTIAL.bytes],
  );
}

/** Call it in the transaction that commits the message. */
export function keepPiece(db: Database, { game, device }: DeviceKey, piece: AssetPiece, payload: Uint8Array): void {
  const { name, part, parts } = piece;
  const known = db.get<AssetFile>(
    `${SELECT_FILE} INDEXED BY assetFilesByName WHERE game = ? AND name = ?
     AND (state IN ('held', 'refused') OR (state = 'partial' AND device = ? AND parts = ?))`,
    ...[game, name, device, parts],
  );
  if (known && known.state !== "partial") return;
  if (!known && parts > 1) makeRoomForUpload(db, game);
  const id =
    known?.id ??
    db.run(
      "INSERT INTO assetFiles (game, name, device, state, parts, inParts) VALUES (?, ?, ?, 'partial', ?, ?)",
      ...[game, name, device, parts, Math.sign(piece.headBytes)],
    );
  if (db.get("SELECT 1 FROM assetParts WHERE file = ? AND part = ?", id, part)) return;
  db.run("INSERT INTO assetParts VALUES (?, ?, ?, ?, ?)", id, part, piece.headBytes, payload, checksumOf(payload));
  // An upload that has outgrown the limit goes to its check at once, to be refused there.
  db.run(
    `UPDATE assetFiles SET bytes = bytes + ?2, received = received + 1, storedAt = ?3,
     state = iif(received + 1 = parts OR bytes + ?2 > ?4, 'unchecked', state) WHERE id = ?1`,
    ...[id, piece.bytes, Date.now(), assetLimits.maxBytes],
  );
}

export const findFiles = (db: Database, game: string, names: readonly string[]): AssetFile[] =>
  db.all(
    `${SELECT_FILE} INDEXED BY assetFilesByName
     WHERE game = ? AND name IN (SELECT value FROM json_each(?)) AND state <> 'dropped'`,
    ...[game, JSON.stringify(names)],
  );

export const uncheckedFiles = (db: Database): AssetFile[] =>
  db.all(`${SELECT_FILE} WHERE state = 'unchecked' ORDER BY id LIMIT 64`);

/** Records the result of a check. If the bytes matched their name, every other upload of that name is dropped. */
export function settleFile(db: Database, id: number, verdict: AssetVerdict): void {
  const file = db.get<AssetFile>(`${SELECT_FILE} WHERE id = ? AND state = 'unchecked'`, id);
  if (!file) return;
  const { game, name, device } = file;
  if (verdict.state === "dropped") db.run(`${DROP_FILES} AND id = ?`, id);
  else db.run(`${DROP_FILES} AND game = ? AND name = ?`, game, name);
  if (verdict.state === "held") db.run("UPDATE assetFiles SET state = 'held' WHERE id = ?", id);
  if (verdict.state !== "refused") return;
  db.run(
    "INSERT INTO assetFiles (game, name, device, state, cause) VALUES (?, ?, ?, 'refused', ?)",
    ...[game, name, device, verdict.cause],
  );
}

export const checkPart = (payload: Uint8Array, checksum: number): void =>
  verify("An asset", checksum, [payload], () => {});

/** After a repair, drops each file that has lost a part, so that a device sends it again. */
export function dropIncompleteFiles(db: Database): void {
  db.run("DELETE FROM assetParts WHERE file NOT IN (SELECT id FROM assetFiles)");
  db.run(`${DROP_FILES} AND received <> (SELECT count(*) FROM assetParts WHERE file = assetFiles.id)`);
}

export async function* readParts(db: Database, id: number) {
  const pace = new Pace();
  for (let part = 0; ; part++) {
    const sql = "SELECT headBytes, payload, checksum FROM assetParts WHERE file = ? AND part = ?";
    const row = db.get<{ headBytes: number; payload: ArrayBuffer; checksum: number }>(sql, id, part);
    if (!row) return;
    checkPart(new Uint8Array(row.payload), row.checksum);
    yield row;
    await pace.rest();
  }
}

const nextToSweep = (db: Database): { id: number } | undefined =>
  db.get("SELECT id FROM assetFiles WHERE state = 'dropped' LIMIT 1") ??
  db.get("SELECT id FROM assetFiles WHERE state = 'partial' AND storedAt < ? LIMIT 1", Date.now() - PARTIAL_KEPT_MS);

export const needsSweep = (db: Database): boolean => nextToSweep(db) !== undefined;

/** Frees the files that were dropped or abandoned, a part at a time. */
export function* sweepFiles(db: Database): Steps {
  for (let file = nextToSweep(db); file; file = nextToSweep(db)) {
    db.run(`${DROP_FILES} AND id = ?`, file.id);
    const part = db.get<{ id: number }>("SELECT rowid AS id FROM assetParts WHERE file = ? LIMIT 1", file.id);
    if (part) db.run("DELETE FROM assetParts WHERE rowid = ?", part.id);
    else db.run("DELETE FROM assetFiles WHERE id = ?", file.id);
    yield;
  }
}
