import { packPart } from "../../../../shared/protocol/asset-forms.ts";
import { Queue } from "../queue.ts";
import type { Parcel } from "../sender.ts";
import type { Art } from "./held-art.ts";

/** A live message may have to wait for one part. This also fits AWS IoT's packets of 128 kB. */
const PART_BYTES = 64 * 1024;
const MOST_IN_FLIGHT = 8;
/** The window of parts in flight grows for as long as they add less than this to the round trip. */
const ADDED_DELAY_MS = 100;
/** The first byte of a .glb. Only models are gzipped, since images are compressed already. */
const MODEL_BEGINS = 0x67;

export interface UploadsHost {
  session: string;
  gzip(bytes: Uint8Array): Uint8Array;
  load(art: Art): Promise<Uint8Array | undefined>;
  /** Tells the sender that there may be a new part. */
  wake(): void;
  /** The broker has acknowledged one more part. */
  progressed(): void;
  sent(art: Art): void;
  missing(art: Art): void;
}

const partsOf = (art: Art): number => Math.max(1, Math.ceil(art.size / PART_BYTES));

/** Cuts the wanted assets into parts, with one of them in memory at a time. */
export class Uploads {
  readonly #host: UploadsHost;
  /** The assets that wait for their turn, or have parts in flight. */
  readonly #wanted = new Set<Art>();
  /** How many parts of each asset are acknowledged. An upload resumes there after an outage. */
  readonly #acknowledged = new WeakMap<Art, number>();
  #lasting = new Queue<Art>();
  #passing: Art[] = [];
  #earlier = new Queue<Art>();
  #current?: { art: Art; part: number; bytes?: Uint8Array };
  #flying = 0;
  #window = 1;
  #leastDelayMs = Infinity;

  constructor(host: UploadsHost) {
    this.#host = host;
  }

  get inFlight(): boolean {
    return this.#flying > 0;
  }

  add(art: Art): void {
    if (this.#wanted.has(art)) return;
    this.#wanted.add(art);
    (art.session !== this.#host.session ? this.#earlier : art.passing ? this.#passing : this.#lasting).push(art);
  }

  remove(art: Art): void {
    this.#wanted.delete(art);
    if (this.#current?.art === art) this.#current = undefined;
  }

  /** Call this when the connection has ended. */
  reset(): void {
    this.#wanted.clear();
    [this.#lasting, this.#passing, this.#earlier] = [new Queue(), [], new Queue()];
    [this.#current, this.#flying, this.#window, this.#leastDelayMs] = [undefined, 0, 1, Infinity];
  }

  /** Notes a small message's round trip. The shortest one is taken as that of an idle network. */
  measure(delayMs: number): void {
    this.#leastDelayMs = Math.min(this.#leastDelayMs, delayMs);
  }

  next(): Parcel | undefined {
    if (!this.#current) this.#begin();
    if (!this.#current?.bytes || this.#flying >= this.#window) return undefined;
    const { art, bytes } = this.#current;
    const [part, parts] = [this.#current.part++, partsOf(art)];
    if (part + 1 === parts) this.#current = undefined;
    const head = { session: art.session, t: art.t, name: art.name, part, parts };
    const plain = packPart(head, bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES));
    const small = bytes[0] === MODEL_BEGINS ? this.#host.gzip(plain) : plain;
    const sentAt = performance.now();
    this.#flying++;
    return {
      payload: small.length < plain.length ? small : plain,
      acknowledged: () => this.#arrived(art, part, performance.now() - sentAt),
    };
  }

  #arrived(art: Art, part: number, delayMs: number): void {
    this.#flying--;
    const step = delayMs < this.#leastDelayMs + ADDED_DELAY_MS ? 1 : -1;
    this.#window = Math.max(1, Math.min(MOST_IN_FLIGHT, this.#window + step));
    const isLast = part + 1 === partsOf(art);
    this.#acknowledged.set(art, isLast ? 0 : part + 1);
    this.#host.progressed();
    if (isLast && this.#wanted.delete(art)) this.#host.sent(art);
  }

  /**
   * Starts the next upload: this session's lasting art, then its newest sample of changing art, then art of earlier
   * runs.
   */
  #begin(): void {
    let art: Art | undefined;
    do art = this.#lasting.shift() ?? this.#passing.pop() ?? this.#earlier.shift();
    while (art && !this.#wanted.has(art));
    if (!art) return;
    const current = { art, part: this.#acknowledged.get(art) ?? 0 };
    this.#current = current;
    void this.#host.load(art).then((bytes) => {
      if (this.#current !== current) return;
      if (bytes) this.#current.bytes = bytes;
      else this.#host.missing(current.art);
      this.#host.wake();
    });
  }
}
