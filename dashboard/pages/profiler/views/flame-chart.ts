import { type Code, sampledCalls } from "../../../../shared/analysis/code-calls.ts";
import { CALLBACKS_LANE, SAMPLES_LANE } from "../../../../shared/analysis/export/trace-events.ts";
import { frameZones, type ZoneCall } from "../../../../shared/analysis/frame-zones.ts";
import type { Frame } from "../../../../shared/analysis/frames.ts";
import type { Span } from "../../../../shared/analysis/span.ts";
import { counted } from "../../../../shared/analysis/words.ts";
import type { CodeFunction } from "../../../../shared/kinds/profile/code-run.ts";
import { lengthOf } from "../../../data/span.ts";
import { nameColor } from "../../../twin/name-color.ts";
import type { Colors } from "../../../ui/colors.ts";
import { formatMs } from "../../../ui/format.ts";

const AXIS_PX = 18;
const HEADING_PX = 18;
const ROW_PX = 20;
const TICKS_PX = 7;

/** A zone call, a callback or a run of samples, placed in the chart. `t` counts from the chosen frame's start. */
export interface Box extends ZoneCall {
  y: number;
  /** It belongs to a neighbouring frame. */
  faint: boolean;
  called?: CodeFunction;
  /** For a box that comes from stack samples instead of a timing: how many samples it has. */
  samples?: number;
}

export interface FlameLayout {
  frameMs: number;
  boxes: Box[];
  threads: { name: string; y: number }[];
  /** When each sample was taken. */
  ticks: { t: number; y: number }[];
  height: number;
}

function codeCalls({ samples, callbacks }: Code, frame: Frame): Omit<Box, "y">[] {
  const calls =
    samples.length > 0
      ? sampledCalls(samples).map((call) => ({ ...call, thread: SAMPLES_LANE }))
      : callbacks.map((called) => ({ called, depth: 0, t: called.t, ms: called.ms, thread: CALLBACKS_LANE }));
  return calls.map((call) => {
    const t = call.t - frame.t;
    return { ...call, name: call.called.name, t, faint: t + call.ms / 2 < 0 || t >= frame.ms };
  });
}

export function layOut(frame: Frame, neighbours: Frame[], code: Code): FlameLayout {
  const zones = [frame, ...neighbours].flatMap((each) =>
    frameZones(each.batch, each.index).map((call) => ({ ...call, t: call.t - frame.t, faint: each !== frame })),
  );
  const calls = [...zones, ...codeCalls(code, frame)];
  const rows = new Map<string, number>();
  const headingPx = (thread: string): number => HEADING_PX + (thread === SAMPLES_LANE ? TICKS_PX : 0);
  for (const { thread, depth } of calls) rows.set(thread, Math.max(rows.get(thread) ?? 0, depth + 1));
  const tops = new Map<string, number>();
  let height = AXIS_PX;
  for (const [thread, count] of rows) {
    tops.set(thread, height);
    height += headingPx(thread) + count * ROW_PX + 4;
  }
  const ticksTop = tops.get(SAMPLES_LANE);
  return {
    frameMs: frame.ms,
    boxes: calls.map((call) => ({
      ...call,
      y: (tops.get(call.thread) ?? 0) + headingPx(call.thread) + call.depth * ROW_PX,
    })),
    ticks: ticksTop === undefined ? [] : code.samples.map(({ t }) => ({ t: t - frame.t, y: ticksTop + HEADING_PX })),
    threads: [...tops].map(([name, y]) => ({ name, y })),
    height,
  };
}

export const boxAt = ({ boxes }: FlameLayout, t: number, slackMs: number, y: number): Box | undefined => {
  const row = boxes.filter((box) => y >= box.y && y < box.y + ROW_PX);
  const near = (slack: number): Box | undefined => row.find((box) => t >= box.t - slack && t <= box.t + box.ms + slack);
  return near(0) ?? near(slackMs);
};

interface Picture {
  layout: FlameLayout;
  view: Span;
  targetMs: number;
  hovered?: Box;
  colors: Colors;
}

export function drawFlames(context: CanvasRenderingContext2D, width: number, picture: Picture): void {
  const { layout, view, targetMs, hovered, colors } = picture;
  const xOf = (t: number): number => ((t - view.from) / lengthOf(view)) * width;
  const text = (words: string, x: number, y: number, color: string): void => {
    context.fillStyle = color;
    context.fillText(words, x, y);
  };
  context.font = colors.font;
  context.textBaseline = "middle";
  context.fillStyle = `${colors.raised}b0`;
  context.fillRect(xOf(0), AXIS_PX, xOf(layout.frameMs) - xOf(0), layout.height);

  const leastMs = (lengthOf(view) * 60) / width;
  const power = 10 ** Math.floor(Math.log10(leastMs));
  const tickMs = power * ([1, 2, 5].find((factor) => factor * power >= leastMs) ?? 10);
  for (let tick = Math.ceil(view.from / tickMs); tick * tickMs < view.to; tick++) {
    const x = Math.round(xOf(tick * tickMs));
    context.fillStyle = colors.grid;
    context.fillRect(x, 0, 1, layout.height);
    text(`${Number((tick * tickMs).toFixed(3))} ms`, x + 4, AXIS_PX / 2, colors.dimmed);
  }
  context.fillStyle = colors.warn;
  for (let y = AXIS_PX; y < layout.height; y += 6) context.fillRect(Math.round(xOf(targetMs)), y, 1, 3);
  for (const { name, y } of layout.threads) text(name, 4, y + HEADING_PX / 2 + 1, colors.dimmed);
  context.fillStyle = colors.text;
  for (const { t, y } of layout.ticks) context.fillRect(Math.round(xOf(t)), y, 2, TICKS_PX - 2);

  for (const box of layout.boxes) {
    if (box.t > view.to || box.t + box.ms < view.from) continue;
    const left = Math.max(0, xOf(box.t));
    const boxWidth = Math.max(1, Math.min(width, xOf(box.t + box.ms)) - left - 1);
    const fill = (color: string): void => {
      context.fillStyle = color;
      context.fillRect(left, box.y, boxWidth, ROW_PX - 1);
    };
    const isHovered = box.t === hovered?.t && box.y === hovered.y;
    fill(colors.surface);
    const color = nameColor(box.name, colors.series);
    if (box.samples === undefined) fill(color + (isHovered ? "a8" : box.faint ? "28" : "70"));
    else {
      fill(color + (isHovered ? "68" : box.faint ? "10" : "28"));
      context.strokeStyle = color + (box.faint ? "60" : "");
      context.setLineDash([3, 2]);
      context.strokeRect(left + 0.5, box.y + 0.5, boxWidth - 1, ROW_PX - 2);
    }
    if (boxWidth < 16) continue;
    context.save();
    context.beginPath();
    context.rect(left, box.y, boxWidth - 2, ROW_PX);
    context.clip();
    const full = `${box.name}  ${box.samples === undefined ? formatMs(box.ms) : counted(box.samples, "sample")}`;
    const fits = context.measureText(full).width < boxWidth - 6;
    text(fits ? full : box.name, left + 3, box.y + ROW_PX / 2, box.faint ? colors.dimmed : colors.text);
    context.restore();
  }
}
