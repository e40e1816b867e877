import { frameZones, type ZoneCall } from "../../../../shared/analysis/frame-zones.ts";
import type { Frame } from "../../../../shared/analysis/frames.ts";
import type { Span } from "../../../../shared/analysis/span.ts";
import { lengthOf } from "../../../data/span.ts";
import { nameColor } from "../../../twin/name-color.ts";
import type { Colors } from "../../../ui/colors.ts";
import { formatMs } from "../../../ui/format.ts";

const AXIS_PX = 18;
const HEADING_PX = 18;
const ROW_PX = 20;

/** A zone call at its place in the chart. Its `t` counts from the start of the frame in question. */
export interface Box extends ZoneCall {
  y: number;
  /** It belongs to a neighbouring frame. */
  faint: boolean;
}

export interface FlameLayout {
  frameMs: number;
  boxes: Box[];
  threads: { name: string; y: number }[];
  height: number;
}

export function layOut(frame: Frame, neighbours: Frame[]): FlameLayout {
  const calls = [frame, ...neighbours].flatMap((each) =>
    frameZones(each.batch, each.index).map((call) => ({ ...call, t: call.t - frame.t, faint: each !== frame })),
  );
  const rows = new Map<string, number>();
  for (const { thread, depth } of calls) rows.set(thread, Math.max(rows.get(thread) ?? 0, depth + 1));
  const tops = new Map<string, number>();
  let height = AXIS_PX;
  for (const [thread, count] of rows) {
    tops.set(thread, height);
    height += HEADING_PX + count * ROW_PX + 4;
  }
  return {
    frameMs: frame.ms,
    boxes: calls.map((call) => ({ ...call, y: (tops.get(call.thread) ?? 0) + HEADING_PX + call.depth * ROW_PX })),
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
    fill(nameColor(box.name, colors.series) + (isHovered ? "a8" : box.faint ? "28" : "70"));
    if (boxWidth < 16) continue;
    context.save();
    context.beginPath();
    context.rect(left, box.y, boxWidth - 2, ROW_PX);
    context.clip();
    const full = `${box.name}  ${formatMs(box.ms)}`;
    const fits = context.measureText(full).width < boxWidth - 6;
    text(fits ? full : box.name, left + 3, box.y + ROW_PX / 2, box.faint ? colors.dimmed : colors.text);
    context.restore();
  }
}
