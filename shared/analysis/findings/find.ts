import type { Findings } from "../../api/profiles.ts";
import { type Span, within } from "../span.ts";
import { SUMMARY_MS } from "../summary.ts";
import type { Evidence } from "./evidence.ts";
import { explainHitch, spotHitches } from "./hitches.ts";
import { findBound, findSpirals } from "./overload.ts";
import type { Second } from "./seconds.ts";
import { findHeapGrowth, findSlowing } from "./trends.ts";

const MOST_HITCHES = 10;

/** Lasting troubles come first, then the worst hitches. A spiral's frames are not reported a second time. */
export async function find(seconds: Second[], span: Span, evidence: Evidence): Promise<Findings> {
  const spirals = await findSpirals(seconds, evidence);
  // A spiral builds up in the second before its first whole one, and ends in the second after.
  const outside = ({ t }: { t: number }): boolean =>
    !spirals.some((spiral) => t >= spiral.t - SUMMARY_MS && t < spiral.endT + SUMMARY_MS);
  const others = seconds.filter(outside);
  const hitches = spotHitches(seconds, evidence.targetMs).filter((hitch) => outside(hitch) && within([span], hitch.t));
  const findings = [
    ...spirals,
    ...(await findBound("cpu", others, evidence)),
    ...(await findBound("gpu", others, evidence)),
    ...(await findSlowing(others, evidence)),
    ...findHeapGrowth(seconds),
  ];
  for (const hitch of hitches.slice(0, MOST_HITCHES)) findings.push(await explainHitch(hitch, evidence));
  return {
    frames: seconds.reduce((frames, second) => frames + second.frames, 0),
    findings,
    unlistedHitches: Math.max(0, hitches.length - MOST_HITCHES),
  };
}
