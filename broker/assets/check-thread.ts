import type { Started } from "../rpc/on-demand.ts";
import { startThread } from "../rpc/thread.ts";
import type { CheckFunctions } from "./asset-check.worker.ts";

/** This is far more than a valid file needs. A file that needs more crashes the worker, and is then refused. */
export const WORKER_HEAP_MB = 512;

/** Unlike a process, a thread takes a file without a copy, and fails with an error that names a lack of memory. */
export const startCheckThread = (): Started<CheckFunctions> =>
  startThread("asset-check", { resourceLimits: { maxOldGenerationSizeMb: WORKER_HEAP_MB } });
