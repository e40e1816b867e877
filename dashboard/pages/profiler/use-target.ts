import { create } from "zustand";
import { DEFAULT_TARGET_FPS, getTarget } from "../../../shared/api/targets.ts";
import { useApi } from "../../data/api.ts";
import { useSession } from "../../data/session-context.ts";

/** Targets that a viewer has typed, by game. A viewer cannot save one, so it lasts until the page is loaded again. */
export const useTriedTargets = create<ReadonlyMap<string, number>>(() => new Map());

/** The game's target frame rate. Undefined until the console has answered. */
export function useTargetFps(): number | undefined {
  const game = useSession((state) => state.key.game);
  const saved = useApi(getTarget, { params: { game } }).data?.fps;
  return useTriedTargets((tried) => tried.get(game)) ?? saved;
}

export const useTargetMs = (): number => 1000 / (useTargetFps() ?? DEFAULT_TARGET_FPS);
