import { Divider, SegmentedControl } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { ArrowDownToLine, Scan } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import type { HeatCell } from "../../../../shared/heat/cells.ts";
import { useLibrary } from "../../../twin/art/use-library.ts";
import { type CameraPose, HeatMirror, type HeatPicture } from "../../../twin/heat/heat-mirror.ts";
import { useStage } from "../../../twin/use-stage.ts";
import { useAddressState } from "../../../ui/address-state.ts";
import { useColors } from "../../../ui/colors.ts";
import { IconButton } from "../../../ui/icon-button.tsx";
import { NoWebGl } from "../../../views/no-webgl.tsx";
import { onGestures } from "../../../views/world/canvas-gestures.ts";
import twin from "../../session/twin/twin.module.css";
import classes from "./heat.module.css";
import { readPose, writePose } from "./heat-address.ts";

const REST_MS = 250;
const VIEWS = [
  { value: "orbit", label: "Orbit" },
  { value: "top", label: "Top" },
];

interface CanvasProps {
  game: string;
  picture: HeatPicture;
  chosen?: HeatCell;
  /** The cell under the pointer, or the hot spot that has the focus. */
  pointed?: HeatCell;
  onChoose(cell: HeatCell | undefined): void;
  onPoint(cell: HeatCell | undefined): void;
  children: ReactNode;
}

/** The level with its heat, and the camera's buttons. */
export function HeatCanvas({ game, picture, chosen, pointed, onChoose, onPoint, children }: CanvasProps): ReactNode {
  const library = useLibrary(game);
  const colors = useColors();
  const [address, change] = useAddressState();
  const { stage, unavailable, ref } = useStage("twin");
  const [overlay, setOverlay] = useState<HTMLCanvasElement | null>(null);
  const [mirror, setMirror] = useState<HeatMirror>();
  const [isLoading, onLoading] = useState(true);
  const view = address.get("look") === "top" ? "top" : "orbit";
  const camera = address.get("camera");

  // A pose that the camera itself reported is not applied to it again, since it may have moved on since.
  const written = useRef<string>(undefined);
  const onMove = useDebouncedCallback((pose: CameraPose) => {
    written.current = writePose(pose);
    change({ camera: written.current });
  }, REST_MS);
  const choose = useEffectEvent(onChoose);
  const point = useEffectEvent(onPoint);
  useEffect(() => {
    if (!stage || !overlay) return;
    const created = new HeatMirror({ stage, overlay, library, colors, onMove, onLoading });
    const { canvas } = stage;
    const listening = new AbortController();
    const stopGestures = onGestures(canvas, {
      click: (x, y) => choose(created.cellAt(x, y)),
      move: () => point(undefined),
    });
    const hover = (event: PointerEvent): unknown =>
      event.buttons || point(created.cellAt(event.offsetX, event.offsetY));
    canvas.addEventListener("pointermove", hover, listening);
    canvas.addEventListener("pointerleave", () => point(undefined), listening);
    written.current = undefined;
    stage.show(created);
    setMirror(created);
    return () => {
      listening.abort();
      stopGestures();
      stage.show(undefined);
    };
  }, [stage, overlay, library, colors, onMove]);
  useEffect(() => mirror?.show(picture), [mirror, picture]);
  useEffect(() => {
    if (camera !== written.current) mirror?.look(view, readPose(camera));
    written.current = undefined;
  }, [mirror, view, camera]);
  useEffect(() => mirror?.mark(chosen, pointed), [mirror, chosen, pointed]);

  function frame(to: Record<string, string | undefined> = {}): void {
    onMove.cancel();
    change({ ...to, camera: undefined });
    mirror?.look(view);
  }
  return (
    <section className={classes.map} aria-label="Heat map" aria-busy={isLoading && !unavailable}>
      <div ref={ref} className={classes.layer} data-pointing={pointed !== undefined || undefined} />
      <canvas ref={setOverlay} className={classes.overlay} />
      {unavailable && <NoWebGl />}
      <div className={twin.tools}>
        {picture.grid.layers && (
          <>
            <SegmentedControl
              aria-label="Camera"
              bg="transparent"
              p={0}
              data={VIEWS}
              value={view}
              onChange={(name) => frame({ look: name })}
            />
            <Divider orientation="vertical" m={3} />
          </>
        )}
        {!picture.level && (
          <IconButton
            icon={ArrowDownToLine}
            label="Y points down"
            pressed={picture.yDown}
            onClick={() => frame({ y: picture.yDown ? undefined : "down" })}
          />
        )}
        <IconButton icon={Scan} label="Fit the view" onClick={() => frame()} />
      </div>
      {children}
    </section>
  );
}
