import { type RefCallback, useCallback, useState } from "react";
import { Stage } from "./stage.ts";

interface StageState {
  stage?: Stage;
  /** The browser gives no WebGL 2. */
  unavailable?: boolean;
}

/** A stage that lasts as long as the canvas that gets `ref`. */
export function useStage(antialias: boolean): StageState & { ref: RefCallback<HTMLCanvasElement> } {
  const [state, setState] = useState<StageState>({});
  const ref = useCallback(
    (canvas: HTMLCanvasElement) => {
      try {
        const stage = new Stage(canvas, antialias);
        setState({ stage });
        return () => stage.dispose();
      } catch {
        setState({ unavailable: true });
        return undefined;
      }
    },
    [antialias],
  );
  return { ...state, ref };
}
