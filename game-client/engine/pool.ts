/** A fixed number of reusable items, so that effects make no garbage however long a game runs. */
export class Pool<T> {
  /** The first `size` are in use. */
  readonly #items: T[];
  size = 0;

  constructor(capacity: number, create: () => T) {
    this.#items = Array.from({ length: capacity }, create);
  }

  /** An item with its last user's values, or nothing if all are in use. */
  take(): T | undefined {
    return this.size < this.#items.length ? this.#items[this.size++] : undefined;
  }

  at(index: number): T {
    return this.#items[index] as T;
  }

  /** The last item in use takes the freed place, so release while walking backward. */
  release(index: number): void {
    const freed = this.at(index);
    this.#items[index] = this.at(--this.size);
    this.#items[this.size] = freed;
  }
}
