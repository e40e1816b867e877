import { useMemo } from "react";
import type { SessionState } from "../../../data/session-store.ts";
import { type Plot, type PlotData, plot } from "./plot.ts";
import type { Series } from "./series.ts";

/** Plots a series, and caches the plot until its data or the view changes. The cursor moves on every frame. */
export function usePlot(
  dataAt: (state: SessionState) => PlotData,
  series: Series,
): (state: SessionState, width: number) => Plot {
  return useMemo(() => {
    let last: { inputs: unknown[]; plot: Plot } | undefined;
    return (state, width) => {
      const inputs = [state.version, state.view, state.loaded, width];
      if (!last || last.inputs.some((input, i) => input !== inputs[i])) {
        last = { inputs, plot: plot(dataAt(state), series, state.view, width) };
      }
      return last.plot;
    };
  }, [dataAt, series]);
}
