import type { Message } from "../../shared/protocol/message.ts";
import type { Placed } from "../../shared/timeline/entry.ts";

/** A `t` has leapt if it is more than this ahead of the time that has passed in its session. */
export const LEAP_MS = 10_000;
/** A `t` is on time if it is within this of the time that has passed in its session. */
const ON_TIME_MS = 2000;
/** A session that is still on time after this long runs in real time, unlike backlog and simulations. */
const STEADY_MS = 5000;
/** How far the steps or frames of one message may reach past its own `t` in such a session. */
const BATCH_MS = 120_000;

/** A leap that was believed. `origin` is the session's origin before it, and is absent if it was the first message. */
interface Taken {
  message: Message;
  placed: Pick<Placed, "kind" | "seq" | "t">;
  origin?: number;
}

/**
 * A believed leap that the next message has proved wrong, with its corrected `t` and the session's origin without it.
 */
export interface Stray extends Taken {
  origin: number;
}

/**
 * Tells one stray `t` from a session that has really leapt ahead, which only later messages can show. A session that
 * runs in real time is believed only when a second message confirms the leap. Any other session is believed at once,
 * and corrected if its `t` comes back.
 */
export class Leaps {
  readonly session: string;
  /** The origin that the session has kept to, and since when. */
  #line?: { origin: number; since: number };
  #isSteady = false;
  #doubted?: { t: number; aheadMs: number };
  #taken?: Taken;
  /** A correction is costly, so a session gets only one. After that its leaps must be confirmed. */
  #hasStrayed = false;

  constructor(session: string) {
    this.session = session;
  }

  /** Whether to believe a `t`. Call it for each `t` that the device gives. */
  believes(t: number, time: number, origin = time - t): boolean {
    const aheadMs = t - (time - origin);
    if (!this.#line || Math.abs(origin - this.#line.origin) > ON_TIME_MS) this.#line = { origin, since: time };
    if (Math.abs(aheadMs) <= ON_TIME_MS && time - this.#line.since >= STEADY_MS) this.#isSteady = true;
    if (aheadMs <= LEAP_MS) return true;
    const doubted = this.#doubted;
    const goesOn = doubted && t !== doubted.t && Math.abs(aheadMs - doubted.aheadMs) <= LEAP_MS;
    const isDoubted = (this.#isSteady || this.#hasStrayed) && !goesOn;
    this.#doubted = isDoubted ? { t, aheadMs } : undefined;
    this.#isSteady &&= isDoubted;
    return !isDoubted;
  }

  /** The latest time that the steps or frames in a message at `t` may have. */
  reachFrom(t: number, time: number, origin = time): number {
    return this.#isSteady ? Math.max(t, time - origin) + BATCH_MS : Infinity;
  }

  /**
   * Call this for each message placed at its own `t`, with the origin before it. Returns an earlier leap to correct.
   */
  follow(message: Message, placed: Placed, origin: number | undefined): Stray | undefined {
    const { kind, seq, t, endT } = placed;
    // Ignore an offline status, since a will's `t` was fixed at login.
    if (placed.kind === "status" && !placed.value.online) return undefined;
    const taken = this.#taken;
    if (taken && t < taken.placed.t - LEAP_MS) return this.#comeBack(taken, message, placed);
    const canMove = !this.#hasStrayed && t === message.t && endT === t && kind !== "profile" && kind !== "zones";
    const leaps = t - (message.time - (origin ?? message.time)) > LEAP_MS;
    this.#taken = canMove && leaps ? { message, placed: { kind, seq, t }, origin } : undefined;
    return undefined;
  }

  #comeBack({ message, placed, origin }: Taken, { time }: Message, next: Placed): Stray | undefined {
    const isOnTime = origin !== undefined && Math.abs(time - origin - next.t) <= ON_TIME_MS;
    const sinceMs = time - message.time;
    // Backlog and simulations may send one kind after another, each from its start.
    if (next.kind !== placed.kind && !(isOnTime && sinceMs > ON_TIME_MS)) return undefined;
    this.#taken = undefined;
    const isCounted = next.kind === placed.kind && next.seq !== undefined && placed.seq !== undefined;
    if (isCounted ? (next.seq ?? 0) <= (placed.seq ?? 0) : !isOnTime) return undefined;
    this.#hasStrayed = true;
    const moved = { ...message, t: Math.max(0, next.t - sinceMs) };
    return { message: moved, placed, origin: Math.min(origin ?? Infinity, time - next.t) };
  }
}
