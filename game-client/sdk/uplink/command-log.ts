import type { Command } from "../../../shared/protocol/kinds/command.ts";
import { messageOf } from "../names.ts";
import type { Shelf } from "./storage.ts";

const MAX_REMEMBERED = 1000;
const INTERRUPTED = "It began in an earlier run of the game, which ended without a result. It is not run again.";

/** `at` orders the entries for forgetting; `result` is the JSON that was sent. */
interface Entry {
  at: number;
  result?: string;
}

const toBytes = (entry: Entry): Uint8Array => new TextEncoder().encode(JSON.stringify(entry));
const failure = ({ id, name }: Command, error: string): string => JSON.stringify({ id, name, ok: false, error });

/** A damaged entry still proves that its command began. */
function fromBytes(bytes: Uint8Array | undefined): Entry {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return { at: 0 };
  }
}

/** Lets each command id run once, across connections, runs and tabs. */
export class CommandLog {
  readonly #shelf?: Shelf;
  /** This run's, oldest first. */
  readonly #entries = new Map<string, Entry>();
  #storedIds?: string[];
  #turn: Promise<unknown> = Promise.resolve();

  constructor(shelf?: Shelf) {
    this.#shelf = shelf;
  }

  /** `run` once the id is stored, `wait` while it runs, or else the result to send. Answers keep their order. */
  admit(command: Command): Promise<"run" | "wait" | { result: string }> {
    return this.#inTurn(async () => {
      const known = this.#entries.get(command.id);
      if (known) return known.result ? { result: known.result } : "wait";
      const entry = { at: Date.now() };
      try {
        await this.#forgetOldest();
        if (this.#shelf && !(await this.#shelf.add(command.id, toBytes(entry)))) {
          return { result: fromBytes(await this.#shelf.get(command.id)).result ?? failure(command, INTERRUPTED) };
        }
      } catch (error) {
        return { result: failure(command, `It was not run, because its id cannot be stored (${messageOf(error)}).`) };
      }
      this.#storedIds?.push(command.id);
      this.#entries.set(command.id, entry);
      return "run";
    });
  }

  /** Rejects if the result cannot be stored. */
  async finish(id: string, result: string): Promise<void> {
    const entry = this.#entries.get(id);
    if (!entry) return;
    entry.result = result;
    await this.#shelf?.put(id, toBytes(entry));
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result;
    return result;
  }

  async #forgetOldest(): Promise<void> {
    this.#storedIds ??= ((await this.#shelf?.entries()) ?? [])
      .map(([id, bytes]) => ({ id, at: fromBytes(bytes).at }))
      .sort((a, b) => a.at - b.at)
      .map(({ id }) => id);
    for (const id of this.#storedIds.splice(0, this.#storedIds.length - MAX_REMEMBERED)) {
      this.#entries.delete(id);
      await this.#shelf?.delete(id);
    }
  }
}
