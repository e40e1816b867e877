import { Queue } from "../queue.ts";
import type { Parcel } from "../sender.ts";
import type { Art } from "./held-art.ts";

/** This keeps an offer smaller than one part of an asset. */
const MOST_NAMES = 500;
/** Assets that are made this close together share an offer. */
const GATHER_MS = 2;

export interface OffersHost {
  isHeld(art: Art): boolean;
  /** Tells the sender that there may be a new offer. */
  wake(): void;
  arrived(offered: Art[], delayMs: number): void;
}

/** Tells the console which assets the device has, one offer at a time. An offer holds the assets of one session. */
export class Offers {
  inFlight = false;
  readonly #host: OffersHost;
  #waiting = new Queue<Art>();
  #gathering?: ReturnType<typeof setTimeout>;

  constructor(host: OffersHost) {
    this.#host = host;
  }

  add(art: Art): void {
    this.#waiting.push(art);
    this.#gathering ??= setTimeout(() => {
      this.#gathering = undefined;
      this.#host.wake();
    }, GATHER_MS);
  }

  /** Call this when the connection has ended. */
  reset(): void {
    clearTimeout(this.#gathering);
    [this.#waiting, this.#gathering, this.inFlight] = [new Queue(), undefined, false];
  }

  next(): Parcel | undefined {
    if (this.#gathering || this.inFlight) return undefined;
    const offered: Art[] = [];
    for (let art = this.#waiting.first; art && offered.length < MOST_NAMES; art = this.#waiting.first) {
      if (art.session !== (offered[0] ?? art).session) break;
      this.#waiting.shift();
      if (this.#host.isHeld(art)) offered.push(art);
    }
    const last = offered.at(-1);
    if (!last) return undefined;
    const json = JSON.stringify({ offer: offered.map(({ name }) => name), session: last.session, t: last.t });
    const sentAt = performance.now();
    this.inFlight = true;
    const acknowledged = (): void => {
      this.inFlight = false;
      this.#host.arrived(offered.filter(this.#host.isHeld), performance.now() - sentAt);
    };
    return { payload: new TextEncoder().encode(json), acknowledged };
  }
}
