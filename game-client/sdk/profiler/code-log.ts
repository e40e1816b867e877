import type { Callback, CodeFunction, CodeRun, Stack } from "../../../shared/kinds/profile/code-run.ts";
import { protocolLimits } from "../../../shared/protocol/limits.ts";
import { toName } from "../names.ts";

const toTime = (ms: number): number => Math.max(0, Math.round(ms * 10) / 10);

/** A script's address may hold a password or, in its query, a token. A `data:` address is the whole script. */
export const withoutSecrets = (address: string): string =>
  address.replace(/^data:.*|[?#].*|(?<=^[\w+.-]+:\/\/)[^/]*@/gs, "").slice(0, protocolLimits.maxFileChars);

const tidy = <T extends CodeFunction>(one: T): T => ({
  ...one,
  name: toName(one.name || "(anonymous)"),
  file: withoutSecrets(one.file ?? "") || undefined,
});

/** The samples and callbacks that go with the next batch of frames. */
export class CodeLog {
  sampling: CodeRun["sampling"];
  #stacks: Stack[] = [];
  #depths: number[] = [];
  readonly #indexes = new Map<string, number>();
  #samples: NonNullable<CodeRun["samples"]> = [];
  #callbacks: Callback[] = [];

  get size(): number {
    return this.#samples.length + this.#callbacks.length;
  }

  /** Returns the index of the stack in which `parent` calls the function, or `parent` itself at the depth limit. */
  stack(called: CodeFunction, parent: number | undefined): number | undefined {
    const depth = parent === undefined ? 0 : (this.#depths[parent] ?? 0) + 1;
    if (depth > protocolLimits.maxZoneDepth) return parent;
    const key = `${parent} ${called.line} ${called.column} ${called.name} ${called.file}`;
    if (!this.#indexes.has(key)) {
      this.#indexes.set(key, this.#stacks.push({ ...tidy(called), parent }) - 1);
      this.#depths.push(depth);
    }
    return this.#indexes.get(key);
  }

  sample(t: number, ms: number, stack: number | undefined): void {
    this.#samples.push({ t: toTime(t), ms: toTime(ms), stack });
  }

  callback({ t, ms, by, ...called }: Callback): void {
    const caller = by ? toName(by.replace(/\w+:\/\/[^\s\]]+/g, withoutSecrets).replace(/\?.*/s, "")) : undefined;
    this.#callbacks.push({ ...tidy(called), t: toTime(t), ms: toTime(ms), by: caller });
  }

  /** Returns what has been logged, and empties the log. */
  take(): CodeRun | undefined {
    const some = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);
    const { sampling } = this;
    const run = {
      sampling,
      stacks: some(this.#stacks),
      samples: some(this.#samples),
      callbacks: some(this.#callbacks),
    };
    [this.#stacks, this.#depths, this.#samples, this.#callbacks] = [[], [], [], []];
    this.#indexes.clear();
    return sampling && run;
  }
}
