import { messageOf, toName } from "../names.ts";
import type { Channel } from "../orders.ts";
import { toJson } from "../to-json.ts";

const BATCH_MS = 100;
const MAX_CHANGES_PER_BATCH = 256;
/** Every key is sent again this often, because a seek has to read back to the last message that has them all. */
const WHOLE_PERIOD_MS = 10_000;
const MAX_KEYS = 1024;
const MAX_VALUE_CHARS = 4096;

interface Known {
  given: unknown;
  /** The key and the value, as they stand in JSON. */
  field: string;
}

/** Notes which watch values have changed, and hands them over in batches. */
export class WatchRecorder {
  readonly #channel: Channel;
  readonly #known = new Map<string, Known>();
  #batch: { t: number; values: string }[] = [];
  #isWhole = false;
  #wholeT = -Infinity;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  record(given: object): void {
    if (typeof given !== "object") throw new TypeError("it takes an object, such as watch({ score })");
    const values: object = given instanceof Map ? Object.fromEntries(given) : given;
    const t = this.#channel.now();
    // End the batch here if its timer is late, or if the game's clock runs faster than real time.
    if (t - (this.#batch[0]?.t ?? t) >= BATCH_MS || this.#batch.length === MAX_CHANGES_PER_BATCH) this.flush();
    const changed: string[] = [];
    for (const key of Object.keys(values)) {
      try {
        const field = this.#change(key, values[key as keyof object]);
        if (field) changed.push(field);
      } catch (error) {
        this.#channel.lose("unreadable", `The watch value "${key}" cannot be read (${messageOf(error)}).`);
      }
    }
    this.#add(t, changed);
  }

  /** Sends every value again, for a console that may have missed some. */
  repeat(): void {
    this.flush();
    this.#wholeT = -Infinity;
    this.#add(this.#channel.now(), []);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const [first, ...rest] = this.#batch;
    if (!first) return;
    this.#batch = [];
    const later = rest.map(({ t, values }) => `{"ms":${Math.round((t - first.t) * 1000) / 1000},"values":${values}}`);
    const json = `{"values":${first.values}${this.#isWhole ? ',"whole":true' : ""}${later.length ? `,"later":[${later}]` : ""}}`;
    if (!this.#channel.send({ type: "watch", t: this.#channel.now(), firstT: first.t, json })) this.#wholeT = -Infinity;
  }

  /** Returns the key and value as JSON, or undefined if the value has not changed. */
  #change(key: string, given: unknown): string | undefined {
    const known = this.#known.get(key);
    if (Object.is(given, known?.given) && (typeof given !== "object" || given === null)) return undefined;
    if (!known && this.#known.size === MAX_KEYS) {
      this.#channel.lose("overLimit", `Watch values past ${MAX_KEYS} keys are left out. Give undefined to free a key.`);
      return undefined;
    }
    const field = `${JSON.stringify(toName(key))}:${this.#jsonOf(key, given)}`;
    this.#known.set(key, { given, field });
    return field === known?.field ? undefined : field;
  }

  #jsonOf(key: string, given: unknown): string {
    // NaN and Infinity are sent as text, since they are just what someone who watches a value wants to see.
    if (typeof given === "number") return Number.isFinite(given) ? String(given) : `"${given}"`;
    const json: string | undefined = toJson(given as object, this.#channel);
    if ((json?.length ?? 0) <= MAX_VALUE_CHARS) return json ?? "null";
    this.#channel.lose(
      "overLimit",
      `The watch value "${key}" is longer than ${MAX_VALUE_CHARS} characters, and is cut.`,
    );
    return JSON.stringify(`${(typeof given === "string" ? given : json).slice(0, MAX_VALUE_CHARS)}…`);
  }

  #add(t: number, changed: string[]): void {
    const opens = this.#batch.length === 0;
    const isWhole = opens && this.#known.size > 0 && t - this.#wholeT >= WHOLE_PERIOD_MS;
    if (!isWhole && changed.length === 0) return;
    if (opens) this.#isWhole = isWhole;
    if (isWhole) {
      this.#wholeT = t;
      for (const [key, { given }] of this.#known) if (given === undefined) this.#known.delete(key);
    }
    const fields = isWhole ? Array.from(this.#known.values(), ({ field }) => field) : changed;
    this.#batch.push({ t, values: `{${fields}}` });
    this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }
}
