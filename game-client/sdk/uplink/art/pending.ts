/** A set in which one can wait until the present items are gone, however many are added later. */
export class Pending<Item> {
  readonly #items = new Set<Item>();
  readonly #waiters = new Set<{ left: Set<Item>; resolve(): void }>();

  has(item: Item): boolean {
    return this.#items.has(item);
  }

  add(item: Item): void {
    this.#items.add(item);
  }

  delete(item: Item): void {
    this.#items.delete(item);
    for (const waiter of this.#waiters) {
      if (waiter.left.delete(item) && waiter.left.size === 0 && this.#waiters.delete(waiter)) waiter.resolve();
    }
  }

  async gone(): Promise<void> {
    const left = new Set(this.#items);
    if (left.size > 0) await new Promise<void>((resolve) => this.#waiters.add({ left, resolve }));
  }
}
