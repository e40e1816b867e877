import { ApiError } from "../../shared/api/endpoint.ts";
import type { Answer, Functions, Question, Remote } from "./protocol.ts";

interface CallerOptions {
  send(question: Question): void | Promise<void>;
  /** How many parts of a read are asked for before its reader wants them. The default is 1. */
  partsAhead?: number;
  betweenParts?(): Promise<void>;
}

interface Waiter {
  resolve(answer: Answer): void;
  reject(error: Error): void;
}

const stopped = (): Error => new ApiError(503, "The work was stopped before it finished. Try again.");

/** The asking end of a channel. Its owner passes each answer to `take`. */
export class Caller<F extends Functions<F>> {
  readonly #options: CallerOptions;
  /** For each open call or read, who waits for its answers, in order. */
  readonly #open = new Map<number, Waiter[]>();
  #lastId = 0;
  #closedBy?: Error;

  constructor(options: CallerOptions) {
    this.#options = options;
  }

  get isClosed(): boolean {
    return this.#closedBy !== undefined;
  }

  /** The signal stops the work at the other end, and rejects with a 503 here. */
  remote(signal?: AbortSignal): Remote<F> {
    return {
      call: (name: string, ...args: unknown[]) => this.#call(name, args, signal),
      read: (name: string, ...args: unknown[]) => this.#read(name, args, signal),
    } as Remote<F>;
  }

  take(answer: Answer): void {
    const waiter = this.#open.get(answer.id)?.shift();
    const { error } = answer;
    if (!error) waiter?.resolve(answer);
    else waiter?.reject(error.status ? new ApiError(error.status, error.message) : new Error(error.message));
  }

  /** Rejects all that waits, and all that is asked later. */
  close(error: Error): void {
    this.#closedBy ??= error;
    for (const id of this.#open.keys()) this.#fail(id, error);
  }

  async #call(name: string, args: unknown[], signal?: AbortSignal): Promise<unknown> {
    const [id, end] = this.#begin(signal);
    try {
      return (await this.#ask({ type: "call", id, name, args })).value;
    } finally {
      end();
    }
  }

  async *#read(name: string, args: unknown[], signal?: AbortSignal): AsyncGenerator<unknown> {
    const { partsAhead = 1, betweenParts } = this.#options;
    const [id, end] = this.#begin(signal);
    const asked: Promise<Answer>[] = [];
    let answer: Answer | undefined;
    try {
      answer = await this.#ask({ type: "call", id, name, args });
      while (answer && !answer.done) {
        while (asked.length < partsAhead) asked.push(this.#ask({ type: "next", id }));
        yield answer.value;
        await betweenParts?.();
        answer = await asked.shift();
      }
    } finally {
      if (!answer?.done) this.#stop(id);
      end();
    }
    if (answer?.value !== undefined) yield answer.value;
  }

  #begin(signal?: AbortSignal): [id: number, end: () => void] {
    if (signal?.aborted) throw stopped();
    const id = ++this.#lastId;
    const stop = (): void => this.#stop(id);
    this.#open.set(id, []);
    signal?.addEventListener("abort", stop);
    const end = (): void => {
      signal?.removeEventListener("abort", stop);
      this.#open.delete(id);
    };
    return [id, end];
  }

  #ask(question: Question): Promise<Answer> {
    const answer = new Promise<Answer>((resolve, reject) => {
      const waiters = this.#open.get(question.id);
      if (this.#closedBy || !waiters) return reject(this.#closedBy ?? stopped());
      waiters.push({ resolve, reject });
      this.#options.send(question)?.catch(reject);
    });
    // If the reader leaves, nobody waits for the parts that were asked for ahead.
    answer.catch(() => {});
    return answer;
  }

  #stop(id: number): void {
    if (!this.#open.has(id)) return;
    void this.#ask({ type: "stop", id });
    this.#fail(id, stopped());
  }

  #fail(id: number, error: Error): void {
    for (const { reject } of this.#open.get(id) ?? []) reject(error);
    this.#open.delete(id);
  }
}
