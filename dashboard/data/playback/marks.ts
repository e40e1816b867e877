import type { UpKind } from "../../../shared/protocol/registry.ts";
import { reportNote } from "../../../shared/protocol/report.ts";
import type { Entry } from "../../../shared/timeline/entry.ts";

const MAX_MARKS = 50_000;
const MAX_DETAIL_CHARS = 160;
const MAX_WHOLE_CHARS = 32_000_000;

export const markKinds: UpKind[] = ["event", "reported", "result"];

export const levels = ["debug", "info", "warn", "error"] as const;

/** An event, a config change or a command's outcome, cut down to what a marker and a row of a list need. */
export interface Mark {
  key: string;
  /** The id of its message. */
  id: number;
  t: number;
  type: "event" | "config" | "command";
  level: (typeof levels)[number];
  name: string;
  detail: string;
  /** The mark's full data, for searching. Set only if `detail` has just its start. */
  whole?: string;
  rev?: string;
  /** True for a bug report. `detail` is then its note. */
  isReport?: true;
}

function describe(
  entry: Entry,
): (Pick<Mark, "type" | "level" | "name" | "rev" | "isReport"> & { data: unknown }) | undefined {
  if (entry.kind === "event") {
    const note = reportNote(entry.value);
    if (note !== undefined) return { type: "event", level: "warn", name: "Bug report", data: note, isReport: true };
    const { name, level = "info", data } = entry.value;
    return { type: "event", level, name, data };
  }
  if (entry.kind === "reported") {
    const { status = "applied", rev, values, error } = entry.value;
    const level = status === "rejected" ? "error" : "info";
    return { type: "config", level, rev, name: `Config ${status}`, data: error ?? values };
  }
  if (entry.kind !== "result") return undefined;
  const { ok, name = "Command", value, error } = entry.value;
  return {
    type: "command",
    level: ok ? "info" : "error",
    name: `${name} ${ok ? "done" : "failed"}`,
    data: error ?? value,
  };
}

const textOf = (data: unknown): string =>
  typeof data === "string" ? data : data === undefined || data === null ? "" : JSON.stringify(data);

// The characters are copied, because V8 keeps the whole text in memory for as long as a slice of it lives.
const preview = (text: string): string =>
  text.length > MAX_DETAIL_CHARS ? `${[...text.slice(0, MAX_DETAIL_CHARS)].join("")}…` : text;

/** A mark's importance, for choosing between marks where there is room for only one. */
export const weightOf = (mark: Mark): number =>
  levels.indexOf(mark.level) + (mark.type === "event" && !mark.isReport ? 0 : levels.length);

/** Drops config marks that change nothing. A device reports its config again on each connection. */
function withoutRestatements(marks: Mark[]): Mark[] {
  let last: Mark | undefined;
  return marks.filter((mark) => {
    if (mark.type !== "config") return true;
    const restates =
      last &&
      last.rev === mark.rev &&
      last.name === mark.name &&
      (last.whole ?? last.detail) === (mark.whole ?? mark.detail);
    last = mark;
    return !restates;
  });
}

/** A whole session's marks. When there are too many, only the most important are kept where they are crowded. */
export class Marks {
  /** Whether any were left out. Those near the cursor come back with each window that is loaded. */
  isSample = false;
  /** Whether some marks keep only the start of their data, to save memory. */
  isCut = false;
  #wholeChars = 0;
  #byKey = new Map<string, Mark>();
  readonly #maxMarks: number;
  #sorted?: Mark[];

  constructor(maxMarks = MAX_MARKS) {
    this.#maxMarks = maxMarks;
  }

  /** The marks in order of time. This is a new array after each change. */
  get all(): readonly Mark[] {
    this.#sorted ??= withoutRestatements([...this.#byKey.values()].sort((a, b) => a.t - b.t || a.id - b.id));
    return this.#sorted;
  }

  /** Adds an entry's mark, unless it has none or is a repeat. If room is short, marks near the cursor go last. */
  add(entry: Entry, isNear: (t: number) => boolean): void {
    const described = describe(entry);
    if (!described) return;
    const key = `${entry.kind}/${entry.seq ?? `id${entry.id}`}`;
    const known = this.#byKey.get(key);
    if (known && (known.id - entry.id || known.t - entry.t) <= 0) return;
    const { data, ...mark } = described;
    const text = textOf(data);
    this.#byKey.set(key, { ...mark, key, id: entry.id, t: entry.t, detail: preview(text), whole: this.#keep(text) });
    this.#sorted = undefined;
    if (this.#byKey.size > this.#maxMarks) this.#thin(isNear);
  }

  #keep(text: string): string | undefined {
    if (text.length <= MAX_DETAIL_CHARS) return undefined;
    const fits = this.#wholeChars + text.length <= MAX_WHOLE_CHARS;
    if (fits) this.#wholeChars += text.length;
    this.isCut ||= !fits;
    return fits ? text : undefined;
  }

  /** Drops a quarter of the marks: first those far from the cursor, then the least important, then the most crowded. */
  #thin(isNear: (t: number) => boolean): void {
    const ranked = this.all.map((mark, i, all) => ({
      mark,
      near: Number(isNear(mark.t)),
      // Every second mark is treated as uncrowded, so that a busy stretch is thinned and not emptied.
      roomMs: i % 2 === 0 ? Number.MAX_VALUE : mark.t - (all[i - 1]?.t ?? 0),
    }));
    ranked.sort((a, b) => a.near - b.near || weightOf(a.mark) - weightOf(b.mark) || a.roomMs - b.roomMs);
    const kept = ranked.slice(-this.#maxMarks * 0.75);
    this.#byKey = new Map(kept.map(({ mark }) => [mark.key, mark]));
    this.#sorted = undefined;
    this.#wholeChars = kept.reduce((chars, { mark }) => chars + (mark.whole?.length ?? 0), 0);
    this.isSample ||= kept.length < ranked.length;
  }
}
