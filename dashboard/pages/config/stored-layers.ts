import type { Layer, Resolved } from "../../../shared/api/config.ts";
import { listRollouts } from "../../../shared/api/rollouts.ts";
import { emptyLayer, type Scope, scopeName, scopesOf } from "../../../shared/config/layers.ts";
import { useApi } from "../../data/api.ts";

export const findLayer = (layers: readonly Layer[], scope: Scope): Layer =>
  layers.find((layer) => scopeName(layer) === scopeName(scope)) ?? emptyLayer(scope);

/** The layers that a device gets before this one, with a rollout's values if it has those. */
export function layersBelow({ device, tags, layers }: Resolved, scope: Scope): Resolved["layers"] {
  const order = scopesOf(device, tags).map(scopeName);
  return layers.filter((layer) => order.indexOf(scopeName(layer)) < order.indexOf(scopeName(scope)));
}

/** The reason why a layer cannot be edited, if a rollout is changing it. */
export function useRolloutLock(game: string, scope: Scope): string | undefined {
  const [last] = useApi(listRollouts, { params: { game } }).data ?? [];
  const locked = last?.state === "running" && scopeName(last) === scopeName(scope);
  return locked ? "A rollout is changing this layer. Finish it or roll it back to edit the layer." : undefined;
}
