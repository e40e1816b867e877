import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useState } from "react";
import { sessionPath } from "../../../shared/protocol/topics.ts";
import { useConnection } from "../../data/connection-context.ts";
import { useStage } from "../../twin/use-stage.ts";
import type { Miniatures } from "../../twin/wall/miniature.ts";
import { ScreenMiniatures } from "../../twin/wall/screen-miniatures.ts";
import { type Slot, WallMirror } from "../../twin/wall/wall-mirror.ts";
import { useColors } from "../../ui/colors.ts";
import classes from "./fleet.module.css";
import type { FleetDevice } from "./fleet-query.ts";

/** A row is subscribed to only after this long on the screen, so that a fast scroll subscribes to none. */
const SETTLE_MS = 60;

interface CanvasProps {
  devices: FleetDevice[];
  slots: Slot[];
  top: number;
  height: number;
}

/** The canvas of miniatures. It lies over the visible rows and scrolls with them, so none trails its card. */
export function WallCanvas({ devices, slots, top, height }: CanvasProps): ReactNode {
  const connection = useConnection();
  const colors = useColors();
  const { stage, unavailable, ref } = useStage("wall");
  const [mirror] = useState(() => new WallMirror(colors));

  const show = useEffectEvent((changed: Miniatures) => {
    mirror.take(changed);
    stage?.invalidate();
  });
  const [screens] = useState(() => new ScreenMiniatures());

  useLayoutEffect(() => {
    stage?.show(mirror);
    return () => stage?.show(undefined);
  }, [stage, mirror]);
  useLayoutEffect(() => {
    Object.assign(mirror, { slots, colors });
    stage?.draw();
  }, [stage, mirror, slots, colors]);

  const watch = useEffectEvent(() => {
    for (const holder of [mirror, screens]) holder.keep(new Set(devices.map(sessionPath)));
    connection.watch(
      devices.map(({ game, device, session }) => ({ game, device, session })),
      (changed) => screens.take(changed, show),
    );
  });
  const watched = stage && devices.map(sessionPath).sort().join();
  useEffect(() => {
    const timer = watched === undefined ? undefined : setTimeout(watch, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [watched]);
  useEffect(() => () => connection.watch([]), [connection]);
  useEffect(() => () => screens.keep(new Set()), [screens]);

  if (unavailable) {
    return (
      <p role="status" className={classes.note}>
        This browser gives no WebGL 2, so the miniatures are not drawn. Turn on hardware acceleration.
      </p>
    );
  }
  return <div ref={ref} className={classes.canvas} style={{ top, height }} />;
}
