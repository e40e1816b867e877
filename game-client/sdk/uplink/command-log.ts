import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { z } from "zod";
import type { Command } from "../../../shared/kinds/command.ts";
import { messageOf } from "../names.ts";
import type { Shelf } from "./storage.ts";

const MAX_REMEMBERED = 1000;
/** Some browsers never answer when they cannot open a database. */
const PROBE_MS = 5000;
const PROBE_KEY = "probe";
const INTERRUPTED = "It began in an earlier run of the game, which ended without a result. It is not run again.";

/** `at` decides which entries are forgotten first. `result` is the JSON that was sent. */
const entrySchema = z.object({ at: z.number(), result: z.string().optional() });
type Entry = z.output<typeof entrySchema>;

/** An id comes from the network and may hold any character, so its hash names the file. */
const keyOf = (id: string): string => bytesToHex(sha256(new TextEncoder().encode(id)));
const toBytes = (entry: Entry): Uint8Array => new TextEncoder().encode(JSON.stringify(entry));
const failure = ({ id, name }: Command, error: string): string => JSON.stringify({ id, name, ok: false, error });

/** A damaged entry still proves that its command began. */
function fromBytes(bytes: Uint8Array | undefined): Entry {
  try {
    return entrySchema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    return { at: 0 };
  }
}

/** Lets each command id run once, across connections, runs and tabs. */
export class CommandLog {
  #shelf?: Shelf;
  /** The commands that this run has admitted. */
  readonly #entries = new Map<string, Entry>();
  /** The stored keys of all runs, oldest first. */
  #keys?: string[];
  #turn: Promise<unknown> = Promise.resolve();

  constructor(shelf?: Shelf) {
    this.#shelf = shelf;
  }

  /**
   * Tests the storage, and rejects if it does not work. Ids are then kept for this run alone, and the console must be
   * told.
   */
  async probe(): Promise<void> {
    const shelf = this.#shelf;
    if (!shelf) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    try {
      await new Promise((resolve, reject) => {
        timer = setTimeout(reject, PROBE_MS, new Error("it does not answer"));
        shelf
          .put(PROBE_KEY, toBytes({ at: 0 }))
          .then(() => shelf.delete(PROBE_KEY))
          .then(resolve, reject);
      });
    } catch (error) {
      this.#shelf = undefined;
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  /**
   * Resolves to `run` once a new id is stored, to `wait` while that command runs, or else to the result to send. Calls
   * resolve in the order in which they were made.
   */
  admit(command: Command): Promise<"run" | "wait" | { result: string }> {
    return this.#inTurn(async () => {
      const key = keyOf(command.id);
      const known = this.#entries.get(key);
      if (known) return known.result ? { result: known.result } : "wait";
      const entry = { at: Date.now() };
      try {
        await this.#forgetOldest();
        if (this.#shelf && !(await this.#shelf.add(key, toBytes(entry)))) {
          return { result: fromBytes(await this.#shelf.get(key)).result ?? failure(command, INTERRUPTED) };
        }
      } catch (error) {
        return { result: failure(command, `It was not run, because its id cannot be stored (${messageOf(error)}).`) };
      }
      this.#keys?.push(key);
      this.#entries.set(key, entry);
      return "run";
    });
  }

  /** Rejects if the result cannot be stored. */
  async finish(id: string, result: string): Promise<void> {
    const entry = this.#entries.get(keyOf(id));
    if (!entry) return;
    entry.result = result;
    await this.#shelf?.put(keyOf(id), toBytes(entry));
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result;
    return result;
  }

  async #forgetOldest(): Promise<void> {
    this.#keys ??= ((await this.#shelf?.entries()) ?? [])
      .map(([key, bytes]) => ({ key, at: fromBytes(bytes).at }))
      .sort((a, b) => a.at - b.at)
      .map(({ key }) => key);
    for (const key of this.#keys.splice(0, this.#keys.length - MAX_REMEMBERED)) {
      this.#entries.delete(key);
      await this.#shelf?.delete(key);
    }
  }
}
