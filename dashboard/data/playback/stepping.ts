import type { Timeline } from "../../../shared/timeline/timeline.ts";
import { firstIndex, INSTANT_MS } from "../../../shared/timeline/track.ts";
import { worldOf } from "../../../shared/world/world-steps.ts";
import type { SessionLoader } from "../session-loader.ts";

/** The kinds that a twin is drawn from. */
export type TwinKind = "board" | "physics" | "screen";
export type Direction = 1 | -1;

export { INSTANT_MS };

const FIRST_SEARCH_MS = 250;

const timeAt = (timeline: Timeline, kind: TwinKind, t: number): number | undefined =>
  (kind === "physics" ? worldOf(timeline).stepAt(t) : timeline.latestAt(kind, t))?.t;

async function timeBefore(loader: SessionLoader, kind: TwinKind, t: number): Promise<number | undefined> {
  const shownT = timeAt(await loader.read(kind, { from: t, to: t }), kind, t);
  if (!shownT) return undefined;
  const before = shownT - INSTANT_MS;
  return timeAt(await loader.read(kind, { from: before, to: before }), kind, before);
}

async function timeAfter(loader: SessionLoader, kind: TwinKind, t: number): Promise<number | undefined> {
  for (let from = t + INSTANT_MS; from <= loader.endT; ) {
    // Search ever wider spans, so that a long silence takes few requests.
    const to = from + Math.max(FIRST_SEARCH_MS, (from - t) / 4);
    const timeline = await loader.read(kind, { from, to });
    const [next] = kind === "physics" ? worldOf(timeline).steps(from, to) : timeline.range(kind, from, to);
    if (next) return next.t;
    from = to;
  }
  return undefined;
}

/** The time of the board, physics step, picture or mark beside the one at `t`, however far away it is. */
export async function neighbourTime(
  loader: SessionLoader,
  by: TwinKind | "mark",
  t: number,
  direction: Direction,
): Promise<number | undefined> {
  if (by !== "mark") return direction > 0 ? timeAfter(loader, by, t) : timeBefore(loader, by, t);
  const { all } = loader.marks;
  return all[direction > 0 ? firstIndex(all, (mark) => mark.t > t) : firstIndex(all, (mark) => mark.t >= t) - 1]?.t;
}
