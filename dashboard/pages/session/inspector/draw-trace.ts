import { partsOf } from "../../../../shared/values/reading.ts";
import { lengthOf, type Span } from "../../../data/span.ts";
import type { Run } from "../../../data/values/runs.ts";
import { nameColor } from "../../../twin/name-color.ts";
import { ticksOf } from "../../../ui/chart/ticks.ts";
import type { Colors } from "../../../ui/colors.ts";
import { formatSessionTime } from "../../../ui/format.ts";
import { formatPart, formatReading } from "./format-reading.ts";

const AXIS_PX = 15;
/** The room above and below the lines, where their highest and lowest values are written. */
const MARGIN_PX = 14;
const TICK_PX = 80;
const LEAST_TEXT_PX = 16;
/** Colour is never the only thing that tells two lines apart. */
export const DASHES = [[], [5, 2], [2, 2], [7, 2, 2, 2]];

export interface Plot {
  runs: Run[];
  /** The names of the lines, whose index chooses their colour. `undefined` for a hidden line. */
  lines: (string | undefined)[];
  view: Span;
  cursorT: number;
  /** Where messages are missing. */
  gaps: Span[];
  colors: Colors;
}

type Context = CanvasRenderingContext2D;
type ToX = (t: number) => number;

function drawLines(context: Context, { runs, lines, colors }: Plot, x: ToX, height: number): void {
  let [low, high] = [Infinity, -Infinity];
  for (const { value } of runs) {
    for (const [name, part] of Object.entries(partsOf(value) ?? {})) {
      if (lines.includes(name)) [low, high] = [Math.min(low, part), Math.max(high, part)];
    }
  }
  if (low > high) return;
  // Each value is halved first, since the difference of two huge numbers could overflow.
  const share = (value: number): number => (low === high ? 0.5 : (high / 2 - value / 2) / (high / 2 - low / 2));
  context.lineWidth = 1.5;
  context.lineJoin = "round";
  for (const [i, name] of lines.entries()) {
    if (name === undefined) continue;
    context.strokeStyle = colors.series[i % colors.series.length] ?? colors.accent;
    context.setLineDash(DASHES[i % DASHES.length] ?? []);
    context.beginPath();
    let endT: number | undefined;
    for (const { from, to, value } of runs) {
      const part = partsOf(value)?.[name];
      if (typeof part !== "number") continue;
      const y = MARGIN_PX + share(part) * (height - 2 * MARGIN_PX);
      context[endT === from ? "lineTo" : "moveTo"](x(from), y);
      context.lineTo(Math.max(x(to), x(from) + 0.01), y);
      endT = to;
    }
    context.stroke();
  }
  context.setLineDash([]);
  Object.assign(context, { fillStyle: colors.dimmed, textAlign: "left" });
  context.fillText(formatPart(high), 4, (low === high ? height / 2 : MARGIN_PX) - 6.5);
  if (low < high) context.fillText(formatPart(low), 4, height - MARGIN_PX + 7.5);
}

/** Draws each value that is not a number as a band with its text. */
function drawBands(context: Context, { runs, colors, view }: Plot, x: ToX, height: number): void {
  context.textAlign = "left";
  for (const { from, to, value } of runs) {
    if (value === null || partsOf(value)) continue;
    const text = formatReading(value);
    const left = x(Math.max(from, view.from));
    const width = Math.max(1, x(Math.min(to, view.to)) - left);
    context.fillStyle = value === true ? colors.good : value === false ? colors.dimmed : nameColor(text);
    context.globalAlpha = value === false ? 0.12 : 0.3;
    context.fillRect(left, 0, width, height);
    context.globalAlpha = 1;
    if (from > view.from) context.fillRect(left, 0, 1, height);
    if (width < LEAST_TEXT_PX) continue;
    context.save();
    context.beginPath();
    context.rect(left, 0, width - 2, height);
    context.clip();
    context.fillStyle = colors.text;
    context.fillText(text.slice(0, 200), left + 5, height / 2);
    context.restore();
  }
}

export function drawTrace(context: Context, width: number, fullHeight: number, plot: Plot): void {
  const { view, colors, cursorT, gaps } = plot;
  const height = fullHeight - AXIS_PX;
  const x: ToX = (t) => ((t - view.from) / lengthOf(view)) * width;
  Object.assign(context, { font: colors.font, textBaseline: "middle", textAlign: "center" });
  context.fillStyle = colors.background;
  context.fillRect(0, 0, width, height);
  const { times, decimals } = ticksOf(view, width / TICK_PX);
  for (const t of times) {
    context.fillStyle = colors.grid;
    context.fillRect(Math.round(x(t)), 0, 1, height);
    const text = formatSessionTime(t, decimals);
    const half = context.measureText(text).width / 2;
    context.fillStyle = colors.dimmed;
    context.fillText(text, Math.max(half, Math.min(x(t), width - half)), height + AXIS_PX / 2 + 1);
  }
  const shown = { ...plot, runs: plot.runs.filter(({ from, to }) => to >= view.from && from <= view.to) };
  drawBands(context, shown, x, height);
  drawLines(context, shown, x, height);
  Object.assign(context, { fillStyle: colors.warn, globalAlpha: 0.25 });
  for (const { from, to } of gaps) context.fillRect(x(from), 0, Math.max(1, x(to) - x(from)), height);
  Object.assign(context, { fillStyle: colors.text, globalAlpha: 1 });
  if (cursorT <= view.to) context.fillRect(Math.min(Math.round(x(cursorT)), width - 1), 0, 1, height);
}
