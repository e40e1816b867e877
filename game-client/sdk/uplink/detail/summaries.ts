import type { Profile } from "../../../../shared/kinds/profile.ts";
import { groupBy } from "../../../../shared/protocol/group-by.ts";

type Frame = Profile["frames"][number];

/** This is below the 5 s without frames after which the console takes a game for frozen. */
const PERIOD_MS = 4250;

export const spanOf = (frames: readonly Pick<Frame, "t" | "ms">[]): number =>
  (frames.at(-1)?.t ?? 0) + (frames.at(-1)?.ms ?? 0) - (frames[0]?.t ?? 0);

/**
 * Finer CPU and GPU times are noise, and would be a third of a summary's bytes. The error is under 2.5% from 0.2 ms up.
 */
const rounded = (ms?: number): number | undefined => ms && Number(ms.toFixed(ms < 2 ? 2 : 1));

/**
 * Keeps each counter only on the frames with its least and greatest value of each second. The console keeps no more.
 */
function withExtremes(frames: Frame[]): Frame[] {
  const thinned = frames.map((frame) => ({ ...frame, counters: {} as Record<string, unknown> }));
  for (const second of groupBy([...frames.keys()], (i) => Math.floor((frames[i]?.t ?? 0) / 1000)).values()) {
    for (const name of new Set(second.flatMap((i) => Object.keys(frames[i]?.counters ?? {})))) {
      const valueAt = (i: number): number => Number(frames[i]?.counters?.[name]);
      const measured = second.filter((i) => Number.isFinite(valueAt(i))).sort((a, b) => valueAt(a) - valueAt(b));
      const [least, greatest] = [measured[0], measured.at(-1)];
      if (least === undefined || greatest === undefined) continue;
      for (const i of valueAt(least) === valueAt(greatest) ? [least] : [least, greatest])
        Object.assign(thinned[i]?.counters ?? {}, { [name]: valueAt(i) });
    }
  }
  return thinned;
}

/** Gathers frames without their zones, and sends a few seconds of them at a time. */
export class Summaries {
  readonly #send: (summary: Profile, t: number) => void;
  #frames: Frame[] = [];
  /**
   * The next frames go at once, to show that the game is drawing: at the start, after a pause and on a new connection.
   */
  #isNews = true;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(send: (summary: Profile, t: number) => void) {
    this.#send = send;
  }

  /** Adds a batch. Pauses and sampled functions are sent at once, along with the frames gathered so far. */
  add({ frames, pauses = [], code }: Profile, t: number): void {
    for (const { t, ms, cpuMs, gpuMs, counters } of frames)
      this.#frames.push({ t, ms, cpuMs: rounded(cpuMs), gpuMs: rounded(gpuMs), counters });
    // Count in the next batch too, taken to be as long as this one, so that the period is not overrun.
    const spanMs = spanOf(this.#frames) + spanOf(frames);
    const hasCode = Boolean(code?.samples?.length || code?.callbacks?.length);
    const isDue = this.#isNews || pauses.length > 0 || hasCode || spanMs >= PERIOD_MS;
    this.#isNews = pauses.length > 0 || (this.#isNews && frames.length === 0);
    if (isDue) this.flush({ pauses, code }, t);
    else this.#timer ??= setTimeout(() => this.flush(), PERIOD_MS);
  }

  sendNextAtOnce(): void {
    this.#isNews = true;
  }

  flush(rest?: Omit<Profile, "frames">, t = 0): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const frames = withExtremes(this.#frames.splice(0));
    if (frames.length > 0 || rest) this.#send({ ...rest, frames, summary: true }, t);
  }
}
