import { joinBytes } from "../../shared/protocol/join-bytes.ts";
import type { UpKind } from "../../shared/protocol/registry.ts";
import { OnDemand, type Started } from "../rpc/on-demand.ts";
import type { ReaderFunctions } from "./reader.worker.ts";

const IDLE_MS = 60_000;
/** Several times what the largest run takes. A thread that has work and gives no answer for so long is ended. */
export const MOST_SILENT_MS = 15_000;
/** After a failure, so that a thread that cannot work is not started again and again. */
export const REST_MS = 60_000;

/** A payload for a reader. */
export interface Unread {
  topic: string;
  kind: UpKind;
  payload: Uint8Array;
  /** About how long it takes to read, as the bytes of JSON that take as long. */
  cost: number;
}

export const costOfAll = (payloads: Unread[]): number => payloads.reduce((sum, { cost }) => sum + cost, 0);

/** One thread that reads payloads. It runs only while it has had work lately. */
export class Reader {
  /** The cost of what it has yet to answer. */
  load = 0;
  readonly #thread: OnDemand<ReaderFunctions>;
  readonly #onFailure: (error: Error) => void;
  #started?: Started<ReaderFunctions>;
  #hasAnswered = false;
  #calls = 0;
  #silence?: NodeJS.Timeout;
  #rest?: NodeJS.Timeout;
  #isClosed = false;

  constructor(start: () => Started<ReaderFunctions>, onFailure: (error: Error) => void) {
    this.#onFailure = onFailure;
    this.#thread = new OnDemand(() => {
      this.#hasAnswered = false;
      this.#started = start();
      return { caller: this.#started.caller, end: async () => this.#end(new Error("it is no longer needed")) };
    }, IDLE_MS);
  }

  get isUsable(): boolean {
    return !this.#isClosed && !this.#rest;
  }

  /** It has finished starting, so a call waits only for its `load`. */
  get isWarm(): boolean {
    return this.#hasAnswered && this.#started?.caller.isClosed === false;
  }

  get isIdle(): boolean {
    return this.#calls === 0;
  }

  /** Has one answer for each payload, or nothing if the thread failed. It never rejects. */
  async ask<Name extends keyof ReaderFunctions>(
    name: Name,
    payloads: Unread[],
  ): Promise<ReturnType<ReaderFunctions[Name]> | undefined> {
    const cost = costOfAll(payloads);
    this.load += cost;
    if (this.#calls++ === 0) this.#silence = setTimeout(() => this.#fail(new Error("it hangs")), MOST_SILENT_MS);
    try {
      const bytes = joinBytes(payloads.map(({ payload }) => payload));
      const [lengths, kinds] = [payloads.map(({ payload }) => payload.length), payloads.map(({ kind }) => kind)];
      const answer = await this.#thread.remote().call<keyof ReaderFunctions>(name, bytes, lengths, kinds);
      this.#hasAnswered = true;
      return answer as ReturnType<ReaderFunctions[Name]>;
    } catch (error) {
      return void this.#fail(error as Error);
    } finally {
      this.load -= cost;
      if (--this.#calls === 0) clearTimeout(this.#silence);
      else this.#silence?.refresh();
    }
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#rest);
    this.#thread.close();
  }

  #fail(error: Error): void {
    if (!this.isUsable) return;
    this.#rest = setTimeout(() => {
      this.#rest = undefined;
    }, REST_MS).unref();
    this.#end(error);
    this.#onFailure(error);
  }

  /** Its calls fail at once, without waiting for the thread to end. */
  #end(error: Error): void {
    this.#started?.caller.close(error);
    void this.#started?.end();
  }
}
