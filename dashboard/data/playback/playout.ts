import type { Timeline } from "../../../shared/timeline/timeline.ts";
import { clamp } from "../span.ts";

/** For how long one late batch keeps the buffer large. */
const MEMORY_MS = 5000;
const MARGIN_MS = 25;
/** The buffer's limit, so that one stall does not delay playback for long. A clock that is far behind jumps ahead. */
const MAX_BUFFER_MS = 500;
/** Steps further apart than this are a pause, which no buffer can smooth. */
export const MAX_STEP_MS = 125;
/** The clock corrects itself by running at most this much fast or slow. */
const MAX_SLEW = 0.1;
const CORRECTION_MS = 500;

/** One batch's arrival. An offset is the page's time minus session time. */
interface Arrival {
  untilMs: number;
  /** The smallest offset at which playback would not have run out of steps before this batch came. */
  neededMs: number;
  /** The offset at which the batch's last step would be shown the moment it came. */
  leastMs: number;
}

/** An adaptive jitter buffer: the session time at which to draw live physics so that its motion is even. */
export class Playout {
  #arrivals: Arrival[] = [];
  #newestT = -Infinity;
  #offsetMs = 0;
  #clock?: { nowMs: number; t: number };

  /** Call this as soon as the timeline may have new physics. Older steps from a backlog are ignored. */
  observe(timeline: Timeline, nowMs: number): void {
    const newest = timeline.latestAt("physics", Infinity);
    // The timeline's end has moved back, because the console corrected a wrong `t`. Playback starts afresh.
    if (timeline.endT < this.#newestT) [this.#newestT, this.#arrivals, this.#clock] = [-Infinity, [], undefined];
    if (!newest || newest.endT <= this.#newestT) return;
    const isFirst = this.#newestT === -Infinity;
    const recent = isFirst ? [] : timeline.range("physics", newest.t - MAX_BUFFER_MS);
    const firstT = (recent.find((entry) => entry.t > this.#newestT) ?? newest).t;
    const ranDryAtT = firstT - this.#newestT > MAX_STEP_MS ? firstT : this.#newestT;
    this.#newestT = newest.endT;
    this.#arrivals = this.#arrivals.filter((arrival) => nowMs < arrival.untilMs);
    // The first batch may come from the recording and be of any age, so it counts only until the next.
    const untilMs = isFirst ? nowMs : nowMs + MEMORY_MS;
    this.#arrivals.push({ untilMs, neededMs: nowMs - ranDryAtT, leastMs: nowMs - newest.endT });
    const neededMs = Math.max(...this.#arrivals.map((arrival) => arrival.neededMs));
    const leastMs = Math.min(...this.#arrivals.map((arrival) => arrival.leastMs));
    this.#offsetMs = Math.min(neededMs + MARGIN_MS, leastMs + MAX_BUFFER_MS);
  }

  /** The session time to draw now. It never passes the newest step, and never goes back. */
  timeAt(nowMs: number): number {
    const wantedT = nowMs - this.#offsetMs;
    const { t: lastT, nowMs: lastMs } = this.#clock ?? { t: -Infinity, nowMs };
    const elapsedMs = Math.max(0, nowMs - lastMs);
    const errorMs = wantedT - (lastT + elapsedMs);
    const rate = 1 + clamp(errorMs / CORRECTION_MS, -MAX_SLEW, MAX_SLEW);
    const t = Math.min(errorMs > MAX_BUFFER_MS / 2 ? wantedT : lastT + elapsedMs * rate, this.#newestT);
    this.#clock = { nowMs, t };
    return t;
  }

  /** Whether the clock has steps left to show. */
  get isPlaying(): boolean {
    return (this.#clock?.t ?? -Infinity) < this.#newestT;
  }
}
