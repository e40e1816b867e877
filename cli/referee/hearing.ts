import type { Evidence, Referee, Ruling } from "../../game-client/engine/referee.ts";
import { type Verdict, verdictLimits } from "../../shared/api/verdicts.ts";

function asText(value: unknown): string | undefined {
  return (typeof value === "string" ? value : JSON.stringify(value))?.slice(0, verdictLimits.maxTextChars);
}

function findingOf({ claim: { kind, seq, t } }: Ruling, reason: unknown) {
  return { kind, seq, t, reason: asText(reason) ?? "" };
}

/** Runs a referee up to its first fault. */
export async function hear(referee: Referee, evidence: Evidence): Promise<Omit<Verdict, "referee" | "untilT">> {
  const tally = { checked: 0, uncheckedCount: 0, unchecked: [] as Verdict["unchecked"] };
  for await (const ruling of referee(evidence)) {
    if (typeof ruling?.claim?.t !== "number") {
      throw new Error("The referee yielded a ruling without its claim. Yield { claim } or { claim, fault }.");
    }
    if (ruling.fault) {
      const { fault, expected, actual } = ruling;
      const divergence = { ...findingOf(ruling, fault), expected: asText(expected), actual: asText(actual) };
      return { outcome: "diverged", ...tally, divergence };
    }
    if (!ruling.unchecked) tally.checked++;
    else if (tally.uncheckedCount++ < verdictLimits.maxListedUnchecked) {
      tally.unchecked.push(findingOf(ruling, ruling.unchecked));
    }
  }
  return { outcome: tally.checked > 0 && tally.uncheckedCount === 0 ? "honest" : "incomplete", ...tally };
}
