import type { FrameSummary } from "../../../../shared/analysis/summary.ts";
import type { Session, SessionDetail, SessionLabels } from "../../../../shared/api/sessions.ts";
import { isReplayId } from "../../../../shared/protocol/topics.ts";
import type { BlockRecord } from "../../block.ts";
import type { Facts } from "../../facts.ts";
import type { SessionBrief } from "../../store.ts";
import { noteChange, noteIfRoom } from "../changes/change-log.ts";
import { checksumOf, readStored, verify } from "../damage/checks.ts";
import { unlist } from "../lists/word-index.ts";
import { Pace, type Steps } from "../pace.ts";
import type { Generation } from "../recording/generation.ts";
import type { Database } from "../sqlite/database.ts";
import { recounting } from "./ending-counts.ts";
import { applyLoss, type Loss } from "./loss.ts";
import { Originals } from "./originals.ts";
import type { Report } from "./reports.ts";
import { hasSeq } from "./sequence.ts";
import { type Fate, fateOf, readEnd } from "./session-end.ts";
import { createLiveList, listSession } from "./session-search.ts";
import {
  applyRecord,
  applyTrim,
  briefOf,
  detailOf,
  emptyState,
  listingOf,
  noLabels,
  type SessionState,
} from "./session-state.ts";
import { saveSummaries } from "./summaries.ts";

interface Saved {
  state: SessionState;
  /** The last generation that the saved row includes. */
  generation: number;
}

export interface SessionRow {
  session: string;
  generation: number;
  state: string;
  checksum: number | null;
}

export function savedIn({ session, generation, state, checksum }: SessionRow): Saved {
  const what = `Session ${session}`;
  verify(what, checksum, [`${session} ${generation}`, state], () => detailOf(session, JSON.parse(state), noLabels));
  return { generation, state: JSON.parse(state) };
}

/**
 * The sessions, by `game/device/session`. A session's row holds what its compacted messages say. While it has
 * messages in the journal there is also a copy in memory that includes those, which a restart builds again.
 */
export class Catalogue {
  /** Called with a message that repeats a `seq` with different content. */
  onConflict?: (session: string, repeat: BlockRecord) => void;
  readonly #db: Database;
  readonly #generations: Generation[];
  readonly #originals: Originals;
  readonly #live = new Map<string, Saved>();
  readonly #labels = new Map<string, SessionLabels>();
  /** Cached listings of the sessions in memory. One is dropped when its session changes. */
  readonly #listings = new Map<string, Session>();
  /** The sessions in memory that have changed since they were put in the live list. */
  readonly #unlisted = new Set<string>();

