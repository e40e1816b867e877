/** The longest delay of `setTimeout`. With a longer one it fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** One deadline for each key. They keep no process alive. */
export class Deadlines<K> {
  readonly #timers = new Map<K, NodeJS.Timeout>();
  readonly #onDue: (key: K) => void;
  #closed = false;

  constructor(onDue: (key: K) => void) {
    this.#onDue = onDue;
  }

  set(key: K, inMs: number): void {
    this.delete(key);
    if (this.#closed) return;
    const wake = (): void => {
      this.#timers.delete(key);
      if (inMs > MAX_TIMER_MS) this.set(key, inMs - MAX_TIMER_MS);
      else this.#onDue(key);
    };
    this.#timers.set(key, setTimeout(wake, Math.max(0, Math.min(inMs, MAX_TIMER_MS))).unref());
  }

  delete(key: K): void {
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
  }

  close(): void {
    this.#closed = true;
    for (const key of this.#timers.keys()) this.delete(key);
  }
}
