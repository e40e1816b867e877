/** Each of these senders adds a millisecond to the wait, so a few quick ones never wait. */
const SENDERS_PER_MS = 100;
const MOST_WAIT_MS = 15;
/** The senders are counted over this long. */
const PERIOD_MS = 2000;

interface Sender {
  read(): void;
  /** The period in which it was last counted. */
  countedIn: number;
}

/**
 * Defers connections that got only a few bytes, and reads them together. With a thousand small senders, parsing between
 * system calls would keep pushing both out of the CPU's caches. A few senders are read at the end of the event loop's
 * turn. Many wait some milliseconds more, so that their messages also share one commit.
 */
export class Arrivals {
  #waiting = new Set<Sender>();
  #period = 0;
  #senders = 0;
  #sendersBefore = 0;

  add(sender: Sender): void {
    if (this.#waiting.size === 0) this.#schedule();
    this.#waiting.add(sender);
    if (sender.countedIn !== this.#period) this.#senders++;
    sender.countedIn = this.#period;
  }

  #schedule(): void {
    const period = Math.floor(performance.now() / PERIOD_MS);
    if (period !== this.#period) {
      this.#sendersBefore = period === this.#period + 1 ? this.#senders : 0;
      [this.#period, this.#senders] = [period, 0];
    }
    const waitMs = Math.min(MOST_WAIT_MS, Math.floor(this.#sendersBefore / SENDERS_PER_MS));
    if (waitMs > 1) setTimeout(() => this.#readAll(), waitMs);
    else setImmediate(() => this.#readAll());
  }

  #readAll(): void {
    const senders = this.#waiting;
    this.#waiting = new Set();
    for (const sender of senders) sender.read();
  }
}
