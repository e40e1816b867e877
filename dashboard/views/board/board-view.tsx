import { Text } from "@mantine/core";
import { Scan, Table2 } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from "react";
import type { Entry } from "../../../shared/timeline/entry.ts";
import { useSession } from "../../data/session-context.ts";
import classes from "../../pages/session/twin/twin.module.css";
import type { BoardMirror } from "../../twin/board/board-mirror.ts";
import { rowsOf } from "../../twin/board/board-motion.ts";
import { FaultBoundary } from "../../ui/fault-boundary.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { onDemand } from "../../ui/on-demand.tsx";
import { useLater } from "../../ui/use-later.ts";
import type { ViewProps } from "../view.ts";
import { BoardGrid } from "./board-grid.tsx";

const BoardCanvas = onDemand(
  async () => (await import("./board-canvas.tsx")).BoardCanvas,
  () => null,
);

/** The board at the cursor. The last one stays while a seek is being loaded. */
function useBoardEntry(): Entry<"board"> | undefined {
  const atCursor = useSession((state) => state.ready && state.timeline.latestAt("board", state.cursorT));
  const [shown, setShown] = useState(atCursor || undefined);
  if (atCursor !== false && atCursor !== shown) setShown(atCursor);
  return shown;
}

/** The canvas is mounted later, so that the score and the table do not wait for Three.js or WebGL to start. */
function DrawnBoard(props: Omit<ComponentProps<typeof BoardCanvas>, "cols" | "rows">): ReactNode {
  const board = useBoardEntry()?.value;
  const hasBegun = useLater(board !== undefined);
  useEffect(BoardCanvas.preload, []);
  return hasBegun && <BoardCanvas {...props} cols={board?.cols ?? 0} rows={board ? rowsOf(board) : 0} />;
}

function BoardState({ showTable }: { showTable: boolean }): ReactNode {
  const entry = useBoardEntry();
  if (!entry) return null;
  const board = entry.value;
  const caption = [
    `${board.cols} × ${rowsOf(board)}`,
    entry.seq !== undefined && `board ${entry.seq}`,
    board.move,
    board.state,
  ];
  return (
    <>
      {board.score !== undefined && (
        <div className={classes.score}>
          <Text size="xs" c="dimmed" aria-hidden>
            Score
          </Text>
          <Text component="output" aria-label="Score" aria-live="off" fz={26} fw={650} lh={1.1} display="block">
            {board.score}
          </Text>
        </div>
      )}
      <span className={classes.caption}>{caption.filter(Boolean).join(" · ")}</span>
      <BoardGrid board={board} visible={showTable} />
    </>
  );
}

export function BoardView({ bare }: ViewProps): ReactNode {
  const [unavailable, setUnavailable] = useState(false);
  const [showTable, setShowTable] = useState(false);
  const mirror = useRef<BoardMirror>(undefined);
  return (
    <>
      <FaultBoundary>
        <DrawnBoard mirror={mirror} onUnavailable={setUnavailable} />
      </FaultBoundary>
      <div hidden={bare}>
        <BoardState showTable={showTable || unavailable} />
        <div className={classes.tools}>
          <IconButton
            icon={Table2}
            label="Show as a table"
            pressed={showTable}
            onClick={() => setShowTable(!showTable)}
          />
          <IconButton icon={Scan} label="Fit the view" onClick={() => mirror.current?.fit()} />
        </div>
      </div>
    </>
  );
}
