import type { Parts } from "../parts.ts";
import type { Retention } from "../retention.ts";
import type { Upkeep } from "../upkeep.ts";

/** A generation's rows take about its own size, and are in DuckDB's log and in its file at once. */
const GROWTH = 2.5;

/** Keeps the tables from growing faster than retention makes room for them under the size cap. */
export interface TablesRoom {
  /** How many generations' rows would fit now. */
  generations(): number;
  /** Resolves once retention has trimmed what it would, and the disk has that space back. */
  make(): Promise<unknown>;
}

/** `measure` returns the size of the data folder, and also tells retention the size of the tables. */
export const tablesRoom = (
  { journal }: Parts,
  retention: Retention,
  upkeep: Upkeep,
  measure: () => { bytes: number },
): TablesRoom => ({
  generations: () => Math.floor((retention.maxBytes - measure().bytes) / (GROWTH * journal.mostBytes)),
  make: async () => upkeep.fault ?? Promise.race([upkeep.chore(() => retention.trim()), upkeep.faulted()]),
});
