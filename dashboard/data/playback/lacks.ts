import { listed } from "../../../shared/analysis/words.ts";
import type { Session } from "../../../shared/api/sessions.ts";
import { groupBy } from "../../../shared/protocol/group-by.ts";
import { kinds, type UpKind } from "../../../shared/protocol/registry.ts";
import { formatSessionTime, plural } from "../../ui/format.ts";
import type { SessionState } from "../session-store.ts";
import { holds, overlap, type Span } from "../span.ts";

/** The spans of a kind that retention has removed, in order. There are several if reports have kept parts between. */
const trimmedSpans = ({ trimmed }: Session, kind: UpKind): Span[] =>
  trimmed.filter((one) => one.kind === kind).map(({ fromT, toT }) => ({ from: fromT, to: toT }));

export const isTrimmedIn = (session: Session, kind: UpKind, span: Span): boolean =>
  trimmedSpans(session, kind).some((one) => overlap(one, span));

/** Such as "physics messages up to 1:05". Empty if nothing is trimmed. */
export const describeTrimmed = ({ trimmed }: Pick<Session, "trimmed">): string =>
  [...groupBy([...new Map(trimmed.map((span) => [span.kind, span])).values()], ({ toT }) => formatSessionTime(toT, 0))]
    .map(([time, spans]) => `${listed(spans.map(({ kind }) => kind))} messages up to ${time}`)
    .join("; ");

/**
 * Whether retention has removed what the cursor needs of a kind. A value holds until the next one, so the loss reaches
 * past the trimmed span, up to the first value that is left.
 */
export function isTrimmedAt({ detail, timeline, cursorT }: SessionState, kind: UpKind): boolean {
  const span = trimmedSpans(detail, kind).findLast(({ from }) => from <= cursorT);
  if (!span) return false;
  const holdsOn = kinds[kind].flow !== "events";
  return holds(span, cursorT) || (holdsOn && (timeline.latestAt(kind, cursorT)?.endT ?? -Infinity) < span.to);
}

const UNSENT = "Not sent: detail is on demand, and no one watched at this moment.";
const WAITING = "Not sent: detail is on demand, and comes while the device is online and this page is open.";

/** Whether the device held this kind back at the cursor, because it was sending detail only on demand. */
const isUnsentAt = ({ timeline, cursorT }: SessionState, kind: UpKind): boolean =>
  kinds[kind].tier === "detail" && kind !== "profile" && timeline.isHeldAt(cursorT);

/** Explains why these kinds are incomplete at the cursor. It is undefined if they are complete. */
export function lackAt(state: SessionState, ...wanted: UpKind[]): string | undefined {
  if (wanted.some((kind) => isUnsentAt(state, kind))) return state.live ? WAITING : UNSENT;
  const trimmed = wanted.filter((kind) => isTrimmedAt(state, kind));
  if (trimmed.length > 0) return `Trimmed: retention has removed the ${listed(trimmed)} messages here.`;
  const { detail, cursorT: t } = state;
  const gap = detail.gaps.find(({ kind, fromT, toT }) => wanted.includes(kind) && fromT < t && t < toT);
  return gap && `Gap: ${plural(gap.count, `${gap.kind} message`)} missing. This is the last known state.`;
}
