import { decodeRecords, encodeRecords } from "../../../shared/protocol/records.ts";
import { isUpKind } from "../../../shared/protocol/registry.ts";
import { messageOf } from "../names.ts";
import { isDetail, type Outgoing } from "./outgoing.ts";
import type { Shelf } from "./storage.ts";

/** On a good link detail is acknowledged sooner than this, and never touches the disk. */
const LIVE_DETAIL_WAIT_MS = 250;
/** Backlog, and the rest of a burst, are saved in chunks this far apart. */
const CHUNK_WAIT_MS = 50;
/** So many events, boards and the like in one second are each saved at once. */
const PROMPT_PER_SECOND = 30;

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

  /** What earlier runs did not send, oldest first. */
  async restore(): Promise<Outgoing[]> {
    const entries = (await this.#track(this.#shelf.entries())) ?? [];
    const messages = entries
      .filter(([key]) => !key.startsWith(this.#session))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .flatMap(([key, bytes]) => this.#readChunk(key, bytes));
    for (const [i, message] of messages.entries()) message.serial = i - messages.length;
    return messages;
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
    // Apart, so that one event does not keep dropped detail on the disk.
    this.#writeChunk(messages.filter((message) => !isDetail(message)));
    this.#writeChunk(messages.filter(isDetail));
  }

  async close(): Promise<void> {
    this.save();
    await Promise.all(this.#writes);
  }

  #writeChunk(messages: Outgoing[]): void {
    if (messages.length === 0) return;
    const chunk = { key: `${this.#session}.${String(this.#written++).padStart(10, "0")}`, unsent: messages.length };
    for (const message of messages) this.#chunks.set(message, chunk);
    // A record's topic holds the kind, and its retain flag whether the message stands alone.
    const records = messages.map(({ kind, payload, standsAlone }) => {
      return { id: 0, time: 0, qos: 0 as const, topic: kind, retain: standsAlone, payload };
    });
    void this.#track(this.#shelf.put(chunk.key, encodeRecords(records)));
  }

  #readChunk(key: string, bytes: Uint8Array): Outgoing[] {
    try {
      const messages = decodeRecords(bytes).map(({ topic: kind, payload, retain: standsAlone }) => {
        if (!isUpKind(kind)) throw new Error("its kind is unknown");
        // A copy: MQTT.js clones the whole buffer behind each payload that it sends.
        return { kind, payload: new Uint8Array(payload), standsAlone, serial: 0, backlog: true, failures: 0 };
      });
      if (messages.length === 0) throw new Error("it is empty");
      const chunk = { key, unsent: messages.length };
      for (const message of messages) this.#chunks.set(message, chunk);
      return messages;
    } catch (error) {
      this.#onProblem(`A damaged part of the stored outbox is discarded (${messageOf(error)}).`);
      void this.#track(this.#shelf.delete(key));
      return [];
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
