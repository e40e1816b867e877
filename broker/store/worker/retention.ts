import type { StoreUsage } from "../../../shared/api/console.ts";
import { kindNamed } from "../../../shared/protocol/registry.ts";
import { Clock } from "../../clock.ts";
import { LARGE_TABLES_SHARE } from "../changes.ts";
import type { DevicePlace } from "../store.ts";
import type { StoreSetup } from "../worker-protocol.ts";
import { sweepFiles } from "./assets/files.ts";
import { dropSummaries } from "./catalogue/summaries.ts";
import { longestAway } from "./lists/device-list.ts";
import type { Steps } from "./pace.ts";
import type { Parts } from "./parts.ts";
import { chunksInForce } from "./reads/keyed-records.ts";
import { tiers } from "./recording/chunks.ts";
import { USUAL_SHARE } from "./recording/generation-size.ts";
import { type ChunkEntry, moveToTier, removeChunk, removeSession, SELECT_ENTRY } from "./removal.ts";
import { Holdings } from "./reports/holdings.ts";
import { isMinuteNeeded, isNeededByReport } from "./reports/needed.ts";
import { writeTable } from "./sqlite/tables.ts";

const DAY_MS = 86_400_000;
/** How far the stored time at which a live device was last seen may lag behind its messages, with room to spare. */
const SAVE_LAG_MS = 120_000;
// Shares of the size cap. The rest is room for the journal and the write-ahead log.
const WARN_AT = 0.7;
const TRIM_AT = 0.9;
const TRIM_TO = 0.85;
const URGENT_AT = 0.93;
/** What the recording and a fleet's generations may take together. */
const FULL_AT = 0.96;
/** As its compaction ends, a generation is in the journal and in chunks, and the next one has filled. */
const GENERATIONS_AT_ONCE = 3;
/**
 * After weeks, boards and events alone could fill the store and leave no physics even of the last minute. So an early
 * tier is skipped while it holds less than this share of the cap, and its oldest data is less than this share of the
 * age of a later tier's.
 */
const SPARED_SHARE = 0.1;
/** The share of a full store that bug reports may keep. */
const REPORTED_SHARE = 0.25;

/** One choice of a tier holds for this share of the cap, so that small chunks do not each cost a choice. */
const RUN_SHARE = 1 / 1024;

/** The journal reuses this much free space, so it is not worth returning to the disk. */
const SPARE_BYTES = 96 * 1024 * 1024;
/**
 * The limit on that free space under a small size cap. With the write-ahead log, a store at rest stays under 95% of its
 * cap.
 */
const SPARE_SHARE = 1 / 64;

const reportsDropped = (session: string): string =>
  `Bug reports keep more than a quarter of the store, so the oldest of those who report most are trimmed, as in ${session}. ` +
  "Pin the sessions that matter, delete others, or raise --max-store-bytes.";

/** The oldest item of a tier, which is next to be removed. */
interface Candidate {
  storedAt: number;
  session: string | null;
  /** Of a chunk: its size, and the next of its tier if that was stored with it. */
  run?: { bytes: number; next(): Candidate | undefined };
  /** True if it must be skipped even though its session is not pinned. */
  isKept?(): boolean;
  /** Leaves it where it is, and goes on to the next. */
  pass(): void;
  remove(): void;
  /** How many bytes its tier could give up. */
  tierBytes(): number;
}

/** Trims the store by size and by age, which counts from when a message was stored. */
export class Retention {
  readonly maxAgeMs: number;
  readonly maxBytes: number;
  /** The size of the tables that are derived from the recording. */
  tablesBytes = 0;
  /** The most bytes that chunks have held since the tables last caught up with every removal. */
  #tabledBytes = 0;
  readonly #parts: Parts;
  readonly #report: (message: string) => void;
  /** How far each tier has been skipped, because those chunks belong to pinned sessions. */
  readonly #passed = new Map<number, { id: number; bytes: number }>();
  #passedMinute = { storedAt: 0, id: 0 };
  #passedDevice?: DevicePlace;
  readonly #holdings: Holdings;
  readonly #clock = new Clock();
  /** By how much the host's clock has lately been set forward, and when. */
  #jump = { ms: 0, at: 0 };
  #hasTrimmed = false;
  #isStuck = false;
  #hasDroppedReports = false;

