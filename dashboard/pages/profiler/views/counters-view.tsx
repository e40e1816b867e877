import { Group, Text } from "@mantine/core";
import { ChartLine, Pin } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { framesIn } from "../../../../shared/analysis/frames.ts";
import { useSession, useSessionEvery, useSessionStore } from "../../../data/session-context.ts";
import type { SessionState } from "../../../data/session-store.ts";
import { lengthOf } from "../../../data/span.ts";
import { useColors } from "../../../ui/colors.ts";
import { Empty } from "../../../ui/empty.tsx";
import { formatSessionTime } from "../../../ui/format.ts";
import { IconButton } from "../../../ui/icon-button.tsx";
import { useCanvas } from "../../../ui/use-canvas.ts";
import classes from "../profiler.module.css";
import { useSettings } from "../settings.ts";
import { drawBand, drawLabel, LABEL_PX } from "../tracks/draw.ts";
import type { PlotData } from "../tracks/plot.ts";
import { counterSeries, describeEnds, inOrder } from "../tracks/series.ts";
import { usePlot } from "../tracks/use-plot.ts";
import { usePlotData } from "../tracks/use-plot-data.ts";

/** A counter that is not read in every frame shows its last value for this long. */
const HOLD_MS = 250;
const REDRAW_MS = 200;

interface TrackProps {
  name: string;
  state: SessionState;
  dataAt(state: SessionState): PlotData;
}

function Track({ name, state, dataAt }: TrackProps): ReactNode {
  const { timeline, cursorT, view } = state;
  const store = useSessionStore();
  const pauseAt = useSession((state) => state.pauseAt);
  const colors = useColors();
  const series = useMemo(() => counterSeries(name), [name]);
  const plotAt = usePlot(dataAt, series);
  const pinned = useSettings((settings) => settings.stripCounter === name);
  const value = framesIn(timeline, { from: cursorT - HOLD_MS, to: cursorT + 0.0005 })
    .map(({ batch, index }) => series.ofFrames(batch)?.[index])
    .findLast(Number.isFinite);

  const canvas = useCanvas((context, width, height) => {
    context.fillStyle = colors.dimmed;
    context.fillRect(Math.round(((cursorT - view.from) / lengthOf(view)) * (width - 1)), 0, 1, height);
    context.translate(0, LABEL_PX);
    const ends = drawBand(context, plotAt(store.getState(), width), height - LABEL_PX, colors.good);
    if (ends) drawLabel(context, colors, describeEnds(series, ends), 4, 1 - LABEL_PX / 2, colors.dimmed);
  });

  return (
    <li>
      <Group gap={6} wrap="nowrap">
        <Text size="xs" flex={1} truncate title={name}>
          {series.label}
        </Text>
        <Text size="xs" fw={600}>
          {value === undefined ? "–" : series.format(value)}
        </Text>
        <IconButton
          icon={Pin}
          label={`Show ${series.label} in the timeline`}
          pressed={pinned}
          onClick={() => useSettings.setState({ stripCounter: pinned ? undefined : name })}
        />
      </Group>
      <canvas
        ref={canvas}
        className={classes.track}
        role="img"
        aria-label={`${series.label} over the visible range`}
        onPointerDown={({ nativeEvent, currentTarget }) =>
          pauseAt(view.from + (nativeEvent.offsetX / currentTarget.clientWidth) * lengthOf(view))
        }
      />
    </li>
  );
}

export function CountersView(): ReactNode {
  const state = useSessionEvery(REDRAW_MS, (state) => state);
  const dataAt = usePlotData();
  const { overview, timeline } = dataAt(state);
  const names = new Set([
    ...(overview?.summaries.flatMap((summary) => summary.counters ?? []) ?? []),
    ...timeline.range("profile").flatMap(({ value }) => [...value.counters.keys()]),
  ]);
  if (names.size === 0) {
    return (
      <Empty icon={ChartLine} title="No counters here">
        Call twin.profiler.counter("enemies", count) in a frame to get a track for it.
      </Empty>
    );
  }
  return (
    <>
      <Text size="xs" c="dimmed">
        {formatSessionTime(state.view.from, 1)} to {formatSessionTime(state.view.to, 1)}, with the values at the cursor
      </Text>
      <ul className={classes.tracks} aria-label="Counters">
        {inOrder(names).map((name) => (
          <Track key={name} name={name} state={state} dataAt={dataAt} />
        ))}
      </ul>
    </>
  );
}
