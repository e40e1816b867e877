import Papa from "papaparse";
import { CODE_LAG_MS } from "../../shared/analysis/code-calls.ts";
import { TraceWriter } from "../../shared/analysis/export/trace-events.ts";
import { framesIn } from "../../shared/analysis/frames.ts";
import { type Span, snapped } from "../../shared/analysis/span.ts";
import { roundToUs } from "../../shared/analysis/summary.ts";
import { MAX_ZONE_NAMES, type Zone, ZoneTree } from "../../shared/analysis/zone-tree.ts";
import { ApiError } from "../../shared/api/endpoint.ts";
import { type SessionKey, sessionPath } from "../../shared/protocol/topics.ts";
import type { ProfileReader } from "./profile-reader.ts";

const PAGE_FRAMES = 600;

/** The store gives messages in no set order, so a range is read as short pages, and each is sorted. */
async function survey(reader: ProfileReader, key: SessionKey, span: Span) {
  const pages = [{ ...span }];
  const counters = new Set<string>();
  let frames = 0;
  for await (const summaries of reader.summaries(key, span)) {
    for (const summary of summaries) {
      const last = pages.at(-1);
      if (last && frames >= PAGE_FRAMES) {
        last.to = summary.t;
        pages.push({ from: summary.t, to: span.to });
        frames = 0;
      }
      frames += summary.frames;
      for (const name of summary.counters ?? []) counters.add(name);
    }
  }
  return { pages: pages.map(snapped), counters: [...counters] };
}

/** Loads each page while the one before it is written, so that the store and this process work at once. */
async function* loadedAhead<T>(pages: Span[], load: (page: Span) => Promise<T>): AsyncIterable<[Span, T]> {
  let next: Promise<T> | undefined;
  for (const [i, page] of pages.entries()) {
    const [own, nextPage] = [next ?? load(page), pages[i + 1]];
    next = nextPage && load(nextPage);
    // Nobody waits for it if this page fails, or the reader leaves.
    next?.catch(() => {});
    yield [page, await own];
  }
}

export async function* traceText(reader: ProfileReader, key: SessionKey, span: Span): AsyncIterable<string> {
  const { pages } = await survey(reader, key, span);
  const writer = new TraceWriter();
  yield writer.begin(sessionPath(key));
  const withItsCode = (page: Span) =>
    reader.timeline(key, { ...page, to: page.to + CODE_LAG_MS }, ["profile", "event", "reported"]);
  for await (const [page, timeline] of loadedAhead(pages, withItsCode)) yield writer.write(timeline, page);
  yield writer.end();
}

/**
 * The prefix keeps a name from beginning a cell. A spreadsheet that splits at semicolons or tabs would begin one
 * inside the name, so a formula's first sign gets an apostrophe there.
 */
const heading = (prefix: string, name: string): string =>
  `${prefix}:${name.replace(/([;\t\r\n][\s"]*)(?=[=+\-@＝＋－＠])/g, "$1'")}`;

const cell = (value = Number.NaN): string => (Number.isNaN(value) ? "" : String(value));

/** A row a frame. Every cell below the headings is a number, or empty for what was not measured. */
export async function* csvText(reader: ProfileReader, key: SessionKey, span: Span): AsyncIterable<string> {
  const { pages, counters } = await survey(reader, key, span);
  if (counters.length > MAX_ZONE_NAMES) {
    throw new ApiError(
      422,
      `The range has over ${MAX_ZONE_NAMES} counters, too many for columns. Export it as a trace.`,
    );
  }
  const framesOf = async (page: Span) => framesIn(await reader.timeline(key, page, ["profile"]), page);
  const tree = new ZoneTree();
  const columns = new Map<Zone, number>();
  for await (const [, frames] of loadedAhead(pages, framesOf)) {
    for (const { batch, index } of frames) {
      for (const zone of tree.addFrame(batch, index)) if (!columns.has(zone)) columns.set(zone, columns.size);
    }
  }
  const zones = [...columns.keys()].map((zone) => heading("zone", zone.name));
  const headings = ["t", "ms", "cpuMs", "gpuMs", ...counters.map((name) => heading("counter", name)), ...zones];
  // Without the BOM, Excel reads names that are not ASCII in the system's code page.
  yield `${Papa.BYTE_ORDER_MARK}${Papa.unparse([headings])}\n`;

  for await (const [, frames] of loadedAhead(pages, framesOf)) {
    const rows = frames.map(({ t, ms, batch, index }) => {
      const zoneMs = new Array<number | undefined>(columns.size).fill(undefined);
      for (const zone of tree.addFrame(batch, index)) {
        const column = columns.get(zone);
        if (column !== undefined) zoneMs[column] = roundToUs(zone.frameMs);
      }
      const counts = counters.map((name) => batch.counters.get(name)?.[index]);
      return `${[roundToUs(t), ms, batch.cpuMs[index], batch.gpuMs[index], ...counts, ...zoneMs].map(cell).join(",")}\n`;
    });
    yield rows.join("");
  }
}
