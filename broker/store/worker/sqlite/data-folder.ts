import { accessSync, constants, existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { DATABASE_FILE, type StoreSetup } from "../../worker-protocol.ts";
import { checkSchema } from "../damage/schema.ts";
import { adoptRepaired } from "../damage/self-repair.ts";
import { noteDamage } from "../damage/write-off.ts";
import { Database, errorCode, isDiskFault } from "./database.ts";
import { LaterFormatError, migrate } from "./migrations.ts";

const LOG_BYTES = 4 * 1024 * 1024;

export function openDataFolder({ dataDir, limits }: StoreSetup): Database {
  const file = join(dataDir, DATABASE_FILE);
  // The recording and the tokens' hashes are for this user alone.
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  // SQLite would open a file that it cannot write, and fail only at the first message.
  for (const path of [dataDir, file].filter(existsSync)) accessSync(path, constants.W_OK);
  adoptRepaired(dataDir);
  const isEmptied = statSync(file, { throwIfNoEntry: false })?.size === 0;
  const db = new Database(file, Math.min(LOG_BYTES, limits.maxStoreBytes / 64));
  migrate(db);
  checkSchema(db);
  if (isEmptied)
    noteDamage(db, `${file} was empty, so the console has begun a new store. If it held data, restore a backup.`);
  return db;
}

/** Whether a store failed to open because of its contents, and not its folder, its disk or another console. */
export const failedByDamage = (error: Error): boolean =>
  !(error instanceof LaterFormatError) &&
  !isDiskFault(error) &&
  !/^(SQLITE_(BUSY|CANTOPEN|PERM)|E[A-Z]+$)/.test(errorCode(error));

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
  if (failedByDamage(error)) {
    return `${folder} has a damaged ${DATABASE_FILE} (${error.message}). Run "playtwin repair --data ${dataDir} NEW_DIR", or restore a backup.`;
  }
  return `${folder} cannot be written (${error.message}). Check its permissions and free space, or choose another with --data.`;
}
