import { LRUCache } from "lru-cache";

const WINDOW_MS = 60_000;
const MAX_FAILURES = 10;
const MAX_ADDRESSES = 10_000;

interface Failures {
  count: number;
  since: number;
  /** The wrong tokens that have been counted already and are not counted again. See `count`. */
  repeated: Set<string>;
}

/** Counts wrong tokens by address. An address is limited for the rest of the minute in which it sent ten. */
export class FailedLogins {
  readonly #byAddress = new LRUCache<string, Failures>({ max: MAX_ADDRESSES });
  readonly #now: () => number;

  constructor(now: () => number = () => performance.now()) {
    this.#now = now;
  }

  isLimited(address: string): boolean {
    return (this.#current(address)?.count ?? 0) >= MAX_FAILURES;
  }

  /**
   * Counts a failed login. Pass as `repeating` a token that is sent again automatically, such as a cookie's. It is
   * counted only once, because sending it again is not a new guess.
   */
  count(address: string, repeating?: string): void {
    const { count = 0, since = this.#now(), repeated = new Set<string>() } = this.#current(address) ?? {};
    if (repeating !== undefined && repeated.has(repeating)) return;
    if (repeating !== undefined) repeated.add(repeating);
    this.#byAddress.set(address, { count: count + 1, since, repeated });
  }

  #current(address: string): Failures | undefined {
    const failures = this.#byAddress.peek(address);
    return failures && this.#now() - failures.since < WINDOW_MS ? failures : undefined;
  }
}
