import { type PointerEvent, type ReactNode, useMemo, useRef } from "react";
import { extentOf } from "../../../data/playback/view.ts";
import { useSession, useSessionEvery, useSessionStore } from "../../../data/session-context.ts";
import { hasKind } from "../../../data/session-store.ts";
import { holds, lengthOf, overlap, percentOf, type Span } from "../../../data/span.ts";
import { useSessionCondition } from "../../../data/use-condition.ts";
import { useColors } from "../../../ui/colors.ts";
import { FaultBoundary } from "../../../ui/fault-boundary.tsx";
import { formatSessionTime } from "../../../ui/format.ts";
import { useCanvas } from "../../../ui/use-canvas.ts";
import { FrameStrip } from "../../profiler/frame-strip.tsx";
import { RefereeMarks } from "../referee.tsx";
import { type Band, bandsOf } from "./bands.ts";
import { AXIS_PX, drawTracks, LANE_PX } from "./draw-tracks.ts";
import classes from "./timeline.module.css";
import { useScrubbing } from "./use-scrubbing.ts";

const FRAMES_PX = 60;

const placeOf = (span: Span, within: Span): { left: string; width: string } => ({
  left: percentOf(span.from, within),
  width: percentOf(within.from + lengthOf(span), within),
});

function Drawing({ bands }: { bands: Band[] }): ReactNode {
  const view = useSession((state) => state.view);
  const marks = useSessionEvery(200, (state) => state.marks.all);
  const colors = useColors();
  const ref = useCanvas((context, width, height) =>
    drawTracks({ context, width, height, colors }, { view, marks }, bands),
  );
  return <canvas ref={ref} className={classes.drawing} />;
}

function Cursor({ isLive }: { isLive: boolean }): ReactNode {
  const { view, cursorT, live, selection } = useSession((state) => state);
  const selected = overlap(selection, view);
  return (
    <>
      {selected && <div className={classes.selection} style={placeOf(selected, view)} />}
      {holds(view, cursorT) && (
        <div className={classes.cursor} data-live={live && isLive} style={{ left: percentOf(cursorT, view) }} />
      )}
    </>
  );
}

/** The time axis. It has no key handlers, since the page's shortcuts move the cursor. */
function Axis(): ReactNode {
  const { cursorT, endT, detail } = useSessionEvery(100, (state) => state);
  return (
    <div
      role="slider"
      data-time-axis
      tabIndex={0}
      aria-label="Timeline"
      aria-valuemin={detail.fromT}
      aria-valuemax={endT}
      aria-valuenow={cursorT}
      aria-valuetext={formatSessionTime(cursorT)}
      style={{ height: AXIS_PX }}
    />
  );
}

/** The whole session, with the part that the tracks show. */
function Overview(): ReactNode {
  const store = useSessionStore();
  const view = useSession((state) => state.view);
  const fromT = useSession((state) => state.detail.fromT);
  const endT = useSession((state) => state.endT);
  const extent = extentOf(fromT, endT);
  const grabbedMs = useRef<number>(undefined);
  function timeOf({ currentTarget, clientX }: PointerEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    return extent.from + ((clientX - left) / width) * lengthOf(extent);
  }
  function drag(event: PointerEvent): void {
    if (grabbedMs.current !== undefined) store.getState().pan(timeOf(event) - grabbedMs.current);
  }
  function grab(event: PointerEvent): void {
    event.currentTarget.setPointerCapture(event.pointerId);
    grabbedMs.current = holds(view, timeOf(event)) ? timeOf(event) - view.from : lengthOf(view) / 2;
    drag(event);
  }
  function release(): void {
    grabbedMs.current = undefined;
  }
  return (
    <div className={classes.overview} onPointerDown={grab} onPointerMove={drag} onLostPointerCapture={release}>
      <div className={classes.thumb} style={placeOf(view, extent)} />
    </div>
  );
}

function Scrubber({ children }: { children: ReactNode }): ReactNode {
  const detail = useSession((state) => state.detail);
  const bands = useMemo(() => bandsOf(detail), [detail]);
  const condition = useSessionCondition();
  const { ref, handlers, hint } = useScrubbing(bands);
  return (
    <div ref={ref} className={classes.tracks} {...handlers}>
      {children}
      <Drawing bands={bands} />
      <Cursor isLive={condition === "live"} />
      {hint && (
        <div className={classes.hint} style={{ left: `${hint.share * 100}%`, translate: `${-hint.share * 100}%` }}>
          {hint.text}
        </div>
      )}
    </div>
  );
}

export function Tracks(): ReactNode {
  const hasFrames = useSession((state) => hasKind(state, "profile"));
  return (
    <div className={classes.body}>
      <div className={classes.names} style={{ paddingTop: AXIS_PX }}>
        {hasFrames && <div style={{ height: FRAMES_PX }}>Frames</div>}
        <div style={{ height: LANE_PX }}>Events</div>
        <div style={{ height: LANE_PX }}>Control</div>
      </div>
      <Scrubber>
        <Axis />
        {hasFrames && (
          <div className={classes.lane} style={{ height: FRAMES_PX }}>
            <FaultBoundary>
              <FrameStrip />
            </FaultBoundary>
          </div>
        )}
        <div className={classes.lane} style={{ height: LANE_PX }} />
        <div className={classes.lane} style={{ height: LANE_PX }}>
          <RefereeMarks />
        </div>
      </Scrubber>
      <Overview />
    </div>
  );
}
