import type { Transport } from "./transport.ts";

const MIN_SLAB_BYTES = 16;
const MAX_SLAB_BYTES = 64 * 1024;
/** Past either of these, an outbox keeps its messages instead of writing them. */
const FULL_SOCKET_BYTES = 1024 * 1024;
const FULL_HELD_BYTES = 16 * 1024 * 1024;
/** An outbox leaves at most this much unsent, and one message more. */
export const MAX_DELIVERY_BYTES = FULL_SOCKET_BYTES + FULL_HELD_BYTES;

const NO_SLAB = Buffer.alloc(0);

/** A marker in the queue. The bytes behind it wait until its commit is synced. */
class Barrier {
  lifted = false;
}

/**
 * What a connection is about to send. Writes never wait and are joined, so one system call or WebSocket frame
 * carries many packets; Aedes makes one for each part of each packet.
 */
export class Output {
  /** Called when bytes have left the process, if the output may have been `full`. */
  onRoom: () => void = () => {};
  readonly #transport: Transport;
  readonly #queue: (Buffer | Barrier)[] = [];
  #slab = NO_SLAB;
  #start = 0;
  #end = 0;
  #heldBytes = 0;
  #commit?: Promise<void>;
  #lastBarrier?: Barrier;
  #scheduled = false;
  #ending = false;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  get slab(): Buffer {
    return this.#slab;
  }

  /** Whether an outbox should stop writing. Also true once closing, so that no message follows a DISCONNECT. */
  get full(): boolean {
    return this.#ending || this.#heldBytes > FULL_HELD_BYTES || this.#transport.bufferedBytes > FULL_SOCKET_BYTES;
  }

  get unsentBytes(): number {
    return this.#heldBytes + this.#transport.bufferedBytes;
  }

  /**
   * Whatever is written from now on leaves only after this commit. Aedes acknowledges a message before it stores
   * anything; holding the bytes back here is what makes acknowledged mean stored.
   */
  holdUntil(commit: Promise<void>): void {
    if (commit === this.#commit) return;
    this.#commit = commit;
    this.#seal();
    const barrier = new Barrier();
    this.#queue.push(barrier);
    this.#lastBarrier = barrier;
    // After a failed commit nothing may be acknowledged.
    commit.then(
      () => {
        barrier.lifted = true;
        this.#flush();
      },
      () => this.#transport.destroy(),
    );
  }

  write(bytes: Uint8Array): void {
    const offset = this.reserve(bytes.length);
    this.#slab.set(bytes, offset);
  }

  /** Four bytes, the highest first. */
  writeWord(word: number): void {
    const offset = this.reserve(4);
    this.#slab.writeUInt32BE(word, offset);
  }

  /** Closes the transport after what has been written. */
  end(): void {
    this.#ending = true;
    this.#schedule();
  }

  /** Makes room for bytes that the caller writes at once, and returns their offset in `slab`. */
  reserve(bytes: number): number {
    if (this.#end + bytes > this.#slab.length) {
      this.#seal();
      const slabBytes = Math.min(MAX_SLAB_BYTES, Math.max(MIN_SLAB_BYTES, 4 * this.#heldBytes));
      this.#slab = Buffer.allocUnsafe(Math.max(bytes, slabBytes));
      this.#start = this.#end = 0;
    }
    this.#heldBytes += bytes;
    this.#end += bytes;
    this.#schedule();
    return this.#end - bytes;
  }

  #seal(): void {
    if (this.#end > this.#start) this.#queue.push(this.#slab.subarray(this.#start, this.#end));
    this.#start = this.#end;
  }

  /** Schedules a flush. None is needed behind a barrier, since lifting that flushes. */
  #schedule(): void {
    if (this.#scheduled || this.#lastBarrier?.lifted === false) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.#flush();
    });
  }

  #flush(): void {
    let count = this.#queue.findIndex((item) => item instanceof Barrier && !item.lifted);
    if (count < 0) {
      this.#seal();
      count = this.#queue.length;
      this.#slab = NO_SLAB;
      this.#start = this.#end = 0;
    }
    const chunks = this.#queue.splice(0, count).filter((item) => Buffer.isBuffer(item));
    // Ask for a callback only if much is unsent, since each costs a tick, which a lone acknowledgement does not need.
    const onSent = this.unsentBytes > FULL_SOCKET_BYTES / 2 ? () => this.onRoom() : undefined;
    for (const chunk of chunks) this.#heldBytes -= chunk.length;
    if (chunks.length > 0) this.#transport.send(chunks, onSent);
    if (this.#ending && this.#queue.length === 0) this.#transport.end();
  }
}
