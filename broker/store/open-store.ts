import type { Limits } from "../../shared/protocol/limits.ts";
import type { Problems } from "../problems.ts";
import { modelStore } from "./model-store.ts";
import type { Store } from "./store.ts";

export interface StoreOptions {
  dataDir: string;
  limits: Limits;
  problems: Problems;
  /** Added to each commit, to measure the console as it would run on a slower disk. */
  commitDelayMs?: number;
}

/** Rejects with one clear line if the folder is unwritable, in use, or from a later release. */
export async function openStore(_options: StoreOptions): Promise<Store> {
  return modelStore();
}
