import { clamp, type Span } from "../../data/span.ts";
import { formatSessionTime, shortened } from "../format.ts";
import type { Size } from "../use-size.ts";
import type { Scales } from "./nearest-mark.ts";
import type { PlotData } from "./plot-data.ts";
import { clockTicksOf, ticksOf } from "./ticks.ts";
import { formatExact, valueTicks } from "./value-ticks.ts";

/** No digit of a tick is wider. */
const CHAR_PX = 7;
const TICK_PX = { clock: 130, session: 80 };
const TICK_GAP_PX = 8;
const MARGIN_PX = { top: 8, right: 14, bottom: 20 };
const MOST_TICK_CHARS = 16;
const LEAST_SLANTED_BAND_PX = 16;
/** Counts that reach this far get whole ticks. */
const LEAST_TOP_COUNT = 3;

interface Tick {
  px: number;
  text: string;
}

/** Where a chart's parts stand, in pixels from its top left corner. */
export interface Axes extends Scales {
  area: { left: number; right: number; top: number; bottom: number };
  xTicks: Tick[];
  yTicks: Tick[];
  isSlanted: boolean;
}

interface Ruler {
  span: Span;
  ticks: { at: number; text: string }[];
}

const textPx = (text: string): number => CHAR_PX * text.length;
const longestPx = ({ ticks }: Ruler): number => Math.max(0, ...ticks.map(({ text }) => textPx(text)));

const roundRuler = (values: number[], format: (value: number) => string): Ruler => ({
  span: { from: values[0] ?? 0, to: values.at(-1) ?? 1 },
  ticks: values.map((at) => ({ at, text: format(at) })),
});

function yRuler({ places, fromZero, unit = "" }: PlotData): Ruler {
  const numbers = places.flatMap(({ values }) => values.filter((value) => typeof value === "number"));
  if (fromZero && numbers.every(Number.isInteger)) numbers.push(LEAST_TOP_COUNT);
  return roundRuler(valueTicks(numbers, fromZero), (value) => `${formatExact(value)}\u00a0${unit}`.trim());
}

function xRuler({ axis, places, span: given }: PlotData, width: number): Ruler {
  if (axis === "category") {
    const ticks = places.map(({ x, tick = "" }) => ({ at: x, text: shortened(tick, MOST_TICK_CHARS) }));
    return { span: { from: -0.5, to: places.length - 0.5 }, ticks };
  }
  const span = given ?? { from: places[0]?.x ?? 0, to: places.at(-1)?.x ?? 0 };
  if (axis === "number") return roundRuler(valueTicks([span.from, span.to]), formatExact);
  const count = Math.max(3, width / TICK_PX[axis]);
  if (axis === "clock") {
    const { times, format } = clockTicksOf(span, count);
    return { ...roundRuler(times, format), span };
  }
  const { times, decimals } = ticksOf(span, count);
  return { ...roundRuler(times, (t) => formatSessionTime(t, decimals)), span };
}

/** A span of one value has it in the middle. The halves keep the length of the widest span finite. */
const scaleOf =
  ({ from, to }: Span, fromPx: number, toPx: number) =>
  (value: number): number =>
    fromPx + (toPx - fromPx) * (from / 2 === to / 2 ? 0.5 : (value / 2 - from / 2) / (to / 2 - from / 2));

/** Moves the outermost inside the chart, and leaves out each that would touch the one before it. */
function sideBySide(ticks: Tick[], width: number): Tick[] {
  let freePx = -Infinity;
  return ticks.flatMap(({ px: wantedPx, text }) => {
    const halfPx = textPx(text) / 2;
    const px = clamp(wantedPx, halfPx, width - halfPx);
    if (px - halfPx < freePx) return [];
    freePx = px + halfPx + TICK_GAP_PX;
    return { px, text };
  });
}

export function axesOf(data: PlotData, { width, height }: Size): Axes {
  const up = yRuler(data);
  const [left, right] = [14 + longestPx(up), width - MARGIN_PX.right];
  const across = xRuler(data, right - left);
  const bandPx = (right - left) / data.places.length;
  // Names that do not fit side by side are slanted, as long as each has room for a line of text.
  const isCrowded = longestPx(across) + TICK_GAP_PX > bandPx && bandPx >= LEAST_SLANTED_BAND_PX;
  const isSlanted = data.axis === "category" && data.isNamed === true && isCrowded;
  const [top, bottom] = [MARGIN_PX.top, height - MARGIN_PX.bottom - (isSlanted ? 0.7 * longestPx(across) : 0)];
  const [x, y] = [scaleOf(across.span, left, right), scaleOf(up.span, bottom, top)];
  const xTicks = across.ticks.map(({ at, text }) => ({ px: x(at), text }));
  return {
    x,
    y,
    area: { left, right, top, bottom },
    xTicks: isSlanted ? xTicks : sideBySide(xTicks, width),
    yTicks: up.ticks.map(({ at, text }) => ({ px: y(at), text })),
    isSlanted,
  };
}
