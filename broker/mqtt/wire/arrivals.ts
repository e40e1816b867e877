import type { EventEmitter } from "node:events";

/**
 * Has Aedes read the connections that got a few bytes one after another, at the end of the turn. Parsing between one
 * system call and the next keeps neither in the processor's caches, which a thousand small senders make costly.
 */
export class Arrivals {
  readonly #waiting = new Set<EventEmitter>();

  add(connection: EventEmitter): void {
    if (this.#waiting.size === 0) setImmediate(() => this.#announce());
    this.#waiting.add(connection);
  }

  #announce(): void {
    const connections = [...this.#waiting];
    this.#waiting.clear();
    for (const connection of connections) connection.emit("readable");
  }
}
