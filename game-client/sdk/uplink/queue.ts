/** First in, first out. It exists because `Array.shift` moves every item of a long array, and a backlog is long. */
export class Queue<T> {
  #items: (T | undefined)[] = [];
  #head = 0;

  get length(): number {
    return this.#items.length - this.#head;
  }

  get first(): T | undefined {
    return this.#items[this.#head];
  }

  at(index: number): T | undefined {
    return this.#items[this.#head + index];
  }

  push(item: T): void {
    this.#items.push(item);
  }

  unshift(items: T[]): void {
    if (items.length === 0) return;
    this.#items = [...items, ...this.#items.slice(this.#head)];
    this.#head = 0;
  }

  shift(): T | undefined {
    const item = this.first;
    if (item === undefined) return undefined;
    this.#items[this.#head++] = undefined;
    this.#compact();
    return item;
  }

  /** Removes the items that match, by default all, and returns them in order. It looks no further than `stopsAt`. */
  take(matches: (item: T) => boolean = () => true, stopsAt?: (item: T) => boolean): T[] {
    const taken: T[] = [];
    const kept: T[] = [];
    for (; this.#head < this.#items.length; this.#head++) {
      const item = this.#items[this.#head] as T;
      if (stopsAt?.(item)) break;
      (matches(item) ? taken : kept).push(item);
      this.#items[this.#head] = undefined;
    }
    for (const item of kept.reverse()) this.#items[--this.#head] = item;
    this.#compact();
    return taken;
  }

  #compact(): void {
    if (this.#head * 2 < this.#items.length) return;
    this.#items = this.#items.slice(this.#head);
    this.#head = 0;
  }
}
