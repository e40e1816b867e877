const DAY_MS = 86_400_000;
/** The largest plausible `t`: three years. No session lasts so long, and every Unix time in milliseconds is larger. */
const MOST_T = 1e11;
/** A `t` that goes back by less than this is a late message, and never a restart. */
const LEAST_FALL_MS = 1000;

/** Maps a run of implausible `t` values onto the session: `givenT` is placed at `t`, and one unit lasts `unitMs`. */
interface Detour {
  session: string;
  givenT: number;
  t: number;
  unitMs: number;
}

/** Which session a device is in, and how its sessions' time relates to the console's. */
export interface DeviceClock {
  /** The current session. */
  session: string;
  /** The arrival of its last readable message, in Unix milliseconds. */
  lastSeen: number;
  /** True once the device has sent an online status. From then on, only another one changes its current session. */
  sendsStatus: boolean;
  /** For each recent session, the Unix time of `t` = 0, from the message that was least delayed. */
  origins: Map<string, number>;
  detour?: Detour;
  /** The last `t` that the device gave was implausible. */
  strayed?: boolean;
  /** The highest `t` that the device has given in this session, after any correction. */
  reached?: { session: string; t: number };
  /** Set if the device's `t` jumped back after reaching `fromT`. Every later `t` has `byMs` added. */
  fall?: { session: string; fromT: number; byMs: number };
  /** The host's clock has been changed since the last message of the current session. */
  shifted?: boolean;
  /** For a device that names no session: its last `conn`, and the highest `t` that it gave in this session. */
  conn?: string;
  highestT?: number;
  /** It has a new `conn`, and has given no `t` since. */
  reconnected?: boolean;
}

/** Call this when the host's clock has been changed, so that the jump does not count as time that passed. */
export function shiftClock(clock: DeviceClock, byMs: number): void {
  clock.lastSeen += byMs;
  clock.shifted = true;
  for (const [session, origin] of clock.origins) clock.origins.set(session, origin + byMs);
}

/**
 * The highest plausible `t` of a session at a time. Backlog and simulations arrive faster than they were played, so the
 * current session gets a day to spare, and an ended one a year.
 */
export function mostT(clock: DeviceClock | undefined, session: string, time: number): number {
  const origin = clock?.origins.get(session);
  if (origin === undefined) return MOST_T;
  return Math.max(0, time - origin) + (session === clock?.session ? DAY_MS : 365 * DAY_MS);
}

/** If `t` looks like the present as a Unix time, returns the length of its unit in milliseconds: 1,000 or 1. */
export function unixUnitMs(t: number, time: number): number | undefined {
  // If the host's clock says 1970, every small `t` would look like a Unix time.
  if (time < MOST_T) return undefined;
  return [1000, 1].find((unitMs) => Math.abs(t * unitMs - time) < (unitMs === 1000 ? 1 : 365) * DAY_MS);
}

/** Places an implausible `t` at its time of arrival. Later values near it keep their distance from it. */
export function onDetour(clock: DeviceClock, session: string, givenT: number, time: number): number {
  const arrivalT = Math.max(0, time - (clock.origins.get(session) ?? time));
  const known = clock.detour?.session === session ? clock.detour : undefined;
  const t = known && known.t + (givenT - known.givenT) * known.unitMs;
  if (t !== undefined && givenT !== known?.givenT && Math.abs(t - arrivalT) < DAY_MS) return t;
  const unitMs = unixUnitMs(givenT, time);
  // One stray value must not disturb the mapping of a device that sends Unix times.
  if (!known || unitMs || !unixUnitMs(known.givenT, time))
    clock.detour = { session, givenT, t: arrivalT, unitMs: unitMs ?? 1 };
  return arrivalT;
}

/** Whether a device that names no session has restarted, judging by its `t`. Call it for each of its messages. */
export function hasRestarted(
  clock: DeviceClock,
  message: { t?: number; seq?: number; conn?: string },
  time: number,
): boolean {
  const { t, seq = 0, conn } = message;
  if (conn !== undefined && conn !== clock.conn) Object.assign(clock, { conn, reconnected: true });
  if (t === undefined) return false;
  const { highestT = 0, reconnected } = clock;
  clock.reconnected = false;
  if (reconnected) return t < highestT;
  // Without a new `conn`, believe a restart only if the device was silent for at least as long as its new `t`.
  return seq === 0 && t < highestT - LEAST_FALL_MS && time - clock.lastSeen >= Math.max(t, LEAST_FALL_MS);
}
