import { accessSync, constants, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { DATABASE_FILE, type EngineSetup } from "../../worker-protocol.ts";
import { Database, errorCode } from "./database.ts";
import { LaterFormatError, migrate } from "./migrations.ts";

const LOG_BYTES = 4 * 1024 * 1024;

export function openDataFolder({ dataDir, limits }: EngineSetup): Database {
  const file = join(dataDir, DATABASE_FILE);
  // The recording and the tokens' hashes are for this user alone.
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  // SQLite would open a file that it cannot write, and fail only at the first message.
  for (const path of [dataDir, file].filter(existsSync)) accessSync(path, constants.W_OK);
  const db = new Database(file, Math.min(LOG_BYTES, limits.maxStoreBytes / 64));
  migrate(db);
  return db;
}

/** One line with the cause and the remedy. */
export function explainRefusal(dataDir: string, error: Error): string {
  const folder = `The data folder ${dataDir}`;
  const code = errorCode(error);
  if (error instanceof LaterFormatError) {
    return `${folder} is from a later release of Playtwin (${error.message}). Upgrade, or choose another with --data.`;
  }
  if (code.startsWith("SQLITE_BUSY")) {
    return `${folder} is in use by another console. Stop that one, or choose another folder with --data.`;
  }
  if (/^SQLITE_(NOTADB|CORRUPT)/.test(code)) {
    return `${folder} has a damaged ${DATABASE_FILE} (${error.message}). Restore a backup, or choose another with --data.`;
  }
  return `${folder} cannot be written (${error.message}). Check its permissions and free space, or choose another with --data.`;
}
