/** Each of these publishers adds a millisecond to the wait, so a few never wait. */
const SENDERS_PER_MS = 100;
const MOST_WAIT_MS = 15;
/** The publishers are counted over this long. */
const PERIOD_MS = 2000;
/** A client that sends so many times in a row, each so soon after the last, may be waiting for its acknowledgements. */
const HURRY = { times: 5, withinMs: 3 * MOST_WAIT_MS };

/** A connection's part in `Arrivals`. */
export class Sender {
  readonly read: () => void;
  /** The period in which it was last counted. */
  countedIn = -1;
  lastMs = -Infinity;
  hurriedTimes = 0;

  constructor(read: () => void) {
    this.read = read;
  }
}

/** Senders that are read together. */
class Group {
  #waiting = new Set<Sender>();

  add(sender: Sender, waitMs: number): void {
    if (this.#waiting.size === 0 && waitMs > 1) setTimeout(() => this.read(), waitMs);
    else if (this.#waiting.size === 0) setImmediate(() => this.read());
    this.#waiting.add(sender);
  }

  read(): void {
    const senders = this.#waiting;
    this.#waiting = new Set();
    for (const sender of senders) sender.read();
  }
}

/**
 * Defers connections that got only a few bytes, and reads them together. With a thousand small senders, parsing between
 * system calls would keep pushing both out of the CPU's caches. Most are read at the end of the event loop's turn. The
 * messages of a large fleet wait some milliseconds more, so that they also share one commit.
 */
export class Arrivals {
  readonly #prompt = new Group();
  readonly #gathered = new Group();
  #period = 0;
  #senders = 0;
  #sendersBefore = 0;

  add(sender: Sender, isPublish: boolean): void {
    const waitMs = isPublish ? this.#waitMsFor(sender) : 0;
    (waitMs > 1 ? this.#gathered : this.#prompt).add(sender, waitMs);
  }

  /** Reads all that waits. */
  readNow(): void {
    this.#gathered.read();
    this.#prompt.read();
  }

  #waitMsFor(sender: Sender): number {
    const nowMs = performance.now();
    const period = Math.floor(nowMs / PERIOD_MS);
    if (period !== this.#period) {
      this.#sendersBefore = period === this.#period + 1 ? this.#senders : 0;
      [this.#period, this.#senders] = [period, 0];
    }
    if (sender.countedIn !== period) this.#senders++;
    sender.countedIn = period;
    sender.hurriedTimes = nowMs - sender.lastMs < HURRY.withinMs ? sender.hurriedTimes + 1 : 0;
    sender.lastMs = nowMs;
    if (sender.hurriedTimes >= HURRY.times) return 0;
    return Math.min(MOST_WAIT_MS, Math.floor(this.#sendersBefore / SENDERS_PER_MS));
  }
}
