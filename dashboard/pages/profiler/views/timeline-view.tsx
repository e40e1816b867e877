import { Group, Text } from "@mantine/core";
import { ChartGantt, Maximize2, ZoomIn, ZoomOut } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { codeIn, describeFunction } from "../../../../shared/analysis/code-calls.ts";
import { type Frame, frameAfter, frameAt } from "../../../../shared/analysis/frames.ts";
import type { Span } from "../../../../shared/analysis/span.ts";
import { counted, inPercent } from "../../../../shared/analysis/words.ts";
import { useSession } from "../../../data/session-context.ts";
import { clamp, lengthOf } from "../../../data/span.ts";
import { useColors } from "../../../ui/colors.ts";
import { Empty } from "../../../ui/empty.tsx";
import { formatMs } from "../../../ui/format.ts";
import { IconButton } from "../../../ui/icon-button.tsx";
import { useCanvas } from "../../../ui/use-canvas.ts";
import { useWheel } from "../../../ui/use-wheel.ts";
import classes from "../profiler.module.css";
import { useFrame } from "../use-frame.ts";
import { useOriginalCode } from "../use-original-code.ts";
import { useTargetMs } from "../use-target.ts";
import { type Box, boxAt, drawFlames, type FlameLayout, layOut } from "./flame-chart.ts";
import { FrameBar, NoFrame } from "./frame-bar.tsx";

const MIN_VIEW_MS = 0.01;

const padded = (from: number, ms: number): Span => ({
  from: from - 0.03 * ms,
  to: from + Math.max(1.03 * ms, MIN_VIEW_MS),
});

/** From the frame's start to the end of its last zone. A quick frame is mostly idle, so its zones would be slivers. */
function workOf({ boxes }: FlameLayout): Span {
  const own = boxes.filter((box) => !box.faint);
  const from = own.reduce((least, box) => Math.min(least, box.t), 0);
  return padded(from, own.reduce((most, box) => Math.max(most, box.t + box.ms), 0) - from);
}

function describeBox({ name, called, samples, ms, t, thread }: Box, { frameMs }: FlameLayout): string {
  const title = called ? describeFunction(called) : name;
  if (samples !== undefined)
    return `${title}: ${counted(samples, "sample")} in a row from ${formatMs(t)}, so roughly ${Math.round(ms)} ms`;
  const share = inPercent(ms / (frameMs || 1));
  return `${title}: ${formatMs(ms)} from ${formatMs(t)}${called ? "" : ` on ${thread}`}, ${share} of the frame`;
}

function FlameChart({ layout }: { layout: FlameLayout }): ReactNode {
  const colors = useColors();
  const targetMs = useTargetMs();
  const [zoomed, setZoomed] = useState<Span>();
  const [hovered, setHovered] = useState<Box>();
  const view = zoomed ?? workOf(layout);
  const canvas = useCanvas((context, width) => drawFlames(context, width, { layout, view, targetMs, hovered, colors }));

  const msPerPx = (): number => lengthOf(view) / (canvas.current?.clientWidth ?? 1);
  const under = ({ nativeEvent: { offsetX, offsetY } }: MouseEvent): Box | undefined =>
    boxAt(layout, view.from + offsetX * msPerPx(), 3 * msPerPx(), offsetY);
  function zoom(factor: number, aboutT = view.from + lengthOf(view) / 2): void {
    const allowed =
      clamp(lengthOf(view) * factor, MIN_VIEW_MS, 3 * Math.max(layout.frameMs, targetMs)) / lengthOf(view);
    setZoomed({ from: aboutT - (aboutT - view.from) * allowed, to: aboutT + (view.to - aboutT) * allowed });
  }
  useWheel(canvas, ({ deltaY, offsetX }) => zoom(Math.exp(deltaY / 400), view.from + offsetX * msPerPx()));

  return (
    <>
      <canvas
        ref={canvas}
        className={classes.flames}
        style={{ height: layout.height }}
        role="img"
        aria-label={`Flame chart of the threads ${layout.threads.map((thread) => thread.name).join(", ")}. The Hierarchy view lists the same zones.`}
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setHovered(under(event));
        }}
        onPointerMove={(event) => {
          const shiftMs = event.movementX * msPerPx();
          if (event.buttons === 1) setZoomed({ from: view.from - shiftMs, to: view.to - shiftMs });
          else setHovered(under(event));
        }}
        onDoubleClick={(event) => {
          const box = under(event);
          setZoomed(box && padded(box.t, box.ms));
        }}
      />
      <Group gap={0} wrap="nowrap" align="start">
        <Text size="xs" c={hovered ? undefined : "dimmed"} flex={1} pt={5} className={classes.wraps}>
          {hovered
            ? describeBox(hovered, layout)
            : `${layout.ticks.length > 0 ? "Dashed boxes are estimates from the samples at the ticks. " : ""}Scroll to zoom, drag to pan, double-click a zone to fit it.`}
        </Text>
        <IconButton icon={ZoomIn} label="Zoom in on the frame" onClick={() => zoom(0.5)} />
        <IconButton icon={ZoomOut} label="Zoom out of the frame" onClick={() => zoom(2)} />
        <IconButton
          icon={Maximize2}
          label="Fit the frame's zones"
          disabled={!zoomed}
          onClick={() => setZoomed(undefined)}
        />
      </Group>
    </>
  );
}

export function NoZones({ isHeld, children }: { isHeld: boolean; children?: ReactNode }): ReactNode {
  if (isHeld) {
    return (
      <Empty icon={ChartGantt} title="Zones were not sent here">
        Detail is on demand. Zones come while the device's page is open, and around an error, a hitch or a report.
      </Empty>
    );
  }
  return (
    <Empty icon={ChartGantt} title="No zones here">
      {children}
      Put twin.profiler.begin("Name") and end() around the parts of your loop.
    </Empty>
  );
}

export function TimelineView(): ReactNode {
  const frame = useFrame();
  return frame ? <FrameTimeline frame={frame} /> : <NoFrame />;
}

function FrameTimeline({ frame }: { frame: Frame }): ReactNode {
  const timeline = useSession((state) => state.timeline);
  const running = useSession((state) => state.live || state.playing);
  const [before, after] = [frameAt(timeline, frame.t - 0.001), frameAfter(timeline, frame.t)];
  const neighbours = [before, after].filter((other): other is Frame => other !== undefined);
  const last = after ?? frame;
  const code = useOriginalCode(codeIn(timeline, { from: (before ?? frame).t, to: last.t + last.ms }));
  const layout = layOut(frame, neighbours, code);
  return (
    <>
      <FrameBar frame={frame} />
      {/* The key resets the zoom for another frame, but not while the cursor is running. */}
      {layout.boxes.length > 0 ? (
        <FlameChart key={running ? "running" : frame.t} layout={layout} />
      ) : (
        <NoZones isHeld={Boolean(frame.batch.held?.[frame.index])}>
          {code.sampling === "on" && "Slow frames show stack samples: click a tall bar below. "}
        </NoZones>
      )}
    </>
  );
}
