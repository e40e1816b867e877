// From the game's thread, a hang and a suspended process look the same: time has passed. A second thread tells them
// apart, since only a suspension stops that one too.
import type { Pause } from "../../../shared/kinds/profile.ts";
import { type RecordedFrame, type UplinkOrder, ZONE_STRIDE } from "../orders.ts";

export const PULSE_MS = 250;
/** A second thread that stands still for this long was suspended, and not merely kept waiting. */
export const STOPPED_MS = 2000;

/** What the second thread has noted, on its own clock: its last pulse, and when its last stop began and ended. */
export interface Pulse {
  lastMs: number;
  stoppedAtMs: number;
  resumedAtMs: number;
}

/** Starts the pulse on the calling thread. A browser's uplink worker is itself the second thread. */
export function startPulse(): Pulse {
  const pulse = { lastMs: performance.now(), stoppedAtMs: 0, resumedAtMs: 0 };
  setInterval(() => {
    const nowMs = performance.now();
    if (nowMs - pulse.lastMs >= STOPPED_MS) [pulse.stoppedAtMs, pulse.resumedAtMs] = [pulse.lastMs, nowMs];
    pulse.lastMs = nowMs;
  }, PULSE_MS);
  return pulse;
}

/** Turns each frame that was spent mostly suspended into a pause. `nowMs` is the order's time on the pulse's clock. */
export function withoutSuspension(order: UplinkOrder, pulse: Pulse, nowMs: number): UplinkOrder {
  if (order.type !== "frames") return order;
  // The second thread may not have run yet since the process was resumed.
  const stop = nowMs - pulse.lastMs >= STOPPED_MS ? [pulse.lastMs, nowMs] : [pulse.stoppedAtMs, pulse.resumedAtMs];
  const [fromT = 0, toT = 0] = stop.map((ms) => order.t + ms - nowMs);
  const wasSuspended = ({ t, ms }: RecordedFrame): boolean =>
    ms >= STOPPED_MS - PULSE_MS && Math.min(t + ms, toT) - Math.max(t, fromT) > ms / 2;
  if (!order.frames.some(wasSuspended)) return order;

  const frames: RecordedFrame[] = [];
  const pauses: Pause[] = [...order.pauses];
  const numbers = new Float64Array(order.numbers.length);
  let [read, written] = [0, 0];
  for (const frame of order.frames) {
    const zones = order.numbers.subarray(read, read + frame.zones * ZONE_STRIDE);
    read += zones.length;
    if (wasSuspended(frame)) pauses.push({ t: frame.t, ms: frame.ms, reason: "suspended" });
    else {
      frames.push(frame);
      numbers.set(zones, written);
      written += zones.length;
    }
  }
  return { ...order, frames, pauses: pauses.sort((a, b) => a.t - b.t), numbers: numbers.subarray(0, written) };
}
