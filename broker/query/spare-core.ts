import { availableParallelism } from "node:os";

const PERIOD_MS = 500;
/** On a host with one core, the console may use this much of it and still count as having some to spare. */
const LEAST_OWN_CORES = 0.6;

/** Tells whether the console's own threads leave one of the host's cores free, by their load since it was last asked. */
export class SpareCore {
  readonly #mostOwnCores = Math.max(LEAST_OWN_CORES, availableParallelism() - 1);
  #since = { timeMs: performance.now(), usage: process.cpuUsage() };
  #exists = true;

  get exists(): boolean {
    const elapsedMs = performance.now() - this.#since.timeMs;
    if (elapsedMs < PERIOD_MS) return this.#exists;
    const { user, system } = process.cpuUsage(this.#since.usage);
    this.#exists = (user + system) / 1000 / elapsedMs <= this.#mostOwnCores;
    this.#since = { timeMs: performance.now(), usage: process.cpuUsage() };
    return this.#exists;
  }
}
