import { protocolLimits } from "../../shared/protocol/limits.ts";
import type { LogLevel, LogListener } from "./console-watch.ts";
import type { GameChannel } from "./game-channel.ts";
import { loggedText } from "./logged-text.ts";
import { messageOf } from "./names.ts";
import type { Faults } from "./runtime.ts";
import { isError } from "./to-json.ts";
import { withoutQueries } from "./without-queries.ts";

const LIMITS = { uncaught: { atOnce: 10, perSecond: 10 }, others: { atOnce: 20, perSecond: 1 } };
/** An error that is both logged and thrown within this time becomes one event. */
const SAME_ERROR_MS = 1000;
const MAX_FAILED_ADDRESSES = 1000;
const MAX_MESSAGE_CHARS = 200;

const isPrimitive = (value: unknown): boolean => ["string", "number", "boolean"].includes(typeof value);

/** Anything can be thrown, or be a promise's reason. An object keeps its fields, and gains a `message` if it has none. */
function describeThrown(thrown: unknown): object {
  if (typeof thrown !== "object" || thrown === null) return { message: messageOf(thrown) };
  try {
    if (Symbol.iterator in thrown) return { message: messageOf(thrown).slice(0, MAX_MESSAGE_CHARS), value: thrown };
    const fields: [string, unknown][] = [];
    // An Event or a Response has its fields on its prototype, beside methods and CONSTANTS.
    for (const key in thrown) {
      const value: unknown = Reflect.get(thrown, key);
      if (Object.hasOwn(thrown, key) || (isPrimitive(value) && key !== key.toUpperCase())) fields.push([key, value]);
    }
    const told = fields.filter(([, value]) => isPrimitive(value)).map(([key, value]) => `${key}: ${value}`);
    return { message: told.join(", ").slice(0, MAX_MESSAGE_CHARS) || messageOf(thrown), ...Object.fromEntries(fields) };
  } catch {
    // One of its getters threw.
    return { message: messageOf(thrown) };
  }
}

/** Sends one event, after removing the query from every address in it. */
type Send = (name: string, data: object, level: LogLevel) => void;

/**
 * Turns errors into events, and has each stored with the steps and frames that led to it. A loop that fails on every
 * frame must not flood the network, so each source of errors has its own rate limit, and the excess is counted.
 */
export class ErrorEvents implements Faults {
  readonly #channel: Pick<GameChannel, "now" | "lose" | "guard">;
  readonly #send: Send;
  readonly #save: () => void;
  readonly #allowances = new Map<string, { t: number; left: number }>();
  readonly #failedAddresses = new Set<string>();
  /** The last error that was reported, so that it is not reported again when it arrives by another route. */
  #last?: { error: unknown; by: string; t: number };

  constructor(channel: Pick<GameChannel, "now" | "lose" | "guard">, send: Send, save: () => void) {
    this.#channel = channel;
    this.#send = send;
    this.#save = save;
  }

  /** Notes an error that the game sent with `twin.event`, so that it is not captured a second time. */
  told(error: unknown): void {
    if (isError(error)) this.#last = { error, by: "event", t: this.#channel.now() };
  }

  uncaught(error: unknown): void {
    if (this.#isRepeat("uncaught-error", error)) this.#save();
    else this.#report("uncaught-error", "error", () => (isError(error) ? error : describeThrown(error)));
  }

  readonly logged: LogListener = (given, args, stack) =>
    this.#channel.guard("The capture of the console", () => {
      // Node prints its own warnings through `console.error`.
      const level = typeof args[0] === "string" && /^\(node:\d+\) /.test(args[0]) ? "warn" : given;
      const [name, error] = [`console-${level}`, args.find(isError)];
      // Only an error can be a repeat. A warning must not suppress the error that follows it.
      if (level === "error" && (error ? this.#isRepeat(name, error) : this.#quotesUncaught(args))) return;
      this.#report(name, level, () => {
        if (!error) return { message: loggedText(args), stack: stack() };
        return args.length === 1 ? error : { logged: loggedText(args), error };
      });
    })();

  /** Each address is reported once, since the browser may announce a failure twice, and a loader may keep retrying. */
  resource(address: string, status?: number): void {
    const url = withoutQueries(address).slice(0, protocolLimits.maxFileChars);
    if (this.#failedAddresses.has(url)) return;
    if (this.#failedAddresses.size >= MAX_FAILED_ADDRESSES) this.#failedAddresses.clear();
    this.#failedAddresses.add(url);
    // The message leaves out the host, so that the error falls into one group wherever the game is served.
    const message = `Failed to load ${url.replace(/^https?:\/\/[^/]*/, "")}`;
    this.#report("resource-failed", "error", () => ({ message, url, status }));
  }

  contextLost(): void {
    this.#report("webgl-context-lost", "error", () => ({ message: "The WebGL context was lost" }));
  }

  #recent(): { error: unknown; by: string } | undefined {
    return this.#last && this.#channel.now() - this.#last.t < SAME_ERROR_MS ? this.#last : undefined;
  }

  #isRepeat(by: string, error: unknown): boolean {
    const last = this.#recent();
    if (last && last.error === error && last.by !== by) return true;
    this.#last = { error, by, t: this.#channel.now() };
    return false;
  }

  /** Whether a log call only repeats the last uncaught error, as when the game's handler logs its message or event. */
  #quotesUncaught(args: unknown[]): boolean {
    const last = this.#recent();
    if (last?.by !== "uncaught-error") return false;
    const message = messageOf(last.error);
    const quotes = (arg: unknown): boolean =>
      typeof arg === "string"
        ? message !== "" && arg.includes(message)
        : arg !== undefined && [arg, Object(arg).error, Object(arg).reason].includes(last.error);
    return args.some(quotes);
  }

  #report(name: string, level: LogLevel, data: () => object): void {
    const { atOnce, perSecond } = name === "uncaught-error" ? LIMITS.uncaught : LIMITS.others;
    const t = this.#channel.now();
    const before = this.#allowances.get(name);
    const left = before ? Math.min(atOnce, before.left + ((t - before.t) * perSecond) / 1000) : atOnce;
    this.#allowances.set(name, { t, left: left < 1 ? left : left - 1 });
    if (left >= 1) {
      this.#send(name, data(), level);
      if (level === "error") this.#save();
      return;
    }
    this.#channel.lose("overLimit", `The events "${name}" come too fast to send them all.`);
    // The rate limit dropped this logged error, so it must not count as a repeat if it is then thrown.
    if (name === "console-error" && this.#last?.by === name) this.#last = undefined;
  }
}
