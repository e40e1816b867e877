import type { Session, SessionDetail, SessionLabels } from "../../../../shared/api/sessions.ts";
import type { Pause } from "../../../../shared/kinds/profile.ts";
import { kinds, type UpKind, upKinds } from "../../../../shared/protocol/registry.ts";
import { sessionKeyOf } from "../../../../shared/protocol/topics.ts";
import type { BlockRecord } from "../../block.ts";
import type { Facts } from "../../facts.ts";
import { addFrames, type FrameHistogram, p95Of } from "../../frame-histogram.ts";
import type { SessionBrief } from "../../store.ts";
import { noteLoss, type Report, trimmedAround, withReport } from "./reports.ts";
import { addSeq, emptySequence, type Sequence } from "./sequence.ts";
import { applyToEnd, type SessionEnd } from "./session-end.ts";
import { type Turn, unsentSpans, withTurn } from "./unsent.ts";

/** What the catalogue knows of a session. Plain data, so that it can be stored as JSON. */
export interface SessionState {
  startedAt: number;
  durationMs: number;
  messages: number;
  bytes: number;
  errors: number;
  imported: boolean;
  /**
   * True for a clip, a replay, or a session that went on after it was deleted or wholly trimmed. Its missing start does
   * not count as lost.
   */
  beginsLate: boolean;
  /**
   * `inForceT` is the last `t` of the messages that give a clip its starting state. `firstT` is the first of all
   * others.
   */
  inForceT?: number;
  firstT?: number;
  /** Where the last message begins. */
  lastT?: number;
  /** Set for a clip whose file did not say where it ends, as those of release 0.1.0 do not. */
  endUnsaid?: true;
  /** From its last online status. */
  device?: Facts["device"] & { t: number };
  /** From the session's manifest. It is used only if the session was never online. */
  run?: Facts["run"];
  /** Absent in a row of release 0.1.0, until the lists are built. */
  end?: SessionEnd;
  frames: FrameHistogram;
  pauses: Pause[];
  reports?: Report[];
  turns?: Turn[];
  kinds: Partial<Record<UpKind, Sequence>>;
  trimmed: Partial<Record<UpKind, { fromT: number; toT: number }>>;
}

/** The most pauses that are listed. Older ones remain in the summaries. */
const MAX_PAUSES = 1000;

export const noLabels: SessionLabels = { name: "", note: "", pinned: false };

export const emptyState = (beginsLate: boolean): SessionState => ({
  startedAt: Number.MAX_VALUE,
  durationMs: 0,
  messages: 0,
  bytes: 0,
  errors: 0,
  imported: true,
  beginsLate,
  frames: {},
  pauses: [],
  kinds: {},
  trimmed: {},
});

/** Takes a record whose repeats are marked, and returns its facts if it counts. */
export function applyRecord(state: SessionState, record: BlockRecord): Facts | undefined {
  state.startedAt = Math.min(state.startedAt, record.time - record.t);
  state.messages++;
  state.bytes += record.payloadBytes;
  state.imported &&= record.address.imported === true;
  state.beginsLate ||= record.inForce;
  const { kind, seq, fromT, toT } = record;
  if (!kind || !record.counts) return undefined;
  state.kinds[kind] ??= emptySequence();
  // An asset that is sent late does not make its session longer.
  if (kinds[kind].flow === "files") return undefined;
  state.durationMs = Math.max(state.durationMs, toT);
  state.lastT = Math.max(state.lastT ?? 0, fromT);
  if (record.inForce && record.address.marks?.clipEnd === undefined) state.endUnsaid = true;
  if (record.inForce) state.inForceT = Math.max(state.inForceT ?? 0, record.t);
  else state.firstT = Math.min(state.firstT ?? fromT, fromT);
  if (!Number.isNaN(seq)) addSeq(state.kinds[kind], seq, fromT, toT);
  const { facts } = record;
  state.startedAt = facts.startedAt ?? state.startedAt;
  if (facts.isError) state.errors++;
  if (facts.report !== undefined)
    state.reports = withReport(state.reports ?? [], { t: fromT, note: facts.report }, state.trimmed);
  if (facts.device && fromT >= (state.device?.t ?? 0)) state.device = { ...facts.device, t: fromT };
  if (facts.run) state.run = facts.run;
  if (facts.holding !== undefined) state.turns = withTurn(state.turns ?? [], [fromT, seq || 0, facts.holding]);
  applyToEnd(state, record, facts);
  const { binCounts = [], bins = [] } = facts;
  for (let at = 0; at < binCounts.length; at += 2) addFrames(state.frames, binCounts[at], binCounts[at + 1]);
  for (const bin of bins) addFrames(state.frames, bin, 1);
  for (const { pauses } of facts.summaries ?? []) {
    if (pauses) state.pauses = [...state.pauses, ...pauses].slice(-MAX_PAUSES);
  }
  return facts;
}

