import { clamp, lengthOf, type Span } from "../span.ts";

export const MIN_VIEW_MS = 20;
/** The axis spans at least this, so that a session which has just begun does not fill it. */
const MIN_EXTENT_MS = 10_000;

/** All that the time axis can show of a session. */
export const extentOf = (fromT: number, endT: number): Span => ({
  from: fromT,
  to: Math.max(endT, fromT + MIN_EXTENT_MS),
});

/** The nearest span to `view` that is neither too short nor outside the extent. */
export function fitView(view: Span, extent: Span): Span {
  const lengthMs = clamp(lengthOf(view), MIN_VIEW_MS, lengthOf(extent));
  const from = clamp(view.from, extent.from, extent.to - lengthMs);
  return { from, to: from + lengthMs };
}

/** Zooms by a factor, below 1 for closer, and keeps the time `aboutT` where it is on the screen. */
export function zoomView(view: Span, factor: number, aboutT: number): Span {
  const allowed = Math.max(factor, MIN_VIEW_MS / lengthOf(view));
  return { from: aboutT - (aboutT - view.from) * allowed, to: aboutT + (view.to - aboutT) * allowed };
}

/** Returns `view` if it shows `t`. Otherwise moves it so that `t` stands at `share` of its width. */
export function revealTime(view: Span, t: number, share: number): Span {
  if (view.from <= t && t <= view.to) return view;
  const from = t - lengthOf(view) * share;
  return { from, to: from + lengthOf(view) };
}
