import type { FrameSummary } from "../../../../shared/analysis/summary.ts";
import type { Session, SessionDetail, SessionLabels } from "../../../../shared/api/sessions.ts";
import { isReplayId } from "../../../../shared/protocol/topics.ts";
import type { BlockRecord } from "../../block.ts";
import { Pace, type Steps } from "../pace.ts";
import type { Generation } from "../recording/generation.ts";
import type { Database } from "../sqlite/database.ts";
import { Originals } from "./originals.ts";
import { hasSeq } from "./sequence.ts";
import {
  applyRecord,
  applyTrim,
  detailOf,
  emptyState,
  listingOf,
  noLabels,
  type SessionState,
} from "./session-state.ts";
import { saveSummaries } from "./summaries.ts";

const PAGE_SESSIONS = 100;

interface Saved {
  state: SessionState;
  /** The last generation that the saved row includes. */
  generation: number;
}

/**
 * The sessions, by `game/device/session`. A session's row holds what its compacted messages say. While it has
 * messages in the journal there is also a copy in memory that includes those, which a restart builds again.
 */
export class Catalogue {
  /** Is told of a message that repeats a `seq` with other content. */
  onConflict?: (session: string, repeat: BlockRecord) => void;
  readonly #db: Database;
  readonly #generations: Generation[];
  readonly #originals: Originals;
  readonly #live = new Map<string, Saved>();
  readonly #labels = new Map<string, SessionLabels>();
  /** Of all sessions, once somebody has searched them. Undefined for one that has changed since. */
  readonly #listings = new Map<string, Session | undefined>();
  #listedAll = false;

  constructor(db: Database, generations: Generation[]) {
    this.#db = db;
    this.#generations = generations;
    this.#originals = new Originals(db, generations);
    for (const { session, labels } of db.all<{ session: string; labels: string }>("SELECT * FROM labels")) {
      this.#labels.set(session, JSON.parse(labels));
    }
  }

  /** Takes each message of the journal, and marks it if it is a repeat. */
  take(session: string, record: BlockRecord, generation: number): void {
    let live = this.#live.get(session);
    if (!live) {
      live = this.#loadOrBegin(session);
      this.#live.set(session, live);
    }
    if (generation <= live.generation) return;
    const { kind, seq } = record;
    const sequence = kind && live.state.kinds[kind];
    const known = sequence && !Number.isNaN(seq) ? hasSeq(sequence, seq) : false;
    const mustLook = known === undefined || (known && this.onConflict);
    const original = mustLook ? this.#originals.of(session, record) : undefined;
    record.markRepeat(known ?? original !== undefined);
    if (original && !original.payload.equals(record.payload)) this.onConflict?.(session, record);
    applyRecord(live.state, record);
    this.#listings.set(session, undefined);
  }

  *save(compacted: Generation): Steps {
    const { number, sessions } = compacted;
    for (const [session, records] of sessions) {
      const { state, generation } = this.#loadOrBegin(session);
      if (generation >= number) continue;
      const summaries: FrameSummary[] = [];
      for (const [i, record] of records.entries()) {
        for (const summary of applyRecord(state, record)?.summaries ?? []) summaries.push(summary);
        if (i % 500 === 499) yield;
      }
      saveSummaries(this.#db, session, summaries, compacted);
      this.#write(session, { state, generation: number });
      yield;
    }
  }

  /** Frees the memory of the sessions that a retired generation leaves with nothing in the journal. */
  release({ sessions }: Generation): void {
    for (const session of sessions.keys()) {
      if (!this.#generations.some((other) => other.sessions.has(session))) this.#live.delete(session);
    }
  }

  /** The last generation whose messages of a session are in its saved row and summaries. */
  savedGeneration(session: string): number {
    const sql = "SELECT generation FROM sessions WHERE session = ?";
    return this.#db.get<{ generation: number }>(sql, session)?.generation ?? 0;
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
    if (listing) this.#listings.set(session, listing);
    return listing;
  }

  async listings(): Promise<Session[]> {
    const pace = new Pace();
    for (let after = ""; !this.#listedAll; await pace.rest()) {
      const sql = "SELECT session, state FROM sessions WHERE session > ? ORDER BY session LIMIT ?";
      const page = this.#db.all<{ session: string; state: string }>(sql, after, PAGE_SESSIONS);
      for (const { session, state } of page) {
        // One with messages in the journal has its place in the map already.
        if (this.#listings.has(session)) continue;
        this.#listings.set(session, listingOf(session, JSON.parse(state), this.labels(session)));
      }
      after = page.at(-1)?.session ?? "";
      if (page.length < PAGE_SESSIONS) this.#listedAll = true;
    }
    const all: Session[] = [];
    for (const [session, known] of this.#listings) {
      if (!known) await pace.rest();
      const listing = known ?? this.listing(session);
      if (listing) all.push(listing);
    }
    return all;
  }

  labels(session: string): SessionLabels {
    return this.#labels.get(session) ?? noLabels;
  }

  // The rest are for use in a transaction.

  label(session: string, given: Partial<SessionLabels>): void {
    if (!this.listing(session)) return;
    const known = this.labels(session);
    const { name = known.name, note = known.note, pinned = known.pinned } = given;
    this.#db.run("REPLACE INTO labels VALUES (?, ?)", session, JSON.stringify({ name, note, pinned }));
    this.#db.afterCommit(() => {
      this.#labels.set(session, { name, note, pinned });
      this.#listings.set(session, undefined);
    });
  }

  trim(session: string, removed: BlockRecord[]): void {
    const saved = this.#load(session);
    if (!saved) return;
    applyTrim(saved.state, removed);
    this.#write(session, saved);
    this.#db.afterCommit(() => {
      const live = this.#live.get(session);
      if (live) applyTrim(live.state, removed);
      this.#listings.set(session, undefined);
    });
  }

  /** For a session whose chunks are gone. If it still runs, it begins again with what the journal holds. */
  remove(session: string): void {
    for (const table of ["sessions", "labels", "reach"])
      this.#db.run(`DELETE FROM ${table} WHERE session = ?`, session);
    this.#db.afterCommit(() => {
      for (const map of [this.#live, this.#labels, this.#listings]) map.delete(session);
      this.#originals.forget();
      for (const { sessions, number } of this.#generations) {
        for (const record of sessions.get(session) ?? []) this.take(session, record, number);
      }
    });
  }

  #load(session: string): Saved | undefined {
    const sql = "SELECT generation, state FROM sessions WHERE session = ?";
    const row = this.#db.get<{ generation: number; state: string }>(sql, session);
    return row && { generation: row.generation, state: JSON.parse(row.state) };
  }

  #loadOrBegin(session: string): Saved {
    const saved = this.#load(session);
    if (saved) return saved;
    const wasRemoved = this.#db.get("SELECT 1 FROM removals WHERE session = ? AND done", session) !== undefined;
    return { state: emptyState(wasRemoved || isReplayId(session.split("/")[1] ?? "")), generation: 0 };
  }

  #write(session: string, { generation, state }: Saved): void {
    this.#db.run(
      "INSERT INTO sessions VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET generation = ?2, state = ?3",
      ...[session, generation, JSON.stringify(state)],
    );
  }
}
