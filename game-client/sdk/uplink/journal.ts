import { messageOf } from "../names.ts";
import type { OnBundle } from "./backlog.ts";
import { fromChunk, toChunk } from "./chunk.ts";
import { isDetail, type Outgoing } from "./outgoing.ts";
import type { Shelf } from "./storage.ts";

/** Detail that is acknowledged within this time is never written to disk. */
const LIVE_DETAIL_WAIT_MS = 250;
/** Backlog, and the rest of a burst, are saved in chunks this far apart. */
const CHUNK_WAIT_MS = 50;
/** Up to this many events, boards and other essential messages a second are each saved at once. */
const PROMPT_PER_SECOND = 30;
/**
 * A bundle that is spread over more chunks than this is rewritten as one, since even a tiny file takes a disk block.
 */
const MOST_CHUNKS_A_BUNDLE = 8;

interface Chunk {
  key: string;
  unsent: number;
}

/**
 * The outbox's copy on disk, in chunks that are written once and deleted when all of their messages have gone.
 * Runs never write the same key, so two at once cannot corrupt it. At worst a message is sent twice.
 */
export class Journal {
  readonly #shelf: Shelf;
  readonly #session: string;
  readonly #onProblem: (message: string) => void;
  readonly #unsaved = new Set<Outgoing>();
  readonly #chunks = new Map<Outgoing, Chunk>();
  readonly #writes = new Set<Promise<unknown>>();
  #written = 0;
  #prompt = { sinceMs: -Infinity, count: 0 };
  #dueMs = Infinity;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(shelf: Shelf, session: string, onProblem: (message: string) => void) {
    this.#shelf = shelf;
    this.#session = session;
    this.#onProblem = onProblem;
  }

  /**
   * The messages that earlier runs did not send, oldest first. They are decoded lazily, and can be iterated only once.
   */
  async restore(): Promise<Iterable<Outgoing>> {
    const entries = (await this.#track(this.#shelf.entries())) ?? [];
    const chunks = entries
      .filter(([key]) => !key.startsWith(this.#session))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, bytes]) => ({ chunk: { key, unsent: this.#countIn(key, bytes) }, bytes }))
      .filter(({ chunk }) => chunk.unsent > 0);
    return this.#messagesOf(chunks.reverse());
  }

  add(message: Outgoing): void {
    if (this.#chunks.has(message)) return;
    this.#unsaved.add(message);
    const nowMs = performance.now();
    if (nowMs - this.#prompt.sinceMs >= 1000) this.#prompt = { sinceMs: nowMs, count: 0 };
    const waitMs = isDetail(message) && !message.backlog ? LIVE_DETAIL_WAIT_MS : CHUNK_WAIT_MS;
    if (!isDetail(message) && ++this.#prompt.count <= PROMPT_PER_SECOND) this.save();
    else if (nowMs + waitMs < this.#dueMs) {
      clearTimeout(this.#timer);
      this.#dueMs = nowMs + waitMs;
      this.#timer = setTimeout(() => this.save(), waitMs);
    }
  }

  remove(message: Outgoing): void {
    const chunk = this.#chunks.get(message);
    this.#unsaved.delete(message);
    this.#chunks.delete(message);
    if (chunk && --chunk.unsent === 0) void this.#track(this.#shelf.delete(chunk.key));
  }

  save(): void {
    clearTimeout(this.#timer);
    this.#dueMs = Infinity;
    const messages = [...this.#unsaved];
    this.#unsaved.clear();
    // Detail gets its own chunk, so that one unsent event does not keep dropped detail on the disk.
    this.#writeChunk(messages.filter((message) => !isDetail(message)));
    this.#writeChunk(messages.filter(isDetail));
  }

  /** When the backlog bundles messages, this lets go of their objects and remembers only each one's chunk. */
  readonly bundled: OnBundle = (messages, bytes) => {
    let chunks = messages.map((message) => this.#chunks.get(message));
    if (chunks.includes(undefined) || new Set(chunks).size > MOST_CHUNKS_A_BUNDLE) {
      // The new key begins with the first message's old key, so that chunks still sort in the order of their messages.
      const place = chunks[0]?.key.split(".", 2).join(".");
      const chunk = { key: place ? `${place}.${this.#nextKey()}` : this.#nextKey(), unsent: messages.length };
      void this.#track(this.#shelf.put(chunk.key, bytes));
      for (const message of messages) this.remove(message);
      chunks = chunks.fill(chunk);
    }
    for (const message of messages) this.#chunks.delete(message);
    return this.#restorer(chunks as Chunk[]);
  };

  /** Resolves once every message other than detail is stored or sent. */
  async essentialsSaved(): Promise<void> {
    const messages = [...this.#unsaved].filter((message) => !isDetail(message));
    for (const message of messages) this.#unsaved.delete(message);
    this.#writeChunk(messages);
    await Promise.all(this.#writes);
  }

  async close(): Promise<void> {
    this.save();
    await Promise.all(this.#writes);
  }

  #restorer(chunks: Chunk[]): (messages: Outgoing[]) => void {
    return (messages) => {
      for (const [i, message] of messages.entries()) this.#chunks.set(message, chunks[i] as Chunk);
    };
  }

  #nextKey(): string {
    return `${this.#session}.${String(this.#written++).padStart(10, "0")}`;
  }

  #writeChunk(messages: Outgoing[]): void {
    if (messages.length === 0) return;
    const chunk = { key: this.#nextKey(), unsent: messages.length };
    for (const message of messages) this.#chunks.set(message, chunk);
    void this.#track(this.#shelf.put(chunk.key, toChunk(messages)));
  }

  #countIn(key: string, bytes: Uint8Array): number {
    try {
      const { length } = fromChunk(bytes);
      if (length === 0) throw new Error("it is empty");
      return length;
    } catch (error) {
      this.#onProblem(`A damaged part of the stored outbox is discarded (${messageOf(error)}).`);
      void this.#track(this.#shelf.delete(key));
      return 0;
    }
  }

  *#messagesOf(newestFirst: { chunk: Chunk; bytes: Uint8Array }[]): Iterable<Outgoing> {
    let serial = -newestFirst.reduce((count, { chunk }) => count + chunk.unsent, 0);
    for (let next = newestFirst.pop(); next; next = newestFirst.pop()) {
      for (const message of fromChunk(next.bytes)) {
        message.serial = serial++;
        this.#chunks.set(message, next.chunk);
        yield message;
      }
    }
  }

  #track<T>(work: Promise<T>): Promise<T | undefined> {
    const tracked: Promise<T | undefined> = work
      .catch((error) => void this.#onProblem(`The outbox is kept in memory only (${messageOf(error)}).`))
      .finally(() => this.#writes.delete(tracked));
    this.#writes.add(tracked);
    return tracked;
  }
}
