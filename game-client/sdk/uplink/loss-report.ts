import type { LossCause, Losses } from "../twin.ts";

const PERIOD_MS = 1000;

/** Counts what is lost, and reports the totals at most once a second. */
export class LossReport {
  readonly #totals: Losses = {};
  readonly #tellGame: (totals: Losses) => void;
  readonly #tellConsole: (totals: Losses) => void;
  #online = false;
  #unsent = false;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(tellGame: (totals: Losses) => void, tellConsole: (totals: Losses) => void) {
    this.#tellGame = tellGame;
    this.#tellConsole = tellConsole;
  }

  count(cause: LossCause, count: number): void {
    this.#totals[cause] = (this.#totals[cause] ?? 0) + count;
    this.#unsent = true;
    this.#timer ??= setTimeout(() => this.report(this.#online), PERIOD_MS);
  }

  /** Nothing is reported to the console while offline, since each report would push more out of a full outbox. */
  setOnline(online: boolean): void {
    this.#online = online;
    if (online) this.report(true);
  }

  report(toConsole: boolean): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#unsent) return;
    this.#tellGame({ ...this.#totals });
    if (!toConsole) return;
    this.#unsent = false;
    this.#tellConsole(this.#totals);
  }
}
