import { useLocalStorage } from "@mantine/hooks";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { useSession, useSessionStore } from "../../data/session-context.ts";
import { useSelection } from "../../pages/session/inspector/inspector-address.ts";
import classes from "../../pages/session/twin/twin.module.css";
import { useLibrary } from "../../twin/art/use-library.ts";
import { useStage } from "../../twin/use-stage.ts";
import { type Guide, guides } from "../../twin/world/guides.ts";
import { type ViewName, WorldMirror, type WorldStatus } from "../../twin/world/world-mirror.ts";
import { useAddressState } from "../../ui/address-state.ts";
import { useColors } from "../../ui/colors.ts";
import { NoWebGl } from "../no-webgl.tsx";
import type { ViewProps } from "../view.ts";
import { onGestures } from "./canvas-gestures.ts";
import { WorldCaption } from "./world-caption.tsx";
import { WorldTools } from "./world-tools.tsx";

const VIEWS: ViewName[] = ["player", "orbit", "top"];
const NO_GUIDES: Guide[] = [];
/** The guides that are on by default over a mirror's art, which needs fewer than plain shapes do. */
const GUIDES_ON_ART: Guide[] = ["drawings"];

/** Any game's world, from `scene` and `physics`. */
export function WorldView({ bare }: ViewProps): ReactNode {
  const store = useSessionStore();
  const library = useLibrary(useSession((state) => state.key.game));
  const colors = useColors();
  const [query, changeAddress] = useAddressState();
  const { id: selected, follow, setFollow } = useSelection();
  const [status, setStatus] = useState<WorldStatus>();
  const [isJagged, setJagged] = useState(false);
  const { stage, unavailable, ref } = useStage(isJagged ? "jagged twin" : "twin");
  const [overlay, setOverlay] = useState<HTMLCanvasElement | null>(null);
  const [mirror, setMirror] = useState<WorldMirror>();
  const plainGuides = useLocalStorage<readonly Guide[]>({ key: "playtwin-world-guides", defaultValue: guides });
  const artGuides = useLocalStorage<readonly Guide[]>({ key: "playtwin-art-guides", defaultValue: GUIDES_ON_ART });
  const [chosen, setShown] = status?.hasArt ? artGuides : plainGuides;
  const shown = bare ? NO_GUIDES : chosen;
  const view = VIEWS.find((name) => name === query.get("view"));
  if (bare && status?.isJagged && !isJagged) setJagged(true);

  const pick = useEffectEvent((from: WorldMirror, x: number, y: number) => {
    const id = from.bodyAt(x, y);
    changeAddress(
      id === undefined ? { body: undefined, follow: undefined } : { body: JSON.stringify(id), panel: "inspector" },
    );
  });
  const leavePlayer = useEffectEvent((from: WorldMirror) => {
    const free = from.leavePlayer();
    if (free) changeAddress({ view: free });
  });
  useEffect(() => {
    if (!stage || !overlay) return;
    const created = new WorldMirror({ stage, overlay, store, library, colors, onStatus: setStatus });
    stage.show(created);
    setMirror(created);
    const stopGestures = bare
      ? undefined
      : onGestures(stage.canvas, { click: (x, y) => pick(created, x, y), move: () => leavePlayer(created) });
    return () => {
      stopGestures?.();
      stage.show(undefined);
    };
  }, [stage, overlay, store, library, colors, bare]);
  useEffect(
    () => mirror?.setOptions({ view, guides: shown, selected, follow, bare }),
    [mirror, view, shown, selected, follow, bare],
  );

  function fit(): void {
    setFollow(false);
    mirror?.fit();
  }
  return (
    <>
      <div ref={ref} className={classes.layer} aria-busy={status?.isLoading ?? true} />
      <canvas ref={setOverlay} className={classes.passive} hidden={bare} />
      {unavailable && <NoWebGl />}
      {!bare && (
        <>
          <WorldTools
            status={status}
            shown={shown}
            onShown={setShown}
            onView={(name) => changeAddress(name === "player" ? { view: name, follow: undefined } : { view: name })}
            onInspect={() => changeAddress({ panel: "inspector" })}
            onFit={fit}
          />
          <WorldCaption status={status} library={library} />
        </>
      )}
    </>
  );
}
