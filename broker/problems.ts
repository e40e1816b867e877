import { LRUCache } from "lru-cache";
import type { Problem } from "../shared/api/problems.ts";

const MAX_PROBLEMS = 1000;
const MAX_TEXT_CHARS = 600;

/** What went wrong for clients and in the console, counted by source and message. The oldest make room. */
export class Problems {
  /** Every report since the console started. */
  total = 0;
  readonly #byCause = new LRUCache<string, Problem>({ max: MAX_PROBLEMS });
  readonly #onReport: (problem: Problem) => void;

  constructor(onReport: (problem: Problem) => void = () => {}) {
    this.#onReport = onReport;
  }

  /** `source` is the client, topic or part at fault; `message` gives the cause and the remedy. */
  report(source: string, message: string, times = 1): void {
    this.total += times;
    const fault = { source: source.slice(0, MAX_TEXT_CHARS), message: message.slice(0, MAX_TEXT_CHARS) };
    const cause = JSON.stringify(fault);
    const problem = { ...fault, count: (this.#byCause.get(cause)?.count ?? 0) + times, lastSeen: Date.now() };
    this.#byCause.set(cause, problem);
    this.#onReport(problem);
  }

  /** Newest first. */
  list(): Problem[] {
    return [...this.#byCause.values()];
  }

  clear(): void {
    this.#byCause.clear();
  }
}
