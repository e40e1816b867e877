import type { SessionDetail } from "../../../../shared/api/sessions.ts";

/** The most turns that the catalogue keeps. Older ones remain in the recording, so the twin still knows them. */
const MAX_TURNS = 1000;

/** A `holding` message. A release that reaches back to the start of its hold has the same `t`, and the higher `seq`. */
export type Turn = [t: number, seq: number, holding: boolean];

export const withTurn = (turns: Turn[], turn: Turn): Turn[] =>
  [...turns, turn].sort((a, b) => a[0] - b[0] || a[1] - b[1]).slice(-MAX_TURNS);

export function unsentSpans(turns: Turn[], endT: number): NonNullable<SessionDetail["unsent"]> {
  const spans: { fromT: number; toT: number }[] = [];
  for (const [i, [fromT, , holding]] of turns.entries()) {
    const toT = turns[i + 1]?.[0] ?? endT;
    if (holding && toT > fromT) spans.push({ fromT, toT });
  }
  return spans;
}
