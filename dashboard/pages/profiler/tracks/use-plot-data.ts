import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Span } from "../../../../shared/analysis/span.ts";
import { getOverview } from "../../../../shared/api/profiles.ts";
import { sessionPath } from "../../../../shared/protocol/topics.ts";
import { api, useApi } from "../../../data/api.ts";
import { fetchTimeline } from "../../../data/entries.ts";
import { useSession, useSessionEvery } from "../../../data/session-context.ts";
import type { SessionState } from "../../../data/session-store.ts";
import { holds, lengthOf } from "../../../data/span.ts";
import { useStamp } from "../use-range.ts";
import type { PlotData } from "./plot.ts";

/** A view up to this long loads its own frames if it is away from the cursor. A longer one uses the overview. */
const MAX_DETAILED_MS = 40_000;
const OVERVIEW_STEPS = 2000;
const MIN_REFRESH_MS = 5000;

/** A span around the view that stays the same while the view moves a little. */
function roundOut(view: Span): Span {
  const gridMs = 2 ** Math.ceil(Math.log2(Math.max(lengthOf(view) / 4, 1000)));
  return { from: Math.floor(view.from / gridMs) * gridMs, to: (Math.floor(view.to / gridMs) + 1) * gridMs };
}

/** Loads what the tracks need for the view. Returns a function that picks the right data for a session's state. */
export function usePlotData(): (state: SessionState) => PlotData {
  const key = useSession((state) => state.key);
  const view = useSessionEvery(150, (state) => state.view);
  const isLoaded = useSessionEvery(
    150,
    ({ view, loaded, endT }) => holds(loaded, view.from) && holds(loaded, Math.min(view.to, endT)),
  );
  const nearCursor = useSessionEvery(
    150,
    ({ view, cursorT }) => holds(view, cursorT) && lengthOf(view) < MAX_DETAILED_MS / 2,
  );
  const span = roundOut(view);

  // Refetched, because a live session grows and a device's backlog may fill any gap.
  const refetchInterval = Math.max(MIN_REFRESH_MS, lengthOf(span) / OVERVIEW_STEPS);
  const query = { ...span, steps: OVERVIEW_STEPS };
  const { data: overview } = useApi(getOverview, { params: key, query }, { keepPrevious: true, refetchInterval });

  const stamp = useStamp();
  const wantsFrames = !isLoaded && !nearCursor && lengthOf(view) <= MAX_DETAILED_MS;
  const { data: away } = useQuery({
    queryKey: ["frames", sessionPath(key), span, stamp],
    queryFn: async ({ signal }) => ({
      timeline: await fetchTimeline(api, key, { ...span, kinds: ["profile", "zones"] }, signal),
      detailed: span,
    }),
    enabled: wantsFrames,
    placeholderData: keepPreviousData,
    structuralSharing: false,
    gcTime: 0,
  });

  return useMemo(
    () =>
      ({ timeline, loaded, endT, view }) => {
        if (wantsFrames && away && holds(away.detailed, view.from)) return { overview, ...away };
        // The last step of the overview reaches past the session's end, where there is nothing to draw.
        return { overview, timeline, detailed: { from: loaded.from, to: loaded.to >= endT ? Infinity : loaded.to } };
      },
    [overview, away, wantsFrames],
  );
}