  constructor(parts: Parts, limits: StoreSetup["limits"], report: (message: string) => void) {
    this.#parts = parts;
    this.maxBytes = limits.maxStoreBytes;
    this.maxAgeMs = limits.maxAgeDays * DAY_MS || Infinity;
    this.#report = report;
    this.#holdings = new Holdings(parts.db);
    parts.journal.size.roomBytes = () => this.#roomForGeneration();
    this.#clock.onJump((byMs) => {
      const at = Date.now();
      const standing = at - byMs - this.#jump.at < DAY_MS ? this.#jump.ms : 0;
      this.#jump = { ms: Math.max(0, standing + byMs), at };
    });
  }

  get state(): StoreUsage["state"] {
    // This getter runs often, so reading the clock here notices a jump when it happens.
    this.#clock.now();
    if (this.#share() >= this.#lowered(WARN_AT)) return this.#hasTrimmed ? "trimming" : "nearCap";
    this.#hasTrimmed = false;
    return "ok";
  }

  get isDue(): boolean {
    const isFull = this.#share() >= this.#lowered(TRIM_AT);
    const candidates = this.maxAgeMs < Infinity || isFull ? this.#candidates() : [];
    if (candidates.some((one) => isFull || this.#isExpired(one))) return true;
    return this.#share() >= TRIM_AT && !this.#isStuck;
  }

  /** What the recording takes on average in a store that is being trimmed. */
  get roomBytes(): number {
    return this.#lowered((TRIM_AT + TRIM_TO) / 2) * this.maxBytes - this.#countedTablesBytes();
  }

  /** With the journal. */
  get isPastCap(): boolean {
    return this.#parts.db.usedBytes + this.#countedTablesBytes() > this.maxBytes;
  }

  /**
   * How leisurely to trim: from 1 down to 0 as the store nears its cap, so that trimming only keeps pace with
   * recording.
   */
  get restShare(): number {
    return Math.max(0, Math.min(1, (URGENT_AT - this.#share()) / (URGENT_AT - this.#lowered(TRIM_TO))));
  }

  /** The free space that may stay in the file. A store at its cap is about to fill what it has trimmed. */
  get spareBytes(): number {
    const trimmedShare = this.state === "trimming" ? Math.max(0, TRIM_AT - this.#share()) : 0;
    const journalBytes = 2 * this.#parts.journal.size.wantedBytes;
    return Math.max(journalBytes, Math.min(SPARE_BYTES, SPARE_SHARE * this.maxBytes)) + trimmedShare * this.maxBytes;
  }

  /** Forgets what was skipped. Call it when a session is unpinned, or when trimming has failed. */
  lookAgain(): void {
    this.#passed.clear();
    this.#passedMinute = { storedAt: 0, id: 0 };
  }

  /** Call this when the tables have caught up with every removal, and so will get no smaller. */
  tablesHaveShrunk(): void {
    this.#tabledBytes = 0;
  }

  *trim(): Steps {
    const bySize = this.#share() >= this.#lowered(TRIM_AT);
    this.#hasTrimmed ||= bySize;
    this.#passedDevice = undefined;
    for (;;) {
      if (bySize) yield* this.#holdings.update();
      const candidates = this.#candidates();
      const excessShare = this.#share() - this.#lowered(TRIM_TO);
      const needsRoom = bySize && excessShare > 0;
      if (needsRoom && this.#forgetDevice(candidates)) {
        yield;
        continue;
      }
      const next =
        candidates.find((one) => this.#isExpired(one)) ??
        (needsRoom ? (this.#excessOfReports() ?? this.#choose(candidates)) : undefined);
      if (!next) break;
      let leftBytes = this.maxBytes * (this.#isExpired(next) ? RUN_SHARE : Math.min(RUN_SHARE, excessShare));
      for (let one: Candidate | undefined = next; one; one = leftBytes > 0 ? one.run?.next() : undefined) {
        this.#passOrRemove(one, needsRoom);
        leftBytes -= one.run?.bytes ?? 0;
        yield;
      }
      yield* sweepFiles(this.#parts.db);
    }
    const wasStuck = this.#isStuck;
    this.#isStuck = this.#share() >= TRIM_AT;
    if (this.#isStuck && !wasStuck) {
      this.#report(
        "Pinned sessions and the console's own data fill the store, so all else is trimmed as it comes. " +
          "Unpin sessions, or raise --max-store-bytes.",
      );
    }
  }

  /**
   * The most that the next generation may take even if nothing is trimmed meanwhile. It fills while the last one is in
   * the journal and in chunks at once, and is then in both itself.
   */
  #roomForGeneration(): number {
    const { db, journal } = this.#parts;
    const freeBytes = FULL_AT * this.maxBytes - db.usedBytes - this.tablesBytes;
    return Math.min(freeBytes - journal.open.bytes, freeBytes / 2);
  }

  /** A mark among the shares of the cap, less the room that a large fleet's generations need beyond the usual. */
  #lowered(mark: number): number {
    return mark - GENERATIONS_AT_ONCE * Math.max(0, this.#parts.journal.size.wantedBytes / this.maxBytes - USUAL_SHARE);
  }

  #passOrRemove({ session, isKept, pass, remove }: Candidate, needsRoom: boolean): void {
    if (session !== null && (this.#parts.catalogue.labels(session).pinned || isKept?.())) return void pass();
    remove();
    if (session !== null && this.#removeIfEmpty(session) && needsRoom) this.#forgetIfGone(session);
  }

  /** The share of the cap in use, without the journal. A burst of physics there must not push out boards and events. */
  #share(): number {
    const { db, journal } = this.#parts;
    const recorded = journal.generations.reduce((bytes, one) => bytes - one.bytes, db.usedBytes);
    return (recorded + this.#countedTablesBytes()) / this.maxBytes;
  }

  /**
   * The tables shrink only some time after the recording has. Until then large ones count as if they had shrunk by as
   * much, or retention would remove the whole recording to make room for them.
   */
  #countedTablesBytes(): number {
    const largeBytes = LARGE_TABLES_SHARE * this.maxBytes;
    if (this.tablesBytes <= largeBytes) return this.tablesBytes;
    const bytes = this.#parts.db.get<{ bytes: number }>("SELECT total(bytes) AS bytes FROM tiers")?.bytes ?? 0;
    this.#tabledBytes = Math.max(1, bytes, this.#tabledBytes);
    return Math.max(largeBytes, (this.tablesBytes * bytes) / this.#tabledBytes);
  }

  #isExpired({ storedAt }: Candidate): boolean {
    const now = this.#clock.now();
    // A wrong clock must not wipe the store, so a jump ahead counts only once it has lasted a day.
    return now - (now - this.#jump.at < DAY_MS ? this.#jump.ms : 0) - storedAt > this.maxAgeMs;
  }

  /** Removes a device that outlived its sessions, once it was last seen before the oldest data that is left. */
  #forgetDevice(candidates: Candidate[]): boolean {
    const { db, catalogue } = this.#parts;
    const device = longestAway(db, this.#passedDevice);
    const horizon =
      Math.min(
        this.#parts.journal.generations[0]?.openedAt ?? Infinity,
        ...candidates.map(({ storedAt }) => storedAt),
      ) - SAVE_LAG_MS;
    if (!device || device.lastSeen >= horizon) return false;
    if (catalogue.hasSessionOf(device.path)) this.#passedDevice = device;
    else writeTable(db, ["devices", device.path]);
    return true;
  }

  #choose(candidates: Candidate[]): Candidate | undefined {
    const now = Date.now();
    return candidates.find((one, i) => {
      const isYoung = candidates
        .slice(i + 1)
        .some((later) => now - one.storedAt < SPARED_SHARE * (now - later.storedAt));
      return !isYoung || one.tierBytes() >= SPARED_SHARE * this.maxBytes;
    });
  }

  /**
   * The chunk to remove if reports exceed their share. A device that keeps reporting loses only its own oldest reports.
   */
  #excessOfReports(): Candidate | undefined {
    const { db } = this.#parts;
    const id = this.#holdings.bytes > REPORTED_SHARE * this.maxBytes ? this.#holdings.firstToGo : undefined;
    const chunk = id === undefined ? undefined : db.get<ChunkEntry>(`${SELECT_ENTRY} WHERE id = ?`, id);
    if (!chunk) return undefined;
    this.#holdings.remove(chunk.id);
    return {
      ...chunk,
      // A pinned session does not count against the share. Its chunk is looked at again when it is unpinned.
      pass: () => moveToTier(db, chunk, tiers[kindNamed(chunk.kind)?.tier ?? "outline"]),
      remove: () => {
        if (!this.#hasDroppedReports) this.#report(reportsDropped(chunk.session ?? ""));
        this.#hasDroppedReports = true;
        if (chunk.kind === "event") this.#passedMinute = { storedAt: 0, id: 0 };
        this.#removeUnlessInForce(chunk);
      },
      tierBytes: () => this.#holdings.bytes,
    };
  }

  /** The oldest of each tier, in the order in which tiers go. Summaries go with boards and events. */
  #candidates(): Candidate[] {
    const [outline, minute] = [this.#oldestChunk(tiers.outline), this.#oldestMinute()];
    const last = (minute?.storedAt ?? Infinity) < (outline?.storedAt ?? Infinity) ? minute : outline;
    return [this.#oldestChunk(tiers.detail), this.#oldestChunk(tiers.ordinary), last].filter(
      (one) => one !== undefined,
    );
  }

  /** With a `segment`, only if it is in that one. */
  #oldestChunk(tier: number, segment?: number): Candidate | undefined {
    const { db } = this.#parts;
    const passed = this.#passed.get(tier) ?? { id: 0, bytes: 0 };
    const chunk = db.get<ChunkEntry>(`${SELECT_ENTRY} WHERE tier = ? AND id > ? ORDER BY id LIMIT 1`, tier, passed.id);
    if (!chunk || chunk.segment !== (segment ?? chunk.segment)) return undefined;
    return {
      session: chunk.session,
      storedAt: chunk.storedAt > Date.now() ? this.#storedNoLaterThan(chunk) : chunk.storedAt,
      run: { bytes: chunk.bytes, next: () => this.#oldestChunk(tier, chunk.segment) },
      pass: () => this.#passed.set(tier, { id: chunk.id, bytes: passed.bytes + chunk.bytes }),
      remove: () => this.#removeUnlessInForce(chunk),
      tierBytes: () =>
        (db.get<{ bytes: number }>("SELECT bytes FROM tiers WHERE tier = ?", tier)?.bytes ?? 0) - passed.bytes,
    };
  }

  /** Corrects the age of a chunk that was stored while the host's clock was ahead, which would block all later ones. */
  #storedNoLaterThan({ segment, storedAt }: ChunkEntry): number {
    const sql = "SELECT toTime FROM segments WHERE id > ? AND id % 2 = 0 AND toTime <= ? ORDER BY id LIMIT 1";
    return this.#parts.db.get<{ toTime: number }>(sql, segment, Date.now())?.toTime ?? storedAt;
  }

  #oldestMinute(): Candidate | undefined {
    const { db } = this.#parts;
    const minute = db.get<{ id: number; storedAt: number; session: string; minute: number }>(
      `SELECT rowid AS id, storedAt, session, minute FROM summaries WHERE (storedAt, rowid) > (?, ?)
       ORDER BY storedAt, rowid LIMIT 1`,
      ...[this.#passedMinute.storedAt, this.#passedMinute.id],
    );
    return (
      minute && {
        ...minute,
        isKept: () => isMinuteNeeded(this.#parts, minute.session, minute.minute),
        pass: () => Object.assign(this.#passedMinute, minute),
        remove: () => dropSummaries(db, minute.id),
        tierBytes: () => Infinity,
      }
    );
  }

  /**
   * The chunks that can be removed when this one's turn comes. A latest value is needed by all that follows it, so its
   * chunk stays until a wholly later one's turn. A keyed chunk stays until later ones have set all its keys.
   */
  #outdatedBy(chunk: ChunkEntry): ChunkEntry[] {
    const { db } = this.#parts;
    const { session, kind, baseT } = chunk;
    const flow = kindNamed(kind)?.flow;
    const held = `${SELECT_ENTRY} WHERE session = ? AND kind = ? AND +tier = ${tiers.inForce}`;
    if (flow === "latest" && baseT !== null) return db.all(`${held} AND toT <= ?`, session, kind, baseT);
    if (flow !== "keyed") return [chunk];
    const all = [...db.all<ChunkEntry>(held, session, kind), chunk];
    const needed = chunksInForce(
      db,
      all.map(({ id }) => id),
    );
    return all.filter(({ id }) => !needed.has(id));
  }

  #removeUnlessInForce(chunk: ChunkEntry): void {
    const { db } = this.#parts;
    db.run("DELETE FROM losses WHERE tier = ? AND id < ?", chunk.tier, chunk.id);
    if (this.#keepForReport(chunk)) return;
    const outdated = this.#outdatedBy(chunk);
    for (const old of outdated) {
      // A report may have come since an older chunk's turn, so check again, unless reports are over their share.
      if (old === chunk || chunk.tier === tiers.reported || !this.#keepForReport(old)) removeChunk(this.#parts, old);
    }
    if (!outdated.includes(chunk)) moveToTier(db, chunk, tiers.inForce);
  }

  #keepForReport(chunk: ChunkEntry): boolean {
    if (chunk.tier === tiers.reported || !isNeededByReport(this.#parts, chunk)) return false;
    moveToTier(this.#parts.db, chunk, tiers.reported);
    this.#holdings.add(chunk);
    return true;
  }

  #forgetIfGone(session: string): void {
    const { db, catalogue } = this.#parts;
    const device = session.slice(0, session.lastIndexOf("/"));
    const isOffline = db.get("SELECT 1 FROM deviceList WHERE path = ? AND NOT online", device);
    if (isOffline && !catalogue.hasSessionOf(device)) writeTable(db, ["devices", device]);
  }

  #removeIfEmpty(session: string): boolean {
    const { db, catalogue } = this.#parts;
    const remains =
      catalogue.isInJournal(session) ||
      db.get(`SELECT 1 FROM chunks WHERE session = ? AND +tier <> ${tiers.inForce} LIMIT 1`, session) ||
      db.get("SELECT 1 FROM summaries WHERE session = ? LIMIT 1", session);
    // Only the few chunks in force are left, so it is done in one step.
    if (!remains) Array.from(removeSession(this.#parts, session));
    return !remains;
  }
}
