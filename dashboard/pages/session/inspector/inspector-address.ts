import type { BodyId } from "../../../../shared/kinds/physics.ts";
import { parseBodyId, type ValueName } from "../../../../shared/values/changes.ts";
import { useAddressState } from "../../../ui/address-state.ts";

/** A limit is needed because each open chart makes its own requests. */
const MAX_OPEN_CHARTS = 8;

/** The charts that are open for a body, a board or watch. The address lists them as `watch.score,body.position`. */
export function useOpenCharts(of: ValueName["of"]): [names: string[], toggle: (name: string) => void] {
  const [query, change] = useAddressState();
  const all = (query.get("charts")?.split(",") ?? []).slice(-MAX_OPEN_CHARTS);
  const keyOf = (name: string): string => `${of}.${name.replaceAll("%", "%25").replaceAll(",", "%2C")}`;
  const names = all
    .filter((key) => key.startsWith(`${of}.`))
    .map((key) =>
      key
        .slice(of.length + 1)
        .replaceAll("%2C", ",")
        .replaceAll("%25", "%"),
    );
  function toggle(name: string): void {
    const others = all.filter((key) => key !== keyOf(name));
    change({ charts: (others.length < all.length ? others : [...all, keyOf(name)].slice(-MAX_OPEN_CHARTS)).join(",") });
  }
  return [names, toggle];
}

/** The selected body, and whether the free camera follows it. The twin reads both from the address too. */
export function useSelection(): {
  id?: BodyId;
  follow: boolean;
  select(id?: BodyId): void;
  setFollow(on: boolean): void;
} {
  const [query, change] = useAddressState();
  const text = query.get("body");
  return {
    id: text ? parseBodyId(text) : undefined,
    follow: query.has("follow"),
    select: (id) => change(id === undefined ? { body: undefined, follow: undefined } : { body: JSON.stringify(id) }),
    setFollow: (on) => change({ follow: on ? 1 : undefined }),
  };
}