export function applyTrim(state: SessionState, removed: BlockRecord[]): void {
  for (const { kind, counts, fromT, toT, payloadBytes } of removed) {
    state.messages--;
    state.bytes -= payloadBytes;
    if (!kind || !counts) continue;
    if (state.reports) noteLoss(state.reports, kind, { fromT, toT });
    const known = state.trimmed[kind] ?? { fromT, toT };
    state.trimmed[kind] = { fromT: Math.min(known.fromT, fromT), toT: Math.max(known.toT, toT) };
  }
}

function unrecordedStart(state: SessionState, kind: UpKind): number {
  const first = state.kinds[kind]?.gaps[0];
  return state.beginsLate && first?.fromSeq === 0 ? first.count : 0;
}

/** A clip's last batches run on past its end, so without a stated end it lasts until the last of them begins. */
const endOf = ({ durationMs, lastT = durationMs, endUnsaid, imported }: SessionState): number =>
  endUnsaid && imported ? lastT : durationMs;

export function briefOf(state: SessionState): SessionBrief {
  const heard = upKinds.filter((kind) => state.kinds[kind]);
  const missing = heard.reduce(
    (sum, kind) => sum + (state.kinds[kind]?.missing ?? 0) - unrecordedStart(state, kind),
    0,
  );
  return { missing, errors: state.errors, kinds: heard, ...(state.turns?.at(-1)?.[2] && { holding: true }) };
}

export function listingOf(path: string, state: SessionState, labels: SessionLabels): Session {
  const { game, device, session } = sessionKeyOf(path);
  const durationMs = endOf(state);
  const { messages, bytes, imported, firstT = durationMs, inForceT = firstT } = state;
  const fromT = state.beginsLate ? Math.max(0, Math.min(inForceT, firstT)) : 0;
  // Backlog arrives late, so for a session that was never online the manifest's start time may be earlier.
  const startedAt = Math.min(state.startedAt, (state.device ? undefined : state.run?.startedAt) ?? Infinity);
  const { name, note, pinned } = labels;
  const { build, platform, tags = [] } = state.device ?? state.run ?? {};
  const brief = briefOf(state);
  const p95Ms = p95Of(state.frames);
  const trimmed = brief.kinds.flatMap((kind) =>
    state.trimmed[kind] && kinds[kind].flow !== "files"
      ? trimmedAround(state.reports ?? [], kind, state.trimmed[kind]).map((span) => ({ kind, ...span }))
      : [],
  );
  const reports = (state.reports ?? []).map(({ t, note }) => ({ t, note }));
  // biome-ignore format: one field a line would hide that this is only a list
  return {
    game, device, session, name, note, pinned, startedAt, fromT, durationMs, messages, bytes,
    build, platform, tags, p95Ms, imported, trimmed, reports, ...brief,
  };
}

export const detailOf = (path: string, state: SessionState, labels: SessionLabels): SessionDetail => ({
  ...listingOf(path, state, labels),
  gaps: upKinds.flatMap((kind) =>
    (state.kinds[kind]?.gaps ?? []).slice(unrecordedStart(state, kind) > 0 ? 1 : 0).map((gap) => ({ kind, ...gap })),
  ),
  pauses: state.pauses.toSorted((a, b) => a.t - b.t),
  ...(state.turns && { unsent: unsentSpans(state.turns, endOf(state)) }),
});
