import type { UpKind } from "../../../../shared/protocol/registry.ts";
import { REPORT_SPAN } from "../../../../shared/protocol/report.ts";

interface Span {
  fromT: number;
  toT: number;
}

type Trimmed = Partial<Record<UpKind, Span>>;

/** A bug report, as the catalogue knows it. */
export interface Report {
  t: number;
  /** The start of the report's note. */
  note: string;
  /**
   * For each kind, the last time that retention removed up to the end of the report's minute, and the first after that.
   */
  lostUntil?: Partial<Record<UpKind, number>>;
  lostFrom?: Partial<Record<UpKind, number>>;
}

/** Only the last reports of a session are protected from retention. Earlier ones stay on the timeline. */
const MAX_REPORTS = 50;

export const spanOf = ({ t }: Pick<Report, "t">): Span => ({
  fromT: t - REPORT_SPAN.beforeMs,
  toT: t + REPORT_SPAN.afterMs,
});

export function noteLoss(reports: Report[], kind: UpKind, { fromT, toT }: Span): void {
  for (const report of reports) {
    const { lostUntil, lostFrom } = report;
    if (fromT <= spanOf(report).toT)
      report.lostUntil = { ...lostUntil, [kind]: Math.max(toT, lostUntil?.[kind] ?? toT) };
    else report.lostFrom = { ...lostFrom, [kind]: Math.min(fromT, lostFrom?.[kind] ?? fromT) };
  }
}

/** Adds a report, in order of time. `trimmed` is what the session had lost before the report came. */
export function withReport(reports: Report[], report: Report, trimmed: Trimmed): Report[] {
  for (const [kind, span] of Object.entries(trimmed)) noteLoss([report], kind as UpKind, span);
  return [...reports, report].sort((a, b) => a.t - b.t).slice(-MAX_REPORTS);
}

/** The parts of a kind's trimmed span that lie around what reports have kept. */
export function trimmedAround(reports: Report[], kind: UpKind, trimmed: Span): Span[] {
  const parts: Span[] = [];
  let fromT = trimmed.fromT;
  for (const report of reports) {
    const toT = report.lostUntil?.[kind] ?? -Infinity;
    // This report kept nothing, since its minute was trimmed anyway.
    if (toT >= report.t) continue;
    if (toT >= fromT) parts.push({ fromT, toT });
    fromT = Math.max(fromT, report.lostFrom?.[kind] ?? Infinity);
  }
  return fromT <= trimmed.toT ? [...parts, { fromT, toT: trimmed.toT }] : parts;
}
