import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PAGE_BYTES } from "../../broker/store/worker/sqlite/database.ts";
import { DATABASE_FILE } from "../../broker/store/worker-protocol.ts";

export const harms = ["flip", "zero", "noise", "cut"] as const;
export type HarmKind = (typeof harms)[number];

/** Harms one page of a closed store, counted from 1. A cut takes the file's end from there. `pick(n)` is below n. */
export function harmPage(
  dataDir: string,
  harm: HarmKind,
  page: number,
  pick: (below: number) => number = () => 0,
): void {
  const file = join(dataDir, DATABASE_FILE);
  const all = readFileSync(file);
  const bytes = all.subarray((page - 1) * PAGE_BYTES, page * PAGE_BYTES);
  if (harm === "zero") bytes.fill(0);
  if (harm === "noise") bytes.set(bytes.map(() => pick(256)));
  // A page's header and its end are where its contents are.
  for (const at of harm === "flip" ? [pick(24), PAGE_BYTES - 1 - pick(400), pick(PAGE_BYTES)].slice(pick(3)) : []) {
    bytes[at] = (bytes[at] ?? 0) ^ (1 << pick(8));
  }
  writeFileSync(file, harm === "cut" ? all.subarray(0, (page - 1) * PAGE_BYTES + pick(PAGE_BYTES)) : all);
}
