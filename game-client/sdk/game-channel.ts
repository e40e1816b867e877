import type { UpKind } from "../../shared/protocol/registry.ts";
import { unheard } from "./console-watch.ts";
import { messageOf } from "./names.ts";
import type { Channel, Loss, UplinkOrder } from "./orders.ts";
import type { LossCause } from "./twin.ts";

const MAX_REMEMBERED_PROBLEMS = 100;

const KIND_OF_BATCH: Partial<Record<UplinkOrder["type"], UpKind>> = {
  steps: "physics",
  frames: "profile",
  watch: "watch",
  drawing: "draw",
};

const kindOf = (order: UplinkOrder): UpKind | undefined =>
  order.type === "json" ? order.kind : KIND_OF_BATCH[order.type];

/** Gives the game's thread its session clock, its way to the uplink, and its way to warn the developer. */
export class GameChannel implements Channel {
  /** Absent while there is no uplink. Throws if the order is not taken, with a `RangeError` if there is no room. */
  post?: (order: UplinkOrder) => void;
  /** False once the twin is closing. Only the results of running commands pass after that. */
  recording = true;
  /** Session time, unrounded and unchecked. */
  readonly clock: () => number;
  readonly #onProblem: (message: string) => void;
  readonly #told = new Set<string>();
  readonly #lost = new Map<string, Loss>();
  #lastT = 0;

  constructor(now?: () => number, onProblem = (message: string) => console.warn(`Playtwin: ${message}`)) {
    this.#onProblem = onProblem;
    // `performance` is kept in a variable, because looking it up in a page costs twice as much as reading its clock.
    const source = now ? { now: () => this.#readGameClock(now) } : performance;
    let origin = source.now();
    this.clock = () => {
      const ms = source.now();
      // A game's own clock may begin to run only after `connect`.
      if (!Number.isFinite(origin)) origin = ms;
      return ms - origin;
    };
  }

  now(): number {
    const t = Math.round(this.clock() * 1000) / 1000;
    if (t > this.#lastT && t < Infinity) this.#lastT = t;
    return this.#lastT;
  }

  send(order: UplinkOrder): boolean {
    if (!this.recording && order.type !== "result") return false;
    try {
      this.post?.(this.#lost.size > 0 ? { ...order, losses: [...this.#lost.values()] } : order);
      this.#lost.clear();
      return true;
    } catch (error) {
      const kind = kindOf(order);
      const why = `A message of kind ${kind} is left out (${messageOf(error)}).`;
      this.lose(error instanceof RangeError ? "overLimit" : "unreadable", why, kind);
      return false;
    }
  }

  problem(message: string): void {
    if (this.#told.has(message) || this.#told.size === MAX_REMEMBERED_PROBLEMS) return;
    this.#told.add(message);
    // In a microtask, so that a handler which throws cannot break the game's loop or the SDK's state.
    queueMicrotask(() => unheard(() => this.#onProblem(message)));
  }

  lose(cause: LossCause, why: string, kind?: UpKind): void {
    const key = `${cause} ${kind}`;
    this.#lost.set(key, { cause, kind, count: (this.#lost.get(key)?.count ?? 0) + 1 });
    this.problem(why);
  }

  guard<Args extends unknown[]>(name: string, action: (...args: Args) => void): (...args: Args) => void {
    return (...args) => {
      try {
        if (this.recording) action(...args);
      } catch (error) {
        this.lose("unreadable", `${name} could not read what it was given (${messageOf(error)}).`);
      }
    };
  }

  #readGameClock(now: () => number): number {
    try {
      return now();
    } catch (error) {
      this.problem(`The clock given as "now" failed (${messageOf(error)}).`);
      return Number.NaN;
    }
  }
}
