import { isTimedGoodbye } from "../../../ingest/goodbye.ts";
import type { BlockRecord } from "../../block.ts";
import type { Facts } from "../../facts.ts";
import { summariesIn } from "../../summary-page.ts";
import { DamageError } from "../damage/checks.ts";
import { loadChunk } from "../recording/chunks.ts";
import type { Database } from "../sqlite/database.ts";
import type { SessionState } from "./session-state.ts";
import { checkedMinute } from "./summaries.ts";

/** A double holds this many steps between two Unix milliseconds. */
const STEPS_PER_MS = 4096;
const LAST_MINUTES = 3;

/** What a session's own messages say of its end. */
export interface SessionEnd {
  /** The arrival of its last online status. The fraction orders those of one millisecond. */
  onlineAt?: number;
  /** The `t` of a goodbye that no online status has followed. */
  closedT?: number;
  /** The start of its last second with frames. */
  drawnT?: number;
  /** The last pause whose start the session announced. */
  announced?: Facts["announced"];
}

/** An `open` session has crashed if its device has been online in another since. */
export interface Fate {
  fate: "clean" | "open" | "unknown";
  onlineAt?: number;
}

const arrivalOf = ({ time, id }: BlockRecord): number => time + (id % STEPS_PER_MS) / STEPS_PER_MS;

function takeStatus({ end = {}, device }: SessionState, record: BlockRecord, facts: Facts): void {
  const { fromT } = record;
  if (fromT < (device?.t ?? 0)) return;
  if (facts.device) {
    end.onlineAt = arrivalOf(record);
    if (fromT >= (end.closedT ?? 0)) delete end.closedT;
  } else if (facts.isGoodbye ?? isTimedGoodbye(record)) end.closedT = Math.max(end.closedT ?? 0, fromT);
}

export function applyToEnd(state: SessionState, record: BlockRecord, facts: Facts): void {
  state.end ??= {};
  if (record.kind === "status") takeStatus(state, record, facts);
  if (facts.announced && facts.announced.t >= (state.end.announced?.t ?? 0)) state.end.announced = facts.announced;
  for (const { t, frames } of facts.summaries ?? [])
    if (frames > 0) state.end.drawnT = Math.max(state.end.drawnT ?? 0, t);
}

export function fateOf({ end = {}, pauses: ended, imported, beginsLate }: SessionState): Fate {
  const { onlineAt, closedT, drawnT = 0, announced } = end;
  const pauses = announced ? [...ended, announced] : ended;
  if (closedT !== undefined) return { fate: "clean", onlineAt };
  const lastPauseT = Math.max(...pauses.map(({ t }) => t));
  const isHidden = lastPauseT >= drawnT && pauses.some(({ t, reason }) => t === lastPauseT && reason === "hidden");
  // Neither of these shows a crash: a run that was never online could not say goodbye, and a clip was simply cut.
  return { fate: onlineAt === undefined || isHidden || (imported && beginsLate) ? "unknown" : "open", onlineAt };
}

/** Release 0.1.0 did not keep a session's end, so this reads its last statuses and summaries. */
export function readEnd(db: Database, session: string, state: SessionState): SessionEnd {
  const onlineT = state.device?.t;
  const end: SessionEnd = {};
  try {
    const chunks = "SELECT id FROM chunks WHERE session = ? AND kind = 'status' AND toT >= ? ORDER BY firstId";
    for (const { id } of db.all<{ id: number }>(chunks, session, onlineT ?? 0)) {
      for (const record of loadChunk(db, id)) {
        const isOnline = record.standsAlone;
        if (record.counts) takeStatus({ ...state, end }, record, isOnline ? { device: {} } : {});
      }
    }
    const minutes = `SELECT data FROM summaries WHERE session = ? ORDER BY minute DESC, generation DESC LIMIT ${LAST_MINUTES}`;
    const rows = state.pauses.length > 0 ? db.all<{ data: ArrayBuffer }>(minutes, session) : [];
    for (const { t, frames } of summariesIn(rows.map(({ data }) => checkedMinute(data))))
      if (frames > 0) end.drawnT = Math.max(end.drawnT ?? 0, t);
  } catch (error) {
    // The daily check of all chunks reports the damage.
    if (!(error instanceof DamageError)) throw error;
    return {};
  }
  return end;
}