  constructor(db: Database, generations: Generation[]) {
    this.#db = db;
    this.#generations = generations;
    this.#originals = new Originals(db, generations);
    createLiveList(db);
    for (const { session, labels } of db.all<{ session: string; labels: string }>("SELECT * FROM labels")) {
      this.#labels.set(
        session,
        readStored("A label", () => JSON.parse(labels)),
      );
    }
  }

  /** Marks a repeat among the messages that the session's saved row already includes, which `take` skips. */
  markAgain(session: string, record: BlockRecord): void {
    if (record.kind && !Number.isNaN(record.seq)) record.markRepeat(this.#originals.of(session, record) !== undefined);
  }

  /** Takes each message of the journal, and marks it if it is a repeat. Returns whether it is its session's first. */
  take(session: string, record: BlockRecord, generation: number): boolean {
    let live = this.#live.get(session);
    if (!live) {
      live = this.#loadOrBegin(session);
      this.#live.set(session, live);
    }
    this.#changed(session);
    if (generation <= live.generation) return false;
    const { kind, seq } = record;
    const sequence = kind && live.state.kinds[kind];
    const known = sequence && !Number.isNaN(seq) ? hasSeq(sequence, seq) : false;
    const mustLook = known === undefined || (known && this.onConflict);
    const original = mustLook ? this.#originals.of(session, record) : undefined;
    record.markRepeat(known ?? original !== undefined);
    if (original && !original.payload.equals(record.payload)) this.onConflict?.(session, record);
    const { corrects } = applyRecord(live.state, record) ?? {};
    if (corrects) this.#correct(session, corrects, generation);
    return live.state.messages === 1;
  }

  /**
   * Moves a stray message. This works only within one generation, whose compaction cannot have begun. Replaying the
   * journal repeats it.
   */
  #correct(session: string, { kind, strayT, t }: NonNullable<Facts["corrects"]>, generation: number): void {
    const records = this.#generations.find(({ number }) => number === generation)?.sessions.get(session);
    const stray = records?.findLast((record) => record.kind === kind && record.t === strayT);
    if (!stray) return;
    stray.moveTo(t);
    noteIfRoom(this.#db, { what: "whole", session });
    this.#takeAgain(session);
  }

  #takeAgain(session: string): void {
    this.#live.delete(session);
    for (const { sessions, number } of this.#generations) {
      for (const record of sessions.get(session) ?? []) this.take(session, record, number);
    }
  }

  *save(compacted: Generation): Steps {
    const { number, sessions } = compacted;
    for (const [session, records] of sessions) {
      const { state, generation } = this.#loadOrBegin(session);
      // Release only after the commit, or a message that came between two steps would load the old row.
      const release = (): void => this.#db.afterCommit(() => this.#release(session, number));
      if (generation >= number) {
        release();
        continue;
      }
      const summaries: FrameSummary[] = [];
      for (const [i, record] of records.entries()) {
        for (const summary of applyRecord(state, record)?.summaries ?? []) summaries.push(summary);
        if (i % 500 === 499) yield;
      }
      saveSummaries(this.#db, session, summaries, compacted);
      this.#write(session, { state, generation: number });
      // The live list stands for a session that goes on, so its row in the saved list can wait for its last generation.
      if (generation === 0 || !this.#goesOnAfter(session, number)) this.relist(session, undefined, state);
      release();
      yield;
    }
  }

  /** The last generation whose messages of a session are in its saved row and summaries. */
  savedGeneration(session: string): number {
    const sql = "SELECT generation FROM sessions WHERE session = ?";
    return this.#db.get<{ generation: number }>(sql, session)?.generation ?? 0;
  }

  hasSessionOf(device: string): boolean {
    const sql = "SELECT 1 FROM sessions WHERE session > ? AND session < ? LIMIT 1";
    return (
      this.#db.get(sql, `${device}/`, `${device}/~`) !== undefined ||
      [...this.#live.keys()].some((one) => one.startsWith(`${device}/`))
    );
  }

  isInJournal(session: string): boolean {
    return this.#live.has(session);
  }

  detail(session: string): SessionDetail | undefined {
    const saved = this.#live.get(session) ?? this.#load(session);
    return saved && detailOf(session, saved.state, this.labels(session));
  }

  listing(session: string): Session | undefined {
    const known = this.#listings.get(session);
    if (known) return known;
    const saved = this.#live.get(session) ?? this.#load(session);
    const listing = saved && listingOf(session, saved.state, this.labels(session));
    if (listing && this.#live.has(session)) this.#listings.set(session, listing);
    return listing;
  }

  brief(session: string): SessionBrief | undefined {
    const saved = this.#live.get(session) ?? this.#load(session);
    return saved && briefOf(saved.state);
  }

  reports(session: string): Report[] {
    return (this.#live.get(session) ?? this.#load(session))?.state.reports ?? [];
  }

  listingWithFate(session: string): (Session & Fate) | undefined {
    const state = (this.#live.get(session) ?? this.#load(session))?.state;
    return state && { ...listingOf(session, state, this.labels(session)), ...fateOf(state) };
  }

  /** Brings the live list up to date, and resolves to the sessions that are in it. */
  async listLive(): Promise<Set<string>> {
    const pace = new Pace();
    for (const session of [...this.#unlisted]) {
      this.#unlisted.delete(session);
      const state = this.#live.get(session)?.state;
      const listing = state && this.listing(session);
      if (state && listing) listSession(this.#db, "liveSessionList", listing, fateOf(state));
      await pace.rest();
    }
    return new Set(this.#live.keys());
  }

  labels(session: string): SessionLabels {
    return this.#labels.get(session) ?? noLabels;
  }

  // This method and the following ones must be called in a transaction.

  label(session: string, given: Partial<SessionLabels>): void {
    if (!this.listing(session)) return;
    const known = this.labels(session);
    const { name = known.name, note = known.note, pinned = known.pinned } = given;
    this.#db.run("REPLACE INTO labels VALUES (?, ?)", session, JSON.stringify({ name, note, pinned }));
    this.relist(session, { name, note, pinned });
    noteChange(this.#db, { what: "listing", session });
    this.#db.afterCommit(() => {
      this.#labels.set(session, { name, note, pinned });
      this.#changed(session);
    });
  }

  /** Brings a saved session's row in the list up to date. */
  relist(session: string, labels = this.labels(session), state = this.#load(session)?.state): void {
    if (!state) return;
    const listing = listingOf(session, state, labels);
    recounting(this.#db, session, () => listSession(this.#db, "sessionList", listing, fateOf(state)));
  }

  /** Like `relist`, but first adds what a row of release 0.1.0 lacks. */
  upgrade(session: string): void {
    const saved = this.#load(session);
    if (!saved) return;
    if (!saved.state.end) {
      saved.state.end = readEnd(this.#db, session, saved.state);
      this.#write(session, saved);
    }
    this.relist(session, undefined, saved.state);
  }

  /** The lists hold nothing that this changes. */
  trim(session: string, removed: BlockRecord[]): void {
    this.#amend(session, (state) => applyTrim(state, removed));
  }

  lose(session: string, loss: Loss): void {
    this.#amend(session, (state) => applyLoss(state, loss));
    this.relist(session);
  }

  /** Saves the state that was rebuilt from the chunks of a session whose row is lost. */
  restore(session: string, state: SessionState, generation: number): void {
    this.#write(session, { state, generation });
    this.relist(session, undefined, state);
  }

  /** Removes a session whose chunks are gone. If it still runs, it begins again with what the journal holds. */
  remove(session: string): void {
    for (const table of ["sessions", "labels", "reach"])
      this.#db.run(`DELETE FROM ${table} WHERE session = ?`, session);
    recounting(this.#db, session, () => unlist(this.#db, "sessionList", session));
    noteChange(this.#db, { what: "whole", session });
    this.#db.afterCommit(() => {
      this.#unload(session);
      this.#labels.delete(session);
      this.#originals.forget();
      this.#takeAgain(session);
    });
  }

  #amend(session: string, change: (state: SessionState) => void): void {
    const saved = this.#load(session);
    if (!saved) return;
    change(saved.state);
    this.#write(session, saved);
    this.#db.afterCommit(() => {
      const live = this.#live.get(session);
      if (live) change(live.state);
      this.#changed(session);
    });
  }

  #changed(session: string): void {
    this.#listings.delete(session);
    if (this.#live.has(session)) this.#unlisted.add(session);
  }

  /** Frees the memory of a session that has nothing in the journal past what is saved. */
  #release(session: string, saved: number): void {
    if (!this.#goesOnAfter(session, saved)) this.#unload(session);
  }

  #goesOnAfter(session: string, generation: number): boolean {
    return this.#generations.some(({ number, sessions }) => number > generation && sessions.has(session));
  }

  #unload(session: string): void {
    for (const held of [this.#live, this.#listings, this.#unlisted]) held.delete(session);
    this.#db.run("DELETE FROM liveSessionList WHERE path = ?", session);
  }

  #load(session: string): Saved | undefined {
    const row = this.#db.get<SessionRow>("SELECT * FROM sessions WHERE session = ?", session);
    return row && savedIn(row);
  }

  #loadOrBegin(session: string): Saved {
    const saved = this.#load(session);
    if (saved) return saved;
    const wasRemoved = this.#db.get("SELECT 1 FROM removals WHERE session = ? AND done", session) !== undefined;
    return { state: emptyState(wasRemoved || isReplayId(session.split("/")[1] ?? "")), generation: 0 };
  }

  #write(session: string, { generation, state }: Saved): void {
    const json = JSON.stringify(state);
    this.#db.run(
      "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET generation = ?2, state = ?3, checksum = ?4",
      ...[session, generation, json, checksumOf(`${session} ${generation}`, json)],
    );
  }
}
