/**
 * Defers connections that got only a few bytes, and reads them together at the end of the event loop's turn. With a
 * thousand small senders, parsing between system calls would keep pushing both out of the CPU's caches.
 */
export class Arrivals {
  readonly #waiting = new Set<{ read(): void }>();

  add(connection: { read(): void }): void {
    if (this.#waiting.size === 0) setImmediate(() => this.#readAll());
    this.#waiting.add(connection);
  }

  #readAll(): void {
    const connections = [...this.#waiting];
    this.#waiting.clear();
    for (const connection of connections) connection.read();
  }
}
