import { SUMMARY_MS, secondOf } from "../../../../shared/analysis/summary.ts";
import { groupBy } from "../../../../shared/protocol/group-by.ts";
import type { UpKind } from "../../../../shared/protocol/registry.ts";
import type { BlockRecord } from "../../block.ts";
import type { Change, Checkpoint, FollowedKinds, IdRange, SessionChange, Span } from "../../changes.ts";
import { readSummaries } from "../catalogue/summaries.ts";
import { Pace } from "../pace.ts";
import type { Parts } from "../parts.ts";
import { inBlocks } from "../reads/in-blocks.ts";
import { windowRecords } from "../reads/read-window.ts";

/** Spans this close are read as one, since each read begins at a keyframe. */
const JOINED_GAP_MS = 5000;

/** Yields a read's parts, including the last, which a read gives as its return value. */
async function* everyPart<Part>(read: AsyncGenerator<Part, Part | undefined>): AsyncGenerator<Part> {
  const last = yield* read;
  if (last) yield last;
}

function joinSpans(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.sort((a, b) => a.kind.localeCompare(b.kind) || a.fromT - b.fromT)) {
    const last = joined.at(-1);
    if (last?.kind === span.kind && span.fromT <= last.toT + JOINED_GAP_MS) last.toT = Math.max(last.toT, span.toT);
    else joined.push(span);
  }
  return joined;
}

/** Gathers what has changed in some sessions, and yields it as one page. */
export class ChangePage {
  readonly #parts: Parts;
  readonly #kinds: FollowedKinds;
  readonly #sessions = new Map<string, SessionChange>();

  constructor(parts: Parts, kinds: FollowedKinds) {
    this.#parts = parts;
    this.#kinds = kinds;
  }

  touch(path: string): SessionChange {
    const change = this.#sessions.get(path) ?? { path, spans: [], removed: [] };
    this.#sessions.set(path, change);
    return change;
  }

  /** Marks the seconds from `fromT` to `toT` to be read again, if the kind is followed by spans. */
  touchSpan(path: string, kind: UpKind, fromT: number, toT: number): void {
    const { spans } = this.touch(path);
    if (kind !== "profile" && !this.#kinds.windows.includes(kind)) return;
    const span = { kind, fromT: secondOf(fromT), toT: secondOf(toT) + SUMMARY_MS };
    const last = spans.findLast((other) => other.kind === kind);
    if (last && span.fromT >= last.fromT && span.fromT <= last.toT) last.toT = Math.max(last.toT, span.toT);
    else spans.push(span);
  }

  /** `fresh` are the new messages of the sessions that were touched. */
  async *tell(checkpoint: Checkpoint, fresh?: AsyncIterable<BlockRecord[]>): AsyncGenerator<Change> {
    for (const change of this.#sessions.values()) {
      change.listing = this.#parts.catalogue.listingWithFate(change.path);
      if (change.isWhole)
        for (const kind of ["profile", ...this.#kinds.windows] as const)
          change.spans.push({ kind, fromT: -Number.MAX_VALUE, toT: Number.MAX_VALUE });
      change.spans = joinSpans(change.spans);
      change.removed = this.#joinRemoved(change);
      yield { type: "session", ...change };
    }
    if (fresh) for await (const block of everyPart(inBlocks(fresh))) yield { type: "messages", block };
    const pace = new Pace();
    for (const change of this.#sessions.values()) {
      yield* this.#readAgain(change, checkpoint.lastId);
      await pace.rest();
    }
    yield { type: "checkpoint", checkpoint };
  }

  /** Joins removed ranges where nothing is left between them, so that the follower need not search for each chunk. */
  #joinRemoved({ path, removed }: SessionChange): IdRange[] {
    return [...groupBy(removed, ({ kind }) => kind)].flatMap(([kind, ranges]) => {
      if (ranges.length === 1) return ranges;
      const firstId = Math.min(...ranges.map((range) => range.firstId));
      const lastId = Math.max(...ranges.map((range) => range.lastId));
      const sql = "SELECT 1 FROM chunks WHERE session = ? AND kind = ? AND lastId >= ? AND firstId <= ? LIMIT 1";
      return this.#parts.db.get(sql, path, kind, firstId, lastId) ? ranges : { kind, firstId, lastId };
    });
  }

  async *#readAgain({ path, listing, isWhole, spans }: SessionChange, lastId: number): AsyncGenerator<Change> {
    if (!listing) return;
    const parts = this.#parts;
    const { db, journal, catalogue } = parts;
    if (isWhole) {
      const all = windowRecords(parts, listing, { kinds: this.#kinds.messages });
      const known = async function* () {
        for await (const records of all) yield records.filter(({ id }) => id <= lastId);
      };
      for await (const block of everyPart(inBlocks(known()))) yield { type: "messages", block };
    }
    for (const span of spans) {
      const range = { from: span.fromT, to: span.toT };
      if (span.kind === "profile") {
        const read = readSummaries(db, journal.generations, () => catalogue.savedGeneration(path), path, range);
        for await (const page of everyPart(read)) yield { type: "summaries", path, page };
      } else {
        const read = inBlocks(windowRecords(parts, listing, { ...range, kinds: [span.kind] }));
        for await (const block of everyPart(read)) yield { type: "window", path, span, block };
      }
    }
  }
}
