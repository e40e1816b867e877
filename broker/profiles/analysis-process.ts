import { ApiError } from "../../shared/api/endpoint.ts";
import type { Core } from "../feature.ts";
import { streamed } from "../http/route.ts";
import { startBackgroundProcess } from "../rpc/background-process.ts";
import { OnDemand } from "../rpc/on-demand.ts";
import type { Remote } from "../rpc/protocol.ts";
import type { Analyses } from "./analyses.ts";
import { consoleFunctions } from "./console-functions.ts";

export const MAX_ANALYSES = 64;

/** The one process that reads frames. It stays once it has started, to keep its cache. */
export class AnalysisProcess {
  readonly #process: OnDemand<Analyses>;
  #running = 0;

  constructor(core: Pick<Core, "store" | "log" | "sourceMaps">) {
    const advice = "Try again, or choose a shorter range.";
    this.#process = new OnDemand(() => startBackgroundProcess("analysis", core.log, consoleFunctions(core), advice));
  }

  prepare(): void {
    this.#process.prepare();
  }

  /** Answers a request with an analysis, which stops if the caller leaves. */
  async answer(
    { signal }: Request,
    headers: Record<string, string>,
    start: (read: Remote<Analyses>["read"]) => AsyncIterable<Uint8Array>,
  ): Promise<Response> {
    if (this.#running >= MAX_ANALYSES) {
      throw new ApiError(503, `${MAX_ANALYSES} analyses are running already. Try again when some have finished.`);
    }
    const chunks = this.#counted(start(this.#process.remote(signal).read));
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

  close(): void {
    this.#process.close();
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
