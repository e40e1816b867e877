import { existsSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { freeBytesIn } from "../../free-bytes.ts";
import { DATABASE_FILE } from "../../worker-protocol.ts";
import { PageFile } from "./page-file.ts";
import { repairStore } from "./repair.ts";
import { noteDamage } from "./write-off.ts";

const REPAIRED_FILE = "repaired.db";
const DAMAGED_FILE = "damaged.db";
/** The free space that a repair needs, as a share of the store's size: for the copy, its lists and its log. */
const NEEDED_SHARE = 1.25;

/** Why a store cannot be repaired where it is, if so. */
export function whyNoRepair(dataDir: string): string | undefined {
  const path = join(dataDir, DATABASE_FILE);
  return freeBytesIn(dataDir) < NEEDED_SHARE * statSync(path).size ? "its disk has no room for a copy" : undefined;
}

/** Whether the file is a store at all. It closes the file, which drops any lock that this process has on it. */
export function hasHeader(dataDir: string): boolean {
  const file = new PageFile(join(dataDir, DATABASE_FILE));
  const { format } = file;
  file.close();
  return format !== undefined;
}

/** Puts a finished copy in the store's place. After a crash at any step, calling it again completes the move. */
export function adoptRepaired(dataDir: string): void {
  const [repaired, damaged, store] = [REPAIRED_FILE, DAMAGED_FILE, DATABASE_FILE].map((name) =>
    join(dataDir, name),
  ) as [string, string, string];
  if (!existsSync(repaired)) return;
  if (existsSync(store)) {
    rmSync(`${damaged}-wal`, { force: true });
    renameSync(store, damaged);
  }
  if (existsSync(`${store}-wal`)) renameSync(`${store}-wal`, `${damaged}-wal`);
  renameSync(repaired, store);
}

/** Writes the copy that `adoptRepaired` takes. It blocks until that is whole. */
export function repairInPlace(dataDir: string, cause: string): void {
  repairStore(join(dataDir, DATABASE_FILE), join(dataDir, REPAIRED_FILE), (db, losses) => {
    for (const loss of losses)
      noteDamage(db, `The store was damaged, and has lost ${loss}. A backup may have it.`, loss);
    noteDamage(
      db,
      `The store was damaged (${cause}), and the console has repaired it${losses.length > 0 ? "" : " with no loss"}. Check the disk. The damaged file is kept as ${join(dataDir, DAMAGED_FILE)}; delete it to free its space.`,
    );
  });
}
