import { clamp } from "../../../data/span.ts";
import type { Colors } from "../../../ui/colors.ts";
import { formatMs } from "../../../ui/format.ts";
import { measuredIn, type Plot } from "./plot.ts";

type Context = CanvasRenderingContext2D;

/** Frames that wait for the display's refresh scatter around the target without missing it. */
const TOLERANCE = 1.25;
export const LABEL_PX = 14;

const toneOf = (ms: number, targetMs: number): "accent" | "warn" | "bad" =>
  ms <= TOLERANCE * targetMs ? "accent" : ms <= 2 * TOLERANCE * targetMs ? "warn" : "bad";

/** Text on a patch of the background, so that it can be read over the bars. */
export function drawLabel(context: Context, colors: Colors, text: string, x: number, y: number, color: string): void {
  context.font = colors.font;
  context.textBaseline = "middle";
  context.fillStyle = `${colors.surface}d8`;
  context.fillRect(x - 3, y - LABEL_PX / 2, context.measureText(text).width + 6, LABEL_PX);
  context.fillStyle = color;
  context.fillText(text, x, y + 0.5);
}

/** The scale fits the usual frame. A spike runs off the top, and has its value written beside it. */
export function drawFrames(
  context: Context,
  { low, high }: Plot,
  height: number,
  targetMs: number,
  colors: Colors,
): void {
  const usual = measuredIn(low);
  const topMs = Math.max(2.5 * targetMs, 1.3 * (usual[Math.floor(usual.length * 0.75)] ?? 0));
  const barPx = (ms: number): number => clamp((ms / topMs) * height, 1, height);
  const bar = (x: number, ms: number, alpha: string): void => {
    context.fillStyle = colors[toneOf(ms, targetMs)] + alpha;
    context.fillRect(x, height - barPx(ms), 1, barPx(ms));
  };
  const spikes: { x: number; ms: number }[] = [];
  high.forEach((ms, x) => {
    if (Number.isNaN(ms)) return;
    bar(x, ms, toneOf(ms, targetMs) === "accent" ? "50" : "b0");
    bar(x, low[x] ?? 0, "70");
    if (ms > topMs && ms !== high[x + 1]) spikes.push({ x, ms });
  });

  const targetY = Math.round(height - barPx(targetMs));
  context.fillStyle = colors.dimmed;
  for (let x = 0; x < high.length; x += 6) context.fillRect(x, targetY, 3, 1);
  drawLabel(context, colors, `Target ${Math.round(1000 / targetMs)} fps`, 6, targetY - LABEL_PX / 2 - 1, colors.dimmed);

  const labelled: number[] = [];
  for (const { x, ms } of spikes.sort((a, b) => b.ms - a.ms)) {
    if (labelled.some((other) => Math.abs(other - x) < 70)) continue;
    labelled.push(x);
    const text = formatMs(ms);
    const left = x + 60 < high.length ? x + 6 : x - context.measureText(text).width - 6;
    drawLabel(context, colors, text, left, LABEL_PX / 2 + 1, colors.bad);
  }
}

/** A counter that is read only now and then is joined across a gap of up to this share of the width. */
const BRIDGED_SHARE = 0.02;

/** Draws a counter as a band between each pixel's least and greatest value. Returns the ends of its scale. */
export function drawBand(
  context: Context,
  { low, high }: Plot,
  height: number,
  color: string,
): [number, number] | undefined {
  const [least, most] = [measuredIn(low)[0], measuredIn(high).at(-1)];
  if (least === undefined || most === undefined) return undefined;
  const yOf = (value: number): number =>
    most > least ? 2 + ((most - value) / (most - least)) * (height - 5) : height / 2;
  let last: { x: number; top: number; bottom: number } | undefined;
  high.forEach((value, x) => {
    if (Number.isNaN(value)) return;
    const [top, bottom] = [yOf(value), yOf(low[x] ?? value)];
    const before = last && x - last.x <= BRIDGED_SHARE * high.length ? last : { x: x - 1, top, bottom };
    const [from, to] = [Math.min(top, before.bottom), Math.max(bottom, before.top)];
    context.fillStyle = color;
    context.fillRect(before.x + 1, before.top, x - before.x - 1, 1.5);
    context.fillRect(x, top, 1, 1.5);
    context.fillStyle = `${color}90`;
    context.fillRect(x, from, 1, to - from + 1.5);
    last = { x, top, bottom };
  });
  return [least, most];
}
