import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useLayoutEffect, useMemo, useRef } from "react";
import { devicePath, sessionPath } from "../../../shared/protocol/topics.ts";
import { onDemand } from "../../ui/on-demand.tsx";
import { useSize } from "../../ui/use-size.ts";
import { type CardSize, cardLayout, GAP_PX, HEAD_PX } from "./card-layout.ts";
import { DeviceCard } from "./device-card.tsx";
import classes from "./fleet.module.css";
import type { FleetDevice } from "./fleet-query.ts";
import { partings, shorten } from "./short-names.ts";
import { useKeptScroll } from "./use-kept-scroll.ts";

const PICTURE_INSET_PX = 8;

/** Loaded on demand, so that the cards do not wait for Three.js. */
const WallCanvas = onDemand(
  async () => (await import("./wall-canvas.tsx")).WallCanvas,
  () => null,
);

interface WallProps {
  devices: FleetDevice[];
  size: CardSize;
  selected: ReadonlySet<string>;
  onToggle(path: string, extend: boolean): void;
}

export function Wall({ devices, size, selected, onToggle }: WallProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const { ref: content, width: wallWidth } = useSize();
  const { columns, width, height, pictureHeight, terse, nameChars, leftOf } = cardLayout(size, wallWidth);
  const rowPx = height + GAP_PX;
  const virtualizer = useVirtualizer({
    count: wallWidth > 0 ? Math.ceil(devices.length / columns) : 0,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowPx,
    // One extra row is rendered, so that Tab can move past the last visible card.
    overscan: 1,
  });
  // The virtualizer does not notice a new estimate.
  useLayoutEffect(() => virtualizer.measure(), [virtualizer, rowPx]);

  const onScroll = useKeptScroll(scroller, wallWidth > 0 && devices.length > 0);
  const places = useMemo(() => partings(devices.map(({ device }) => device)), [devices]);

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
    faded: device.condition !== "live",
  }));
  // As many rows as the wall can ever show, so that a scroll does not resize the canvas.
  const canvasRows = Math.ceil((virtualizer.scrollRect?.height ?? 0) / rowPx) + 1;

  return (
    <div ref={scroller} className={classes.wall} onScroll={onScroll}>
      <div
        ref={content}
        style={{ position: "relative", overflow: "clip", height: virtualizer.getTotalSize() + GAP_PX }}
      >
        <ul className={classes.cards} aria-label="Devices">
          {cards.map(({ device, row, left }) => (
            <DeviceCard
              key={devicePath(device)}
              {...{ device, left, width, height, terse, onToggle }}
              name={shorten(device.device, places.get(device.device) ?? [], nameChars)}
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
