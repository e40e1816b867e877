import { type RefCallback, use, useCallback, useState } from "react";
import { useSettled } from "../data/use-settled.ts";
import { Stage } from "./stage.ts";
import { type StageName, StagesContext } from "./stages-context.ts";

interface StageState {
  stage?: Stage;
  /** The browser gives no WebGL 2. */
  unavailable?: boolean;
}

/** A stage, whose canvas fills the element that gets `ref` for as long as that is mounted. */
export function useStage(name: StageName): StageState & { ref: RefCallback<HTMLElement> } {
  const stages = use(StagesContext);
  const [state, setState] = useState<StageState>({});
  // Starting WebGL and compiling the first shaders hold the page's thread, so the page's text comes first.
  const isDue = useSettled() || stages.has(name);
  const ref = useCallback(
    (host: HTMLElement) => {
      if (!isDue) return undefined;
      try {
        // The wall needs no antialiasing, since its shader smooths its own edges.
        const stage = stages.get(name) ?? new Stage({ antialias: name === "twin" });
        stages.set(name, stage);
        host.append(stage.canvas);
        setState({ stage });
        return () => stage.canvas.remove();
      } catch {
        setState({ unavailable: true });
        return undefined;
      }
    },
    [stages, name, isDue],
  );
  return { ...state, ref };
}
