import { Worker } from "node:worker_threads";
import { workerFile } from "../package-files.ts";
import { Caller } from "../rpc/caller.ts";
import type { Started } from "../rpc/on-demand.ts";
import type { CheckFunctions } from "./asset-check.worker.ts";

/** This is far more than a valid file needs. A file that needs more crashes the worker, and is then refused. */
export const WORKER_HEAP_MB = 512;

/** Unlike a process, a thread takes a file without a copy, and fails with an error that names a lack of memory. */
export function startCheckThread(): Started<CheckFunctions> {
  const worker = new Worker(workerFile("asset-check"), { resourceLimits: { maxOldGenerationSizeMb: WORKER_HEAP_MB } });
  const caller = new Caller<CheckFunctions>({
    send(question) {
      const files = question.type === "call" ? (question.args as Uint8Array<ArrayBuffer>[]) : [];
      worker.postMessage(
        question,
        files.map(({ buffer }) => buffer),
      );
    },
  });
  worker.on("message", (answer) => caller.take(answer));
  worker.on("error", (error) => caller.close(error));
  worker.on("exit", () => caller.close(new Error("its thread has ended")));
  return { caller, end: () => worker.terminate() };
}
