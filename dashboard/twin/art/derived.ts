interface Entry {
  value: unknown;
  isStale: boolean;
  /** The keys that it was made from. */
  sources: Set<string>;
  dispose?(value: never): void;
}

/**
 * A cache of things that are made from looks, from assets and from one another. Each is made when it is first asked
 * for, and again once anything that it read has changed.
 */
export class Derived {
  readonly #entries = new Map<string, Entry>();
  readonly #readers = new Map<string, Set<string>>();
  #making?: string;

  /** `make` is given the last value, to update or to free. `dispose` frees a value that is dropped. */
  get<Value>(key: string, make: (last: Value | undefined) => Value, dispose?: (value: Value) => void): Value {
    this.read(key);
    const entry = this.#entries.get(key) ?? { value: undefined, isStale: true, sources: new Set(), dispose };
    if (!entry.isStale) return entry.value as Value;
    this.#entries.set(key, entry);
    this.#forgetSources(key, entry);
    entry.isStale = false;
    const outer = this.#making;
    this.#making = key;
    try {
      entry.value = make(entry.value as Value | undefined);
    } finally {
      this.#making = outer;
    }
    return entry.value as Value;
  }

  /** Records that the value being made depends on a key. */
  read(key: string): void {
    if (this.#making === undefined) return;
    this.#entries.get(this.#making)?.sources.add(key);
    this.#readers.set(key, (this.#readers.get(key) ?? new Set()).add(this.#making));
  }

  changed(key: string): void {
    for (const reader of this.#readers.get(key) ?? []) {
      const entry = this.#entries.get(reader);
      if (!entry || entry.isStale) continue;
      entry.isStale = true;
      this.changed(reader);
    }
  }

  /** The keys that anything has read. */
  readKeys(): Iterable<string> {
    return this.#readers.keys();
  }

  drop(key: string): void {
    const entry = this.#entries.get(key);
    if (!entry) return;
    this.changed(key);
    this.#forgetSources(key, entry);
    this.#entries.delete(key);
    entry.dispose?.(entry.value as never);
  }

  dropAll(): void {
    for (const key of this.#entries.keys()) this.drop(key);
  }

  #forgetSources(key: string, { sources }: Entry): void {
    for (const source of sources) {
      const readers = this.#readers.get(source);
      if (readers?.delete(key) && readers.size === 0) this.#readers.delete(source);
    }
    sources.clear();
  }
}
