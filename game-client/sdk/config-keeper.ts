import type { Config as ConfigDocument } from "../../shared/kinds/config.ts";
import type { Reported } from "../../shared/kinds/reported.ts";
import { messageOf, toName } from "./names.ts";
import type { Schema } from "./options.ts";
import type { Channel } from "./orders.ts";
import type { Memory } from "./runtime.ts";
import { isPlainlyFilled, validate } from "./schemas/validate.ts";
import { toJson } from "./to-json.ts";

interface Options<Config> {
  config?: Schema<Config>;
  onConfig?: (config: Config) => unknown;
}

const isPromise = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | undefined)?.then === "function";

/** Applies each config document whole or not at all, reports the outcome, and remembers the last good one. */
export class ConfigKeeper<Config> {
  /** The config in force. */
  values = {} as Config;
  readonly #options: Options<Config>;
  readonly #channel: Channel;
  readonly #memory?: Memory;
  /** The `rev` of the last document received, and whether it was applied, rejected or is still pending. */
  #fate: Omit<Reported, "values"> = { status: "applied" };
  /** The values that the document in force set, before defaults were filled in. */
  #set: ConfigDocument["values"] = {};
  #received = 0;
  #inForce = 0;

  constructor(options: Options<Config>, channel: Channel, memory?: Memory) {
    this.#options = options;
    this.#channel = channel;
    this.#memory = memory;
  }

  /** Starts with the last good config, or else with the defaults. */
  start(): void {
    if (!this.#restore()) {
      try {
        this.values = validate(this.#options.config, {});
      } catch (error) {
        this.#channel.problem(`Give every config field a default, to start without a network (${messageOf(error)}).`);
        this.#report(this.#fate);
        return;
      }
    }
    this.#report(this.#fate);
    // Deferred, because the handler may use `twin` and whatever else the game declares after `connect`.
    queueMicrotask(() => void this.#reapply());
  }

  receive(document: ConfigDocument, retained = true): void {
    const { rev } = document;
    if (rev !== undefined && rev === this.#fate.rev) {
      // A broker repeats the retained document on every connection. Only a repeat from the console asks for an answer.
      if (!retained) this.#report(this.#fate);
      return;
    }
    const turn = ++this.#received;
    let values: Config;
    try {
      values = validate(this.#options.config, document.values);
    } catch (error) {
      this.#report({ rev, status: "rejected", error: messageOf(error) });
      return;
    }

    const applied = (): void => {
      if (turn < this.#inForce) return;
      this.#inForce = turn;
      this.values = values;
      this.#set = document.values;
      this.#remember(document);
      this.#report(turn === this.#received ? { rev, status: "applied" } : this.#fate);
    };
    const rejected = (error: unknown): void => {
      if (turn !== this.#received) return;
      this.#report({ rev, status: "rejected", error: messageOf(error) });
      void this.#reapply();
    };
    try {
      const outcome = this.#options.onConfig?.(values);
      if (isPromise(outcome)) {
        this.#report({ rev, status: "pending" });
        outcome.then(applied, rejected);
      } else applied();
    } catch (error) {
      rejected(error);
    }
  }

  refuse(error: string): void {
    this.#received++;
    this.#report({ status: "rejected", error });
  }

  #restore(): boolean {
    try {
      const text = this.#memory?.read();
      if (!text) return false;
      const { rev, values }: ConfigDocument = JSON.parse(text);
      this.values = validate(this.#options.config, values);
      this.#set = values;
      this.#fate = { rev: rev ? toName(rev) : undefined, status: "applied" };
      return true;
    } catch (error) {
      this.#channel.problem(`The last good config cannot be used, so the defaults apply (${messageOf(error)}).`);
      return false;
    }
  }

  #remember(document: ConfigDocument): void {
    try {
      this.#memory?.write(JSON.stringify(document));
    } catch (error) {
      this.#channel.problem(`The config cannot be stored for the next start (${messageOf(error)}).`);
    }
  }

  /** Calls `onConfig` with the config in force. An older document that is still pending can no longer replace it. */
  async #reapply(): Promise<void> {
    this.#inForce = this.#received;
    try {
      await this.#options.onConfig?.(this.values);
    } catch (error) {
      this.#channel.problem(`onConfig failed on the config in force (${messageOf(error)}).`);
    }
  }

  #report(fate: Omit<Reported, "values">): void {
    this.#fate = fate;
    let json = JSON.stringify(fate);
    try {
      json = toJson({ ...fate, values: this.values }, this.#channel);
      // A console that takes over this device sends its reported values back as config. If the schema transforms them,
      // they are no valid input, so the values as they were set are reported too.
      const report = JSON.parse(json);
      if (!isPlainlyFilled(this.#options.config, this.#set, report.values))
        json = JSON.stringify({ ...report, set: this.#set });
    } catch (error) {
      this.#channel.lose("unreadable", `The config in force cannot be reported (${messageOf(error)}).`);
    }
    this.#channel.send({ type: "json", kind: "reported", t: this.#channel.now(), json });
  }
}
