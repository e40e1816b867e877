import { availableParallelism } from "node:os";
import type { Limits } from "../../shared/protocol/limits.ts";
import type { Problems } from "../problems.ts";
import type { Started } from "../rpc/on-demand.ts";
import { startThread } from "../rpc/thread.ts";
import { Reader } from "./reader.ts";
import type { ReaderFunctions } from "./reader.worker.ts";

/** More would read faster than the main thread can take messages. */
const MOST_READERS = 4;
/** Some tens of milliseconds of work. A reader that has more is given only what must not be read on the main thread. */
const FULL_LOAD = 2 * 1024 * 1024;

export const startReaderThread = (limits: Limits): Started<ReaderFunctions> =>
  startThread("reader", { workerData: limits });

/** The threads that read payloads beside the main thread. */
export class Readers {
  /** The cores that neither the main thread nor the store's needs, as far as there are readers for them. */
  readonly spareCores: number;
  readonly #readers: Reader[];

  constructor(start: () => Started<ReaderFunctions>, problems: Problems, cores = availableParallelism()) {
    const onFailure = ({ message }: Error): void =>
      problems.report(
        "readers",
        `A thread that reads payloads has failed (${message}). Nothing is lost, but a busy console is slower until it is replaced in a minute.`,
      );
    this.#readers = Array.from({ length: Math.min(MOST_READERS, cores - 1) }, () => new Reader(start, onFailure));
    this.spareCores = Math.max(0, this.#readers.length - 1);
  }

  get areUsable(): boolean {
    return this.#readers.some(({ isUsable }) => isUsable);
  }

  /** One that may be full, or have yet to start. */
  any(): Reader | undefined {
    return this.quick() ?? leastLoaded(this.#readers.filter(({ isUsable }) => isUsable));
  }

  /** One that will answer soon, if there is any. If those that run are falling behind, another is started for later. */
  quick(): Reader | undefined {
    const reader = leastLoaded(this.#readers.filter(({ isWarm }) => isWarm));
    const areEnough = reader && reader.load < FULL_LOAD / 4;
    const next = areEnough ? undefined : this.#readers.find(({ isUsable, isWarm }) => isUsable && !isWarm);
    if (next?.isIdle) void next.ask("outlines", []);
    return reader && reader.load < FULL_LOAD ? reader : undefined;
  }

  /** All that they were asked for is given up at once. */
  close(): void {
    for (const reader of this.#readers) reader.close();
  }
}

const leastLoaded = (readers: Reader[]): Reader | undefined => readers.sort((a, b) => a.load - b.load)[0];
