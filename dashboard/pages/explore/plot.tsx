import type { KeyboardEvent, ReactNode } from "react";
import { clamp } from "../../data/span.ts";
import { Chart } from "../../ui/chart/chart.tsx";
import type { Place, PlotData } from "../../ui/chart/plot-data.ts";
import classes from "./explore.module.css";
import { formatFigure } from "./figures.ts";

const MOVES: Record<string, number> = {
  ArrowRight: 1,
  ArrowUp: 1,
  ArrowLeft: -1,
  ArrowDown: -1,
  Home: -Infinity,
  End: Infinity,
};

interface PlotProps {
  data: PlotData;
  /** The index of the place that is marked. */
  picked?: number;
  /** A click beside the points and bars, or a key, picks a place with no series. */
  onPick(place: number, series?: number): void;
}

/** A chart that fills its column, and whose places the keyboard walks through. */
export function Plot({ data, picked, onPick }: PlotProps): ReactNode {
  const { places, series, unit } = data;
  const describe = ({ values, notes }: Place, i: number): string =>
    `${formatFigure(values[i], unit)}${notes?.[i] ? ` (${notes[i]})` : ""}`;

  function onKeyDown(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    if (move === undefined) return;
    event.preventDefault();
    onPick(clamp((picked ?? (move > 0 ? -1 : places.length)) + move, 0, places.length - 1));
  }

  const here = places[picked ?? -1];
  return (
    <Chart
      {...{ data, describe, picked, onPick }}
      className={classes.figure}
      box={{
        style: { flex: 1 },
        role: "slider",
        tabIndex: 0,
        "aria-label": "The chart's chosen point",
        "aria-valuemin": 0,
        "aria-valuemax": places.length - 1,
        "aria-valuenow": picked ?? 0,
        "aria-valuetext": here ? `${here.label}: ${series.map((name, i) => `${name} ${describe(here, i)}`)}` : "None",
        onKeyDown,
      }}
    />
  );
}
