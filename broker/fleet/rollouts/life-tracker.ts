import { Tally } from "../../../shared/analysis/tally.ts";
import { isNoNewer, SeenSeqs } from "../seqs.ts";
import { beginLife, type Life, resume, type Sighting, see } from "./life.ts";
import type { Witness } from "./outage.ts";

/** The most lives that are kept for each side. A larger sample would not change a verdict. */
const MAX_LIVES = 1000;
const MAX_TIMED_LIVES = 200;
/** With fewer frames, a single hitch would decide the p95. Very slow frames also do once they fill `MIN_FRAMES_MS`. */
const MIN_FRAMES = 100;
const MIN_FRAMES_MS = 20_000;
/**
 * After this many frames, about half an hour, the count starts again. That bounds the memory, and lets a late slowdown
 * show in a long stage.
 */
const MAX_FRAMES = 100_000;
const MAX_REMEMBERED_SEQS = 1000;
/**
 * The console notices an outage on all devices within this many grace periods. With the default hold time, that covers
 * MQTT's usual keepalive.
 */
const OUTAGE_GRACES = 3;

export type Side = "changed" | "others";
export type Lives = Record<Side, Life[]>;

/** A message of a device. */
export interface Signal {
  session: string;
  /** Whether that is the device's current session. */
  current: boolean;
  seq?: number;
  /** How long before its arrival it happened. */
  ageMs: number;
  isError?: boolean;
  /** An offline status, which the broker may have sent in its place. */
  isEnd?: boolean;
  framesMs?: ArrayLike<number>;
}

interface Watched {
  life: Life;
  side: Side;
  /** Its last errors, so that a repeat is not counted again. */
  errorSeqs?: SeenSeqs;
  /** The sessions that it has been seen in. */
  sessions: Set<string>;
  /** `rankedAt` is the count at which the p95 was last worked out. */
  frames?: { tally: Tally; totalMs: number; rankedAt: number };
  lastBatch?: Pick<Signal, "session" | "seq">;
  /** Its last drop, freeze or restart, with its record from before that. */
  loss?: { at: number; afterMs: number; before: Pick<Life, "lostAfterMs" | "lasting"> };
  /** It has not been heard since an outage, or since the console lost sight of it. */
  unheard?: boolean;
}

/**
 * Keeps a `Life` for each device in a rollout. A device that gets the change midway has two: the time before counts
 * among the others, and the time after among the changed.
 */
export class LifeTracker {
  readonly #open = new Map<string, Watched>();
  readonly #lives: Record<Side, Set<Life>> = { changed: new Set(), others: new Set() };
  readonly #timed = { changed: 0, others: 0 };
  readonly #graceMs: number;

  constructor(graceMs: number, saved?: Lives) {
    this.#graceMs = graceMs;
    for (const side of ["others", "changed"] as const) for (const life of saved?.[side] ?? []) this.#add(life, side);
  }

