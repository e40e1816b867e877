/** How many of the devices that have left stay in memory, since they are the likeliest to return. */
export const KEPT_AWAY = 1000;

const LOOK_PERIOD_MS = 5000;
/** A look walks the whole map, so a large one is looked at less often. */
const PERIOD_MS_PER_ITEM = 6;
const LEAST_GROWTH = 256;
const DROPPED_PER_TURN = 100;

export interface DepartureRules<T> {
  /** The Unix time at which the item's device left, or undefined while it is connected. */
  awaySince(item: T): number | undefined;
  /** How many devices the item counts as. The default is 1. */
  weigh?(item: T): number;
  /** Takes it out of the map. */
  drop(item: T): void;
}

/**
 * Bounds a map of devices. It keeps those that are connected and those that left most recently, and drops the rest in
 * small batches so that the event loop is not held up.
 */
export class Departures<T> {
  readonly #items: Map<string, T>;
  readonly #rules: DepartureRules<T>;
  readonly #timer = setInterval(() => {
    if (performance.now() - this.#lookedAtMs >= this.#items.size * PERIOD_MS_PER_ITEM) this.#look();
  }, LOOK_PERIOD_MS).unref();
  #lookedAtMs = -Infinity;
  #arrivals = 0;
  /** The items that are to be dropped. The one that has been away longest is last. */
  #due: [path: string, awaySince: number][] = [];
  #turn?: NodeJS.Immediate;

  constructor(items: Map<string, T>, rules: DepartureRules<T>) {
    this.#items = items;
    this.#rules = rules;
  }

  /** Call this for each item that is added to the map. It never drops anything during the call. */
  arrived(): void {
    if (++this.#arrivals >= Math.max(LEAST_GROWTH, this.#items.size / 8)) this.#look();
  }

  /** Drops at once all but `kept` of those that are away. */
  dropNow(kept = KEPT_AWAY): void {
    this.#findDue(kept);
    this.#drop(Infinity);
  }

  close(): void {
    clearInterval(this.#timer);
    clearImmediate(this.#turn);
  }

  #look(): void {
    this.#turn ??= setImmediate(() => {
      this.#turn = undefined;
      if (this.#due.length === 0) this.#findDue(KEPT_AWAY);
      // Dropping one more for each arrival keeps the map bounded, however fast devices arrive.
      this.#drop(DROPPED_PER_TURN + this.#arrivals);
      if (this.#due.length > 0) this.#look();
    });
  }

  #findDue(kept: number): void {
    this.#lookedAtMs = performance.now();
    const away: [string, number, T][] = [];
    for (const [path, item] of this.#items) {
      const since = this.#rules.awaySince(item);
      if (since !== undefined) away.push([path, since, item]);
    }
    let room = kept;
    this.#due = [];
    for (const [path, since, item] of away.sort((a, b) => b[1] - a[1])) {
      room -= this.#rules.weigh?.(item) ?? 1;
      if (room < 0) this.#due.push([path, since]);
    }
    this.#arrivals = 0;
  }

  #drop(count: number): void {
    for (const [path, since] of this.#due.splice(Math.max(0, this.#due.length - count)).reverse()) {
      const item = this.#items.get(path);
      if (item !== undefined && this.#rules.awaySince(item) === since) this.#rules.drop(item);
    }
    this.#arrivals = 0;
  }
}
