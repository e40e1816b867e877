import { SegmentedControl } from "@mantine/core";
import { Boxes } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TwinKind } from "../../../data/playback/stepping.ts";
import { useStage } from "../../../twin/use-stage.ts";
import { Empty } from "../../../ui/empty.tsx";
import { BoardTwin } from "./board-twin.tsx";
import { BodiesTwin } from "./bodies-twin.tsx";
import classes from "./twin.module.css";
import { TwinNote } from "./twin-note.tsx";

interface TwinPanelProps {
  kind?: TwinKind;
  /** A game may send both. */
  kinds: TwinKind[];
  onKind(kind: TwinKind): void;
}

export function TwinPanel({ kind, kinds, onKind }: TwinPanelProps): ReactNode {
  const { stage, unavailable, ref } = useStage("twin");
  const [overlay, setOverlay] = useState<HTMLCanvasElement | null>(null);
  const choices = kinds.map((value) => ({ value, label: value === "board" ? "Board" : "Bodies" }));
  return (
    <section className={classes.twin} aria-label="Twin">
      <div ref={ref} className={classes.layer} />
      <canvas ref={setOverlay} className={classes.passive} />
      {kind === "board" && <BoardTwin stage={stage} tableOnly={unavailable} />}
      {kind === "physics" && overlay && <BodiesTwin stage={stage} overlay={overlay} />}
      {kind ? (
        <TwinNote kind={kind} noWebGl={unavailable} />
      ) : (
        <div className={classes.layer}>
          <Empty icon={Boxes} title="Nothing to mirror yet">
            The twin appears when the game calls twin.board(), or twin.scene() and twin.physics().
          </Empty>
        </div>
      )}
      {kinds.length > 1 && (
        <SegmentedControl
          className={classes.kinds}
          aria-label="Twin to show"
          data={choices}
          value={kind}
          onChange={onKind}
        />
      )}
    </section>
  );
}
