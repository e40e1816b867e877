import { ApiError } from "../../shared/api/endpoint.ts";
import type { Answer, Functions, Question } from "./protocol.ts";

/** Gives the functions for one call or read. `signal` aborts when its caller leaves. */
export type FunctionsFor<F> = (caller: { readonly signal: AbortSignal }) => F | Promise<F>;

/** `cause` is what was thrown, if the answer is an error. */
type Reply = (answer: Answer, cause?: Error) => void;

interface Work {
  caller: AbortController;
  parts?: AsyncIterator<unknown>;
  lastAnswer?: Promise<void>;
}

const isRead = (result: unknown): result is AsyncIterable<unknown> => Symbol.asyncIterator in Object(result);

/** The answering end of a channel. Its owner passes each question to `answer`. */
export class Callee<F extends Functions<F>> {
  readonly #functionsFor: FunctionsFor<F>;
  readonly #notOpenMessage: string;
  readonly #open = new Map<number, Work>();

  /** `notOpenMessage` is the error for the next part of a read that this end does not have. */
  constructor(functionsFor: FunctionsFor<F>, notOpenMessage = "The read has ended.") {
    this.#functionsFor = functionsFor;
    this.#notOpenMessage = notOpenMessage;
  }

  /** A read goes on only after its last part was given to `reply`, so it may reuse that part's memory. */
  answer(question: Question, reply: Reply): void {
    const { id } = question;
    const work = this.#open.get(id) ?? { caller: new AbortController() };
    if (question.type === "call") this.#open.set(id, work);
    if (question.type === "stop") work.caller.abort();
    const inTurn = async (): Promise<void> => {
      try {
        const { value, done } = await this.#step(question, work);
        if (done) this.#open.delete(id);
        reply({ type: "answer", id, value, done });
      } catch (error) {
        const cause = error as Error;
        const status = cause instanceof ApiError ? cause.status : undefined;
        // A read that has failed stays open until its caller stops it.
        if (question.type === "stop" || !work.parts) this.#open.delete(id);
        reply({ type: "answer", id, error: { message: cause.message, status } }, cause);
      }
    };
    work.lastAnswer = work.lastAnswer?.then(inTurn) ?? inTurn();
  }

  /** Stops all work, for a caller that has gone. */
  close(): void {
    for (const id of this.#open.keys()) this.answer({ type: "stop", id }, () => {});
  }

  async #step(question: Question, work: Work): Promise<IteratorResult<unknown>> {
    if (question.type === "stop") {
      await work.parts?.return?.();
      return { done: true, value: undefined };
    }
    if (question.type === "call") {
      const functions = await this.#functionsFor(work.caller);
      const result = functions[question.name as keyof F](...(question.args as never[]));
      if (!isRead(result)) return { done: true, value: await result };
      work.parts = result[Symbol.asyncIterator]();
    }
    if (!work.parts) throw new Error(this.#notOpenMessage);
    return work.parts.next();
  }
}
