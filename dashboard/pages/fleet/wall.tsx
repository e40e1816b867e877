import { useElementSize } from "@mantine/hooks";
import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { devicePath, sessionPath } from "../../../shared/protocol/topics.ts";
import { useLink } from "../../data/link-context.ts";
import { useStage } from "../../twin/use-stage.ts";
import type { Slot } from "../../twin/wall/wall-mirror.ts";
import { WallMirror } from "../../twin/wall/wall-mirror.ts";
import { useColors } from "../../ui/colors.ts";
import { type CardSize, cardLayout, GAP_PX, HEAD_PX } from "./card-layout.ts";
import { DeviceCard } from "./device-card.tsx";
import classes from "./fleet.module.css";
import type { FleetDevice } from "./fleet-query.ts";

/** Rows that only fly past in a scroll are not subscribed to. */
const SETTLE_MS = 60;
const PICTURE_INSET_PX = 8;

interface CanvasProps {
  devices: FleetDevice[];
  slots: Slot[];
  top: number;
  height: number;
}

/** It lies over the rows on the screen and scrolls with them, so a miniature never trails its card. */
function WallCanvas({ devices, slots, top, height }: CanvasProps): ReactNode {
  const link = useLink();
  const colors = useColors();
  const { stage, unavailable, ref } = useStage(false);
  const [mirror] = useState(() => new WallMirror(colors));

  useLayoutEffect(() => stage?.show(mirror), [stage, mirror]);
  useLayoutEffect(() => {
    Object.assign(mirror, { slots, colors });
    stage?.draw();
  }, [stage, mirror, slots, colors]);

  const watch = useEffectEvent(() => {
    mirror.keep(new Set(devices.map(sessionPath)));
    link.watch(
      devices.map(({ game, device, session }) => ({ game, device, session })),
      (changed) => {
        mirror.take(changed);
        stage?.invalidate();
      },
    );
  });
  const watched = stage && devices.map(sessionPath).sort().join();
  useEffect(() => {
    const timer = watched === undefined ? undefined : setTimeout(watch, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [watched]);
  useEffect(() => () => link.watch([]), [link]);

  if (unavailable) {
    return (
      <p role="status" className={classes.note}>
        This browser gives no WebGL 2, so the miniatures are not drawn. Turn on hardware acceleration.
      </p>
    );
  }
  return <canvas ref={ref} className={classes.canvas} style={{ top, height }} />;
}

interface WallProps {
  devices: FleetDevice[];
  size: CardSize;
  selected: ReadonlySet<string>;
  onToggle(path: string, extend: boolean): void;
}

export function Wall({ devices, size, selected, onToggle }: WallProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const { ref: content, width: wallWidth } = useElementSize();
  const { columns, width, height, pictureHeight, terse, leftOf } = cardLayout(size, wallWidth);
  const rowPx = height + GAP_PX;
  const virtualizer = useVirtualizer({
    count: wallWidth > 0 ? Math.ceil(devices.length / columns) : 0,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowPx,
    // One more row of cards lets Tab walk on past the edge.
    overscan: 1,
  });
  // The virtualizer does not notice a new estimate.
  useLayoutEffect(() => virtualizer.measure(), [virtualizer, rowPx]);

  const rows = virtualizer.getVirtualItems();
  const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {};
  const cards = rows.flatMap(({ index: row }) =>
    devices.slice(row * columns, (row + 1) * columns).map((device, column) => ({ device, row, left: leftOf(column) })),
  );
  const seen = cards.filter(({ row }) => startIndex <= row && row <= endIndex);
  const slots = seen.map(({ device, row, left }) => ({
    path: sessionPath(device),
    x: left + PICTURE_INSET_PX,
    y: (row - startIndex) * rowPx + HEAD_PX,
    width: width - 2 * PICTURE_INSET_PX,
    height: pictureHeight,
    faded: !device.online,
  }));
  // As many rows as the wall can ever show, so that a scroll does not resize the canvas.
  const canvasRows = Math.ceil((virtualizer.scrollRect?.height ?? 0) / rowPx) + 1;

  return (
    <div ref={scroller} className={classes.wall}>
      <div
        ref={content}
        style={{ position: "relative", overflow: "clip", height: virtualizer.getTotalSize() + GAP_PX }}
      >
        <ul className={classes.cards} aria-label="Devices">
          {cards.map(({ device, row, left }) => (
            <DeviceCard
              key={devicePath(device)}
              {...{ device, left, width, height, terse, onToggle }}
              top={row * rowPx}
              selected={selected.has(devicePath(device))}
            />
          ))}
        </ul>
        <WallCanvas
          devices={seen.map(({ device }) => device)}
          slots={slots}
          top={startIndex * rowPx}
          height={canvasRows * rowPx}
        />
      </div>
    </div>
  );
}
