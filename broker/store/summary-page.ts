import type { FrameSummary } from "../../shared/analysis/summary.ts";
import { decompress } from "./worker/recording/compression.ts";

/** A JSON array of summaries for each minute: as text, or still compressed as it is stored. */
export type SummaryPage = (string | ArrayBuffer)[];

export const summariesIn = (page: SummaryPage): FrameSummary[] =>
  page.flatMap((minute) => JSON.parse(typeof minute === "string" ? minute : decompress(minute).toString()));
