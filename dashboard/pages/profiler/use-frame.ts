import { type Frame, frameAt } from "../../../shared/analysis/frames.ts";
import { useSession, useSessionEvery } from "../../data/session-context.ts";

/** The frame at the cursor. While the cursor runs, it changes slowly enough to be read. */
export function useFrame(): Frame | undefined {
  const running = useSession((state) => state.live || state.playing);
  const { timeline, cursorT } = useSessionEvery(running ? 500 : 30, (state) => state);
  return frameAt(timeline, cursorT);
}
