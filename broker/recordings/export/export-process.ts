import type { ExportFormat } from "../../../shared/api/recordings.ts";
import type { StoredMessage } from "../../../shared/protocol/message.ts";
import type { Core } from "../../feature.ts";
import { startBackgroundProcess } from "../../rpc/background-process.ts";
import { OnDemand } from "../../rpc/on-demand.ts";
import { BlockWriter } from "../../store/block.ts";
import { foreignChannels } from "../foreign-channels.ts";
import type { ConsoleFunctions, ExportPart, WriterFunctions } from "./protocol.ts";

const IDLE_MS = 30_000;

type Batches = AsyncIterable<StoredMessage[]>;

/** Decodes, encodes and compresses exports in a process of their own, so that no message makes the broker wait. */
export class ExportProcess {
  readonly #core: Pick<Core, "store" | "limits" | "log">;
  readonly #jobs = new Map<number, Batches>();
  #lastJob = 0;
  readonly #process: OnDemand<WriterFunctions>;

  constructor(core: Pick<Core, "store" | "limits" | "log">) {
    const own: ConsoleFunctions = { parts: (job) => this.#parts(job) };
    this.#core = core;
    this.#process = new OnDemand(() => startBackgroundProcess("export", core.log, own), IDLE_MS);
  }

  /** Starts the process, if it is not running, while the caller finds its messages. */
  prepare(): void {
    this.#process.prepare();
  }

  /** The bytes of a file of these messages. */
  async *write(format: ExportFormat, batches: Batches, signal: AbortSignal): AsyncIterable<Uint8Array> {
    const job = ++this.#lastJob;
    this.#jobs.set(job, batches);
    try {
      yield* this.#process.remote(signal).read("file", job, format, this.#core.limits);
    } finally {
      this.#jobs.delete(job);
    }
  }

  close(): void {
    this.#process.close();
  }

  async *#parts(job: number): AsyncIterable<ExportPart> {
    const writer = new BlockWriter();
    const named = new Set<string>();
    for await (const batch of this.#jobs.get(job) ?? []) {
      const channels: ExportPart["channels"] = [];
      for (const message of batch) {
        writer.add(message, message.id);
        if (message.channel === undefined || named.has(message.channel)) continue;
        named.add(message.channel);
        const channel = await foreignChannels(this.#core.store).get(message.channel);
        if (channel) channels.push([message.channel, channel]);
      }
      // The writer's buffer can be reused, because each part is sent before the next is asked for.
      yield { block: writer.finishInPlace(), channels };
    }
  }
}
