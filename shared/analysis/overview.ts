import type { Overview } from "../api/profiles.ts";
import type { Span } from "./span.ts";
import { type FrameSummary, mergeSummaries, SUMMARY_MS } from "./summary.ts";

/**
 * Merges summaries, given in order, into at most about `steps` equal steps. A step is a power of two of seconds,
 * counted from the session's start, so that the steps stay put while a view pans or a live session grows.
 */
export async function overview(pages: AsyncIterable<FrameSummary[]>, span: Span, steps: number): Promise<Overview> {
  const seconds = Math.max(1, (span.to - span.from) / SUMMARY_MS / steps);
  const stepMs = 2 ** Math.ceil(Math.log2(seconds)) * SUMMARY_MS;
  const summaries: FrameSummary[] = [];
  for await (const page of pages) {
    for (const summary of page) {
      const t = Math.floor(summary.t / stepMs) * stepMs;
      const last = summaries.at(-1);
      if (last?.t === t) summaries[summaries.length - 1] = mergeSummaries(last, summary);
      else summaries.push({ ...summary, t });
    }
  }
  return { stepMs, summaries };
}
