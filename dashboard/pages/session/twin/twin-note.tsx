import { Loader } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { UpKind } from "../../../../shared/protocol/registry.ts";
import { picturesAt } from "../../../../shared/screen/picture-chain.ts";
import { describeError } from "../../../data/api.ts";
import { lackAt } from "../../../data/playback/lacks.ts";
import { MAX_STEP_MS } from "../../../data/playback/playout.ts";
import { useSessionEvery } from "../../../data/session-context.ts";
import type { SessionState } from "../../../data/session-store.ts";
import { momentAt } from "../../../twin/world/moment.ts";
import { useLastKnown } from "../lack-note.tsx";
import classes from "./twin.module.css";

const PERIOD_MS = 100;
/** A load that is quicker than this is not announced. */
const SLOW_MS = 300;
/**
 * How near its end a clip is checked for missing steps. Steps are loaded this far ahead, and few batches are longer.
 */
const LAST_BATCH_MS = 3000;

/** Why the twin at the cursor is incomplete, if it is. */
function gapAt(state: SessionState, kind: UpKind): string | undefined {
  const { timeline, cursorT: t } = state;
  const lack = lackAt(state, kind);
  if (lack) return lack;
  if (kind === "physics" && momentAt(timeline, t)?.inGap)
    return "Gap: steps are missing. This is the last known state.";
  if (kind === "screen" && picturesAt(timeline, t).at(-1) !== timeline.latestAt(kind, t))
    return "Gap: a picture that this one builds on is missing.";
  return undefined;
}

/** Whether the cursor is past the last step of an imported clip, whose last batch of frames can outlast its steps. */
function isPastLastStep({ detail, timeline, cursorT: t, endT }: SessionState): boolean {
  const stepsEndT = timeline.latestAt("physics", Infinity)?.endT ?? Infinity;
  const isCutOff = detail.imported && timeline.latestAt("status", Infinity)?.value.online !== false;
  return isCutOff && t > stepsEndT + MAX_STEP_MS && endT - t < LAST_BATCH_MS;
}

/** A note over a view. Of two views side by side, only the main one reports the device's condition. */
export function TwinNote({ kind, isMain }: { kind: UpKind; isMain: boolean }): ReactNode {
  const { ready, error, gap, isEmpty, isPast } = useSessionEvery(PERIOD_MS, (state) => ({
    ready: state.ready,
    error: state.error,
    gap: state.ready ? gapAt(state, kind) : undefined,
    isEmpty: !state.timeline.latestAt(kind, state.cursorT),
    isPast: kind === "physics" && isPastLastStep(state),
  }));
  const lastKnown = useLastKnown();
  const [wasReady] = useDebouncedValue(ready, SLOW_MS);
  const note = (icon: ReactNode, text: string): ReactNode => (
    <div role="status" className={classes.note} data-gap={gap || !ready ? "" : undefined}>
      {icon}
      {text}
    </div>
  );
  const warning = <TriangleAlert size={14} color="var(--pt-warn)" />;
  if (!ready && error) return note(warning, `This moment could not be loaded. ${describeError(error)}`);
  if (!ready) return !wasReady && note(<Loader size={14} color="gray" />, "Loading this moment…");
  if (gap) return note(warning, gap);
  const info = <Info size={14} />;
  if (isEmpty) return note(info, `The game had sent no ${kind} by this time.`);
  if (isPast) return note(info, "This is the last known state. The file has no later step.");
  return isMain && lastKnown && note(info, lastKnown);
}
