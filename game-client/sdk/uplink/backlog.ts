import { fromChunk, toChunk } from "./chunk.ts";
import type { Outgoing } from "./outgoing.ts";
import { Queue } from "./queue.ts";

/** The number of messages in a bundle. At least this many of the newest messages stay unbundled. */
const BUNDLE_MESSAGES = 256;
/** Messages that add up to more than this stay as objects, since a bundle would save little. */
const MOST_BUNDLE_BYTES = 1024 * 1024;

/**
 * Called when messages are replaced by their bytes. The function that it returns gets the messages when they are
 * unpacked.
 */
export type OnBundle = (messages: Outgoing[], bytes: Uint8Array) => ((messages: Outgoing[]) => void) | undefined;

const bySerial = (a: Outgoing, b: Outgoing): number => a.serial - b.serial;

/**
 * A long queue of messages, oldest first. An object with its own buffer takes several times the memory of a small
 * message, so the middle of the queue is packed into bundles of bytes.
 */
export class Backlog {
  length = 0;
  readonly #head = new Queue<Outgoing>();
  readonly #bundles = new Queue<() => Outgoing[]>();
  #tail: Outgoing[] = [];
  readonly #onBundle?: OnBundle;

  constructor(onBundle?: OnBundle) {
    this.#onBundle = onBundle;
  }

  push(message: Outgoing): void {
    this.length++;
    if (this.#tail.push(message) < 2 * BUNDLE_MESSAGES) return;
    this.#bundles.push(this.#bundle(this.#tail.splice(0, BUNDLE_MESSAGES)));
  }

  shift(): Outgoing | undefined {
    if (this.#head.length === 0) this.#unbundle();
    const message = this.#head.shift() ?? this.#tail.shift();
    if (message) this.length--;
    return message;
  }

  /**
   * Puts messages back in order. Each must belong near the start or near the end, since bundles are not opened for it.
   */
  merge(messages: Outgoing[]): void {
    this.length += messages.length;
    if (this.#head.length === 0) this.#unbundle();
    const firstSerial = this.#head.first?.serial ?? -Infinity;
    const older = messages.filter(({ serial }) => serial < firstSerial).sort(bySerial);
    this.#head.unshift(older);
    this.#tail = [...this.#tail, ...messages.filter(({ serial }) => serial >= firstSerial)].sort(bySerial);
  }

  /** Moves every message of a newer backlog to the end of this one. */
  append(later: Backlog): void {
    const between = [...this.#tail, ...later.#head.take()];
    if (later.#bundles.length > 0) this.#bundles.push(() => between);
    this.#tail = later.#bundles.length > 0 ? later.#tail : [...between, ...later.#tail];
    for (const bundle of later.#bundles.take()) this.#bundles.push(bundle);
    this.length += later.length;
  }

  /** Removes and returns the matching messages among the newest, which are not bundled. */
  takeRecent(matches: (message: Outgoing) => boolean): Outgoing[] {
    const taken = this.#tail.filter(matches);
    this.#tail = this.#tail.filter((message) => !matches(message));
    this.length -= taken.length;
    return taken;
  }

  /** Removes and returns the matching messages from the start, up to the first for which `stopsAt` is true. */
  take(matches: (message: Outgoing) => boolean, stopsAt: (message: Outgoing) => boolean): Outgoing[] {
    const seen: Outgoing[] = [];
    for (let next = this.shift(); next; next = this.shift()) {
      seen.push(next);
      if (stopsAt(next)) break;
    }
    const isTaken = (message: Outgoing): boolean => matches(message) && !stopsAt(message);
    const left = seen.filter((message) => !isTaken(message));
    this.length += left.length;
    if (this.#head.length + this.#bundles.length === 0) this.#tail.unshift(...left);
    else this.#head.unshift(left);
    return seen.filter(isTaken);
  }

  #unbundle(): void {
    while (this.#head.length === 0 && this.#bundles.length > 0) {
      for (const message of this.#bundles.shift()?.() ?? []) this.#head.push(message);
    }
  }

  #bundle(messages: Outgoing[]): () => Outgoing[] {
    if (messages.reduce((sum, { payload }) => sum + payload.length, 0) > MOST_BUNDLE_BYTES) return kept(messages);
    const bytes = toChunk(messages);
    return unbundler(bytes, this.#onBundle?.(messages, bytes));
  }
}

// These closures are made out here, because two made in one call share a scope, which would keep the messages alive.
const kept = (messages: Outgoing[]) => (): Outgoing[] => messages;

const unbundler = (bytes: Uint8Array, onBack: ReturnType<OnBundle>) => (): Outgoing[] => {
  const messages = fromChunk(bytes);
  onBack?.(messages);
  return messages;
};