  get lives(): Lives {
    return { changed: [...this.#lives.changed], others: [...this.#lives.others] };
  }

  /** The life that each device is in now. */
  current(): Life[] {
    return [...this.#open.values()].map(({ life }) => life);
  }

  /** Whether `see` would do anything with a device. */
  wants(device: string, side: Side): boolean {
    return this.#open.has(device) || this.#lives[side].size < MAX_LIVES;
  }

  /** Begins or goes on with a device's life on a side. Undefined if it is not watched. */
  see(device: string, side: Side, sighting: Sighting, now: number): Life | undefined {
    let watched = this.#open.get(device);
    if (watched?.side !== side && sighting.connection === "live") {
      if (watched) this.#see(watched, sighting, now);
      this.#open.delete(device);
      const wanted = this.#makeRoom(side) || (side === "changed" && sighting.rejection !== undefined);
      watched = wanted ? this.#add(beginLife(device, sighting, now), side) : undefined;
    }
    if (!watched) return undefined;
    this.#see(watched, sighting, now);
    if (watched.sessions.size < MAX_REMEMBERED_SEQS) watched.sessions.add(sighting.session);
    return watched.side === side ? watched.life : undefined;
  }

  /** For a device that says nothing about the change after all. */
  forget(device: string): void {
    const watched = this.#open.get(device);
    if (watched) this.#lives[watched.side].delete(watched.life);
    this.#open.delete(device);
  }

  resume(now: number): void {
    for (const watched of this.#open.values()) {
      watched.unheard = true;
      resume(watched.life, now);
    }
  }

  witnesses(now: number): Witness[] {
    return [...this.#open.values()].flatMap((watched) => {
      const { life, side } = watched;
      const loss = this.#recentLoss(watched, now);
      const changedForMs = side === "changed" ? (loss?.afterMs ?? life.upMs) : undefined;
      return loss || !life.down ? { heardAt: life.heardAt, lostAt: loss?.at, changedForMs } : [];
    });
  }

  /** Takes back the recent losses, which an outage explains. */
  forgive(now: number): void {
    for (const watched of this.#open.values()) {
      Object.assign(watched.life, this.#recentLoss(watched, now)?.before);
      watched.loss = undefined;
    }
  }

  /** `signalOf` is called only for a device that is watched. */
  take(device: string, signalOf: () => Signal, now: number): void {
    const watched = this.#open.get(device);
    if (!watched) return;
    const { life, sessions } = watched;
    const signal = signalOf();
    const happenedSince = now - signal.ageMs >= life.since;
    // The errors of a session that crashed may arrive only as backlog from the next session, and then their age is
    // unknown. They count if the device was seen to fail or quit.
    const ranMeanwhile = signal.current || sessions.has(signal.session) || life.lasting.left !== undefined;
    if (signal.isError && happenedSince && ranMeanwhile) countError(watched, signal, now);
    if (!signal.current || signal.isEnd) return;
    life.heardAt = now;
    watched.unheard = false;
    if (signal.framesMs?.length) this.#takeFrames(watched, signal, signal.framesMs, now);
  }

  #see(watched: Watched, sighting: Sighting, now: number): void {
    const { life } = watched;
    const { down, session, lostAfterMs, lasting } = life;
    const before = { lostAfterMs, lasting };
    see(life, sighting, now, this.#graceMs);
    const isLost = life.down?.how === "dropped" || life.down?.how === "froze" || life.session !== session;
    if (down || !isLost) return;
    if (watched.unheard) resume(Object.assign(life, before), now);
    else if (!this.#recentLoss(watched, now))
      watched.loss = { at: now, afterMs: life.down?.afterMs ?? life.upMs, before };
  }

  #recentLoss({ loss }: Watched, now: number): Watched["loss"] {
    return loss && now - loss.at < OUTAGE_GRACES * this.#graceMs ? loss : undefined;
  }

  #takeFrames(watched: Watched, { session, seq, ageMs }: Signal, framesMs: ArrayLike<number>, now: number): void {
    const { life, side, lastBatch } = watched;
    if (isNoNewer({ session, seq }, lastBatch)) return;
    watched.lastBatch = { session, seq };
    let batchMs = 0;
    for (let i = 0; i < framesMs.length; i++) batchMs += framesMs[i] ?? 0;
    const gapMs = life.frames && !life.down ? now - life.frames.at : 0;
    life.frames = { at: now, gapMs: Math.max(gapMs, batchMs) };
    if (now - ageMs < (side === "changed" ? (life.appliedAt ?? Infinity) : life.since)) return;
    if (!watched.frames && this.#timed[side]++ >= MAX_TIMED_LIVES) return;
    if (!watched.frames || watched.frames.tally.count > MAX_FRAMES)
      watched.frames = { tally: new Tally(), totalMs: 0, rankedAt: 0 };
    for (let i = 0; i < framesMs.length; i++) watched.frames.tally.add(Math.round((framesMs[i] ?? 0) * 10) / 10);
    watched.frames.totalMs += batchMs;
    const { tally, totalMs, rankedAt } = watched.frames;
    if ((tally.count < MIN_FRAMES && totalMs < MIN_FRAMES_MS) || tally.count < 1.25 * rankedAt) return;
    watched.frames.rankedAt = tally.count;
    life.p95Ms = tally.stats()?.p95;
  }

  #add(life: Life, side: Side): Watched {
    const watched = { life, side, sessions: new Set([life.session]) };
    this.#lives[side].add(life);
    this.#open.set(life.device, watched);
    return watched;
  }

  /**
   * Makes room for a new life by dropping the oldest one whose device has long been down. In a fleet whose players come
   * and go, the sample then stays current.
   */
  #makeRoom(side: Side): boolean {
    const lives = this.#lives[side];
    if (lives.size < MAX_LIVES) return true;
    for (const life of lives) {
      if (!life.down || life.seenAt - life.down.at < 10 * this.#graceMs) continue;
      if (this.#open.get(life.device)?.life === life) this.#open.delete(life.device);
      return lives.delete(life);
    }
    return false;
  }
}

function countError(watched: Watched, signal: Signal, now: number): void {
  const { life } = watched;
  watched.errorSeqs ??= new SeenSeqs(MAX_REMEMBERED_SEQS);
  if (!watched.errorSeqs.add(signal)) return;
  life.errors++;
  life.firstErrorAfterMs ??= now - signal.ageMs - life.since;
}
