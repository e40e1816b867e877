import type { UpKind } from "../../shared/protocol/registry.ts";
import type { DeviceClock } from "./device-clock.ts";
import { LEAP_MS } from "./leaps.ts";

/** Messages without a `seq` that keep to real time for this long are not backlog, which would arrive faster. */
const STEADY_MS = 3000;
const JITTER_MS = 500;

/** A message at the `t` that its device meant. */
interface Timed {
  kind: UpKind;
  seq?: number;
  t: number;
  time: number;
}

/** Adds the correction for the session's last fall to `t`. A late message from before that fall is left as it is. */
export function afterFall({ fall, origins }: DeviceClock, session: string, t: number, time: number): number {
  if (fall?.session !== session) return t;
  const leaps = t + fall.byMs > time - (origins.get(session) ?? time) + LEAP_MS;
  return leaps && t >= fall.fromT - LEAP_MS ? t : t + fall.byMs;
}

/**
 * Detects that a session's `t` has jumped back for good (a fall), as when a counter wraps or the device's clock is set
 * back, and tells that from late messages. Uncorrected, all that follows would hide behind the session's highest `t`.
 */
export class Falls {
  /** By kind, the message with the highest `seq`. */
  readonly #newest: Partial<Record<UpKind, { seq: number; t: number }>> = {};
  /** The first of a run of messages without a `seq` that keep to real time, far below the highest `t`. */
  #low?: Timed;

  /** Call this for each message that is placed at its own `t`, with the session's highest `t` before it. */
  hasFallen(message: Timed, highestT: number): boolean {
    const { kind, seq, t, time } = message;
    const newest = this.#newest[kind];
    const isNewest = seq !== undefined && seq > (newest?.seq ?? -1);
    const newestT = newest?.t ?? -Infinity;
    // Changed in place, since an object that lasts until a device's next message is costly to collect.
    if (isNewest && newest) [newest.seq, newest.t] = [seq, t];
    else if (isNewest) this.#newest[kind] = { seq, t };
    if (t >= highestT - LEAP_MS) this.#low = undefined;
    else if (seq !== undefined) return isNewest && t < newestT - LEAP_MS;
    else {
      const low = this.#low ?? message;
      const keepsTime = Math.abs(t - low.t - (time - low.time)) <= JITTER_MS + (time - low.time) / 10;
      this.#low = keepsTime ? low : message;
      return keepsTime && time - low.time >= STEADY_MS;
    }
    return false;
  }
}
