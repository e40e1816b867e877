import { useSession } from "../data/session-context.ts";
import { hasKind } from "../data/session-store.ts";
import { useAddressState, useChoice } from "../ui/address-state.ts";
import { onDemand } from "../ui/on-demand.tsx";
import { BoardView } from "./board/board-view.tsx";
import type { View } from "./view.ts";
import { WorldView } from "./world/lazy-world-view.tsx";

/** The first that a session has is shown by default. */
const views: View[] = [
  { name: "world", label: "World", kinds: ["physics", "scene", "draw"], stepKind: "physics", Content: WorldView },
  {
    name: "screen",
    label: "Screen",
    kinds: ["screen"],
    stepKind: "screen",
    beside: "world",
    Content: onDemand(async () => (await import("./screen/screen-view.tsx")).ScreenView),
  },
  { name: "board", label: "Board", kinds: ["board"], stepKind: "board", Content: BoardView },
  {
    name: "watch",
    label: "Watch",
    kinds: ["watch"],
    Content: onDemand(async () => (await import("./watch/watch-view.tsx")).WatchView),
  },
];

/** The views that this session has, and the chosen one, which is part of the address. */
export function useViews(): { offered: View[]; view?: View; choose(name: string): void } {
  const names = useSession((state) =>
    views.flatMap(({ name, kinds }) => (kinds.some((kind) => hasKind(state, kind)) ? name : [])).join(),
  ).split(",");
  // Debug drawing alone does not count as a world, since it has no player's camera.
  const hasWorld = useSession((state) => hasKind(state, "physics") || hasKind(state, "scene"));
  const wantsScreen = useAddressState()[0].get("view") === "player" && !hasWorld && names.includes("screen");
  const [chosen, choose] = useChoice("twin", wantsScreen ? ["screen", ...names] : names);
  const offered = views.filter(({ name }) => names.includes(name));
  return { offered, view: offered.find(({ name }) => name === chosen), choose };
}
