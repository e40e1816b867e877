import { parentPort, Worker, type WorkerOptions } from "node:worker_threads";
import { workerFile } from "../package-files.ts";
import { Callee } from "./callee.ts";
import { Caller } from "./caller.ts";
import type { Started } from "./on-demand.ts";
import type { Functions } from "./protocol.ts";

/** Runs `NAME.worker.ts` as a thread. An argument that is a `Uint8Array` is moved there, with all of its buffer. */
export function startThread<F extends Functions<F>>(name: string, options: WorkerOptions): Started<F> {
  const worker = new Worker(workerFile(name), options);
  const caller = new Caller<F>({
    send(question) {
      const args = question.type === "call" ? question.args : [];
      const moved = args.flatMap((arg) => (arg instanceof Uint8Array ? [arg.buffer as ArrayBuffer] : []));
      worker.postMessage(question, moved);
    },
  });
  worker.on("message", (answer) => caller.take(answer));
  worker.on("error", (error) => caller.close(error));
  worker.on("exit", () => caller.close(new Error("its thread has ended")));
  return { caller, end: () => worker.terminate() };
}

/** For such a thread: answers the thread that started it. */
export function serveParent<F extends Functions<F>>(functions: F): void {
  const callee = new Callee(() => functions);
  parentPort?.on("message", (question) => callee.answer(question, (answer) => parentPort?.postMessage(answer)));
}
