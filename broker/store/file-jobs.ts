import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { workerFile } from "../package-files.ts";
import type { FileJob } from "./worker-protocol.ts";

/**
 * Resolves to what is damaged or lost. It runs in its own thread, because libsql frees a file only when its thread
 * ends.
 */
export async function inOwnThread(job: FileJob): Promise<string[]> {
  const worker = new Worker(workerFile("store"), { workerData: { job } });
  const [findings] = await once(worker, "message");
  await worker.terminate();
  return findings;
}
