import { type Scope, scopeOf } from "../../../shared/config/layers.ts";

export function configAddress(game: string, scope: Scope = {}, tab?: string): string {
  return `/config?${new URLSearchParams({ game, ...scopeOf(scope), ...(tab && { tab }) })}`;
}
