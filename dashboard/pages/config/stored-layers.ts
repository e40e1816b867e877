import type { Layer } from "../../../shared/api/config.ts";
import { listRollouts } from "../../../shared/api/rollouts.ts";
import { emptyLayer, type Scope, scopeName } from "../../../shared/config/layers.ts";
import { useApi } from "../../data/api.ts";

export const findLayer = (layers: readonly Layer[], scope: Scope): Layer =>
  layers.find((layer) => scopeName(layer) === scopeName(scope)) ?? emptyLayer(scope);

/** Why a layer cannot be edited, while a rollout is changing it. */
export function useRolloutLock(game: string, scope: Scope): string | undefined {
  const [last] = useApi(listRollouts, { params: { game } }).data ?? [];
  const locked = last?.state === "running" && scopeName(last) === scopeName(scope);
  return locked ? "A rollout is changing this layer. Finish it or roll it back to edit the layer." : undefined;
}
