import { randomUUID } from "node:crypto";
import { realpathSync, statSync } from "node:fs";
import { hostname } from "node:os";
import type { Database } from "./database.ts";

interface Home {
  identity: string;
  address: string | null;
  folder: string | null;
}

/** Two ways to recognise a folder. A renamed one keeps its inode, and a restored one its path. A copy has neither. */
function placeOf(dataDir: string): [address: string, folder: string] {
  const { ino, birthtimeNs } = statSync(dataDir, { bigint: true });
  return [JSON.stringify([hostname(), realpathSync(dataDir)]), `${ino} ${birthtimeNs}`];
}

function isAtHome({ address, folder }: Home, dataDir: string): boolean {
  const place = placeOf(dataDir);
  return address === null || address === place[0] || folder === place[1];
}

/** The store's identity: empty if it was never opened as a copy. Each copy gets one of its own. */
export function identityOf(db: Database, dataDir: string): string {
  const home = db.get<Home>("SELECT * FROM home");
  const identity = !home || isAtHome(home, dataDir) ? (home?.identity ?? "") : randomUUID();
  const [address, folder] = placeOf(dataDir);
  if (home?.address === address && home.folder === folder) return identity;
  db.transaction(() => {
    db.run("DELETE FROM home");
    db.run("INSERT INTO home VALUES (?, ?, ?)", identity, address, folder);
  }, true);
  return identity;
}

/** Lets a repaired copy keep the identity of the store in `dataDir`, wherever it is first opened. */
export function succeed(copy: Database, dataDir: string): void {
  const home = copy.get<Home>("SELECT * FROM home");
  if (home && isAtHome(home, dataDir)) copy.run("UPDATE home SET address = NULL, folder = NULL");
}
