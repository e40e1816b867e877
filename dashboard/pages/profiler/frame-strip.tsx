import { type PointerEvent, type ReactNode, useMemo, useState } from "react";
import { useSession, useSessionStore } from "../../data/session-context.ts";
import { useColors } from "../../ui/colors.ts";
import { formatMs } from "../../ui/format.ts";
import { useCanvas } from "../../ui/use-canvas.ts";
import classes from "./profiler.module.css";
import { useSettings } from "./settings.ts";
import { drawBand, drawFrames, drawLabel } from "./tracks/draw.ts";
import type { Plot } from "./tracks/plot.ts";
import { counterSeries, describeEnds, frameSeries } from "./tracks/series.ts";
import { usePlot } from "./tracks/use-plot.ts";
import { usePlotData } from "./tracks/use-plot-data.ts";
import { useTargetMs } from "./use-target.ts";

const SNAP_PX = 5;

/** Finds a narrow, tall bar near `x` to snap to. One pixel may span minutes, so scrubbing alone could not hit it. */
function spikeNear({ high, peakT }: Plot, x: number): { t: number; ms: number } | undefined {
  let peak = x;
  for (let near = x - SNAP_PX; near <= x + SNAP_PX; near++) if ((high[near] ?? 0) > (high[peak] || 0)) peak = near;
  const ms = high[peak] ?? 0;
  const besideMs = Math.min(high[peak - 2 * SNAP_PX] || Infinity, high[peak + 2 * SNAP_PX] || Infinity);
  return ms > 1.5 * besideMs ? { t: peakT[peak] ?? 0, ms } : undefined;
}

/** The timeline's lane of frame times. */
export function FrameStrip(): ReactNode {
  const store = useSessionStore();
  const pauseAt = useSession((state) => state.pauseAt);
  const colors = useColors();
  const targetMs = useTargetMs();
  const counterName = useSettings((settings) => settings.stripCounter);
  const counter = useMemo(() => counterSeries(counterName ?? ""), [counterName]);
  const dataAt = usePlotData();
  const [framesAt, counterAt] = [usePlot(dataAt, frameSeries), usePlot(dataAt, counter)];
  const [hoverX, setHoverX] = useState<number>();

  const canvas = useCanvas((context, width, height) => {
    const frames = framesAt(store.getState(), width);
    drawFrames(context, frames, height, targetMs, colors);
    const ends = counterName && drawBand(context, counterAt(store.getState(), width), height, colors.good);
    if (ends) drawLabel(context, colors, `${counter.label} ${describeEnds(counter, ends)}`, 6, height - 8, colors.good);
    const hoveredMs = hoverX !== undefined && (spikeNear(frames, hoverX)?.ms ?? frames.high[hoverX]);
    if (hoveredMs)
      drawLabel(context, colors, formatMs(hoveredMs), Math.min(hoverX + 12, width - 56), height / 2, colors.text);
  }, store);

  const xOf = (event: PointerEvent): number => Math.floor(event.nativeEvent.offsetX);
  function selectSpike(event: PointerEvent<HTMLCanvasElement>): void {
    const spike = spikeNear(framesAt(store.getState(), event.currentTarget.clientWidth), xOf(event));
    if (!spike || event.shiftKey || event.button !== 0) return;
    event.stopPropagation();
    pauseAt(spike.t);
  }

  return (
    <canvas
      ref={canvas}
      className={classes.strip}
      role="img"
      aria-label={`Frame times against a target of ${formatMs(targetMs)}`}
      onPointerDown={selectSpike}
      onPointerMove={(event) => setHoverX(xOf(event))}
      onPointerLeave={() => setHoverX(undefined)}
    />
  );
}
