import type { Layer } from "../../../shared/api/config.ts";
import { listRollouts } from "../../../shared/api/rollouts.ts";
import { type Scope, scopeName, scopeOf } from "../../../shared/config/layers.ts";
import { useApi } from "../../data/api.ts";

/** A layer that was never set is empty, at version 0. */
export const findLayer = (layers: readonly Layer[], scope: Scope): Layer =>
  layers.find((layer) => scopeName(layer) === scopeName(scope)) ?? { ...scopeOf(scope), values: {}, version: 0 };

/** Why a layer cannot be edited, while a rollout is changing it. */
export function useRolloutLock(game: string, scope: Scope): string | undefined {
  const [last] = useApi(listRollouts, { params: { game } }).data ?? [];
  const locked = last?.state === "running" && scopeName(last) === scopeName(scope);
  return locked ? "A rollout is changing this layer. Finish it or roll it back to edit the layer." : undefined;
}
