import type { Timeline } from "../../../../shared/timeline/timeline.ts";
import { watchedAt } from "../../../../shared/timeline/watched.ts";
import { toReading } from "../../../../shared/values/reading.ts";
import type { ValueRow } from "./value-rows.tsx";

/** The fields that the board view draws, which are not listed as values. */
const DRAWN_FIELDS = ["cols", "cells", "slides", "spawn"];
const byName = new Intl.Collator("en", { numeric: true });

/** Sorted by name, since the order in which keys arrived depends on where loading began. */
function rowsOf(values: Iterable<[string, unknown]>, charted: string[]): ValueRow[] {
  const all = new Map([...charted.map((name) => [name, null] as const), ...values]);
  return Array.from(all, ([name, value]) => ({ name, label: name, reading: toReading(value) })).sort((a, b) =>
    byName.compare(a.name, b.name),
  );
}

/** A value that is `charted` keeps its row while it is absent. */
export const watchRows = (timeline: Timeline, t: number, charted: string[]): ValueRow[] =>
  rowsOf(watchedAt(timeline, t) ?? [], charted);

export function boardRows(timeline: Timeline, t: number, charted: string[]): ValueRow[] {
  const fields = Object.entries(timeline.latestAt("board", t)?.value ?? {});
  return rowsOf(
    fields.filter(([name, value]) => value !== undefined && !DRAWN_FIELDS.includes(name)),
    charted,
  );
}
