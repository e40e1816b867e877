import { Worker } from "node:worker_threads";
import { ApiError } from "../../shared/api/endpoint.ts";
import type { Core } from "../feature.ts";
import { streamed } from "../http/route.ts";
import { workerFile } from "../worker-file.ts";
import type { Analyses } from "./analyses.ts";
import { offerStreams, remoteStreams } from "./port-streams.ts";
import { storeStreams } from "./store-streams.ts";

export const MAX_ANALYSES = 64;
/** An analysis that needs more ends the thread, and not the console. */
const MAX_HEAP_MB = 1024;

/** The one thread that reads frames, so that no analysis delays a delivery. Its analyses take turns. */
export class AnalysisThread {
  readonly #core: Pick<Core, "store" | "log">;
  #worker?: Worker;
  #running = 0;

  constructor(core: Pick<Core, "store" | "log">) {
    this.#core = core;
  }

  /** Starts the thread if it is not running. */
  wake(): Worker {
    if (this.#worker) return this.#worker;
    const worker = new Worker(workerFile("analysis"), { resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB } });
    offerStreams(worker, () => storeStreams(this.#core.store));
    worker.on("error", (error) => this.#core.log.error({ err: error }, "The analysis thread failed."));
    worker.once("exit", () => {
      this.#worker = undefined;
    });
    this.#worker = worker;
    return worker;
  }

  /** Answers a request with an analysis, which stops if the caller leaves. */
  async answer(
    { signal }: Request,
    headers: Record<string, string>,
    start: (analyses: Analyses) => AsyncIterable<Uint8Array>,
  ): Promise<Response> {
    if (this.#running >= MAX_ANALYSES) {
      throw new ApiError(503, `${MAX_ANALYSES} analyses are running already. Try again when some have finished.`);
    }
    const chunks = this.#counted(start(remoteStreams<Analyses>(this.wake(), signal)));
    // A refusal comes before the first chunk, and so can still set the status.
    const head = await chunks.next();
    // A reader that never asks for the rest would otherwise hold its place for good.
    signal.addEventListener("abort", () => void chunks.return());
    if (signal.aborted) await chunks.return();
    async function* all(): AsyncIterable<Uint8Array> {
      if (!head.done) yield head.value;
      yield* chunks;
    }
    return streamed(all(), headers);
  }

  async close(): Promise<void> {
    await this.#worker?.terminate();
  }

  async *#counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array, void, void> {
    this.#running++;
    try {
      yield* chunks;
    } finally {
      this.#running--;
    }
  }
}
