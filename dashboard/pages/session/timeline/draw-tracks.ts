import { firstIndex } from "../../../../shared/timeline/track.ts";
import { type Mark, weightOf } from "../../../data/playback/marks.ts";
import type { SessionState } from "../../../data/session-store.ts";
import { lengthOf, type Span } from "../../../data/span.ts";
import { ticksOf } from "../../../ui/chart/ticks.ts";
import type { Colors } from "../../../ui/colors.ts";
import { formatSessionTime } from "../../../ui/format.ts";
import { markLook } from "../mark-looks.ts";
import type { Band } from "./bands.ts";

export const AXIS_PX = 22;
export const LANE_PX = 22;
const TICK_PX = 90;
/** Of the marks within this distance of each other, only the most important is drawn. */
const MARK_PX = 4;

/** The two lanes of marks are the last two. */
export const laneMiddle = (mark: Mark, height: number): number =>
  height - LANE_PX * (mark.type === "event" ? 1.5 : 0.5);

export const marksIn = (marks: readonly Mark[], { from, to }: Span): readonly Mark[] =>
  marks.slice(
    firstIndex(marks, (mark) => mark.t >= from),
    firstIndex(marks, (mark) => mark.t > to),
  );

interface Paint {
  context: CanvasRenderingContext2D;
  width: number;
  height: number;
  colors: Colors;
  xOf(t: number): number;
}

function drawAxis({ context, width, height, colors, xOf }: Paint, view: Span): void {
  const { times, decimals } = ticksOf(view, width / TICK_PX);
  for (const t of times) {
    const x = Math.round(xOf(t));
    context.fillStyle = `${colors.dimmed}26`;
    context.fillRect(x, 5, 1, height);
    context.fillStyle = colors.dimmed;
    const text = formatSessionTime(t, decimals);
    if (x + 5 + context.measureText(text).width < width) context.fillText(text, x + 5, 15);
  }
}

/** Each type has its own hatching, and its name where there is room. */
function drawBands({ context, width, height, colors, xOf }: Paint, bands: Band[]): void {
  const drawn = new Set<string>();
  for (const { type, from, to } of bands) {
    const left = Math.round(Math.max(0, xOf(from)));
    const across = Math.max(2, Math.round(Math.min(width, xOf(to))) - left);
    const place = `${type} ${left} ${across}`;
    if (xOf(to) < 0 || left > width || drawn.has(place)) continue;
    drawn.add(place);
    const color = type === "Gap" ? colors.bad : type === "Trimmed" ? colors.warn : colors.dimmed;
    context.save();
    context.beginPath();
    context.rect(left, AXIS_PX, across, height);
    context.clip();
    context.fillStyle = `${color}${across > 6 ? "14" : "80"}`;
    context.fill();
    context.beginPath();
    const slant = { Gap: height, Trimmed: -height, Paused: 0, "Not sent": height / 2 }[type];
    for (let x = left - Math.abs(slant); across > 6 && x < left + across + Math.abs(slant); x += 8) {
      context.moveTo(x, height);
      context.lineTo(x + slant, 0);
    }
    context.strokeStyle = `${color}38`;
    context.stroke();
    context.fillStyle = color;
    if (across > context.measureText(type).width + 8) context.fillText(type, left + 4, AXIS_PX + 14);
    context.restore();
  }
}

/**
 * Each colour has its own shape: a tick, a triangle or a cross for events, a diamond for config, a square for a
 * command, and a flag for a report.
 */
function drawMark({ context, height, colors, xOf }: Paint, mark: Mark): void {
  const [x, y] = [Math.round(xOf(mark.t)), laneMiddle(mark, height)];
  const color = colors[markLook(mark).tone];
  Object.assign(context, { fillStyle: color, strokeStyle: color, lineWidth: 2 });
  const path = (...points: [number, number][]): void => {
    for (const [i, [dx, dy]] of points.entries()) context[i === 0 ? "moveTo" : "lineTo"](x + dx, y + dy);
  };
  context.beginPath();
  if (mark.level === "error") {
    path([-4, -4], [4, 4]);
    path([-4, 4], [4, -4]);
    context.stroke();
  } else if (mark.isReport) path([-1, 6], [-1, -7], [9, -3], [1, 1], [1, 6]);
  else if (mark.type === "config") path([0, -5.5], [5.5, 0], [0, 5.5], [-5.5, 0]);
  else if (mark.type === "command") context.rect(x - 4, y - 4, 8, 8);
  else if (mark.level === "warn") path([0, -5], [5, 4], [-5, 4]);
  else context.rect(x - 1, y - 4, 2, 8);
  context.fill();
}

function drawMarks(paint: Paint, marks: readonly Mark[], view: Span): void {
  const placeMs = (lengthOf(view) / paint.width) * MARK_PX;
  const weightiest = new Map<number, Mark>();
  for (const mark of marksIn(marks, view)) {
    const place = Math.floor(mark.t / placeMs) * 2 + (mark.type === "event" ? 0 : 1);
    const rival = weightiest.get(place);
    if (!rival || ((mark.level !== rival.level || mark.isReport) && weightOf(mark) > weightOf(rival)))
      weightiest.set(place, mark);
  }
  for (const mark of [...weightiest.values()].sort((a, b) => weightOf(a) - weightOf(b))) drawMark(paint, mark);
}

/** The axis, the bands and the marks: all of the timeline that stays while the cursor moves. */
export function drawTracks(
  canvas: Omit<Paint, "xOf">,
  { view, marks }: Pick<SessionState, "view"> & { marks: readonly Mark[] },
  bands: Band[],
): void {
  const paint = { ...canvas, xOf: (t: number) => ((t - view.from) / lengthOf(view)) * canvas.width };
  paint.context.font = paint.colors.font;
  drawAxis(paint, view);
  drawBands(paint, bands);
  drawMarks(paint, marks, view);
}
