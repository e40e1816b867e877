import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { useLocation, useSearch } from "wouter";
import type { Device } from "../../../shared/api/devices.ts";
import type { SessionDetail } from "../../../shared/api/sessions.ts";
import { api } from "../../data/api.ts";
import { useConnection } from "../../data/connection-context.ts";
import { routePathOf } from "../../data/console-url.ts";
import { SessionContext } from "../../data/session-context.ts";
import { createSessionStore, type SessionStore } from "../../data/session-store.ts";
import { deviceAddress, sessionAddress } from "../../ui/addresses.ts";
import { readMoment, writeMoment } from "./moment-address.ts";

/** The address changes at most this often, since browsers limit that. */
const ADDRESS_PERIOD_MS = 400;
/** A hidden tab gets no frames. This limit keeps playback from jumping ahead when the tab returns. */
const MAX_FRAME_MS = 500;

/** Moves a playing cursor on each frame. Returns the function that stops that. */
function drivePlayback(store: SessionStore): () => void {
  let frame = 0;
  let lastMs = 0;
  function tick(nowMs: number): void {
    store.getState().advance(Math.min(Math.max(0, nowMs - lastMs), MAX_FRAME_MS));
    lastMs = nowMs;
    frame = store.getState().playing ? requestAnimationFrame(tick) : 0;
  }
  const unsubscribe = store.subscribe(({ playing }) => {
    if (!playing || frame) return;
    lastMs = performance.now();
    frame = requestAnimationFrame(tick);
  });
  return () => {
    unsubscribe();
    cancelAnimationFrame(frame);
  };
}

/** Keeps the address and the cursor in agreement: the device's address when live, and otherwise the moment's. */
function useAddress(store: SessionStore | undefined, isCurrent: boolean): void {
  const [path, navigate] = useLocation();
  const search = useSearch();
  const written = useRef<{ path: string; t?: number }>(undefined);

  const write = useEffectEvent((from: SessionStore) => {
    const state = from.getState();
    const nextPath = state.live && isCurrent ? deviceAddress(state.key) : sessionAddress(state.key);
    const address = nextPath + writeMoment(state, location.search);
    written.current = { path: nextPath, t: state.live ? undefined : (state.awaitedT ?? state.cursorT) };
    // Do nothing if the address is already another page's, whose code may still be loading.
    if (routePathOf(location) === path && address !== path + location.search) navigate(address, { replace: true });
  });

  useEffect(() => {
    const { t, selection, loop } = readMoment(search);
    if (!store || (written.current?.path === path && written.current.t === t)) return;
    written.current = { path, t };
    const state = store.getState();
    if (t !== undefined) state.open(t);
    else if (path === deviceAddress(state.key)) state.goLive();
    state.select(selection);
    state.setLoop(loop);
  }, [store, path, search]);

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const unsubscribe = store?.subscribe((state, before) => {
      // Write at once when live mode ends, so that a new session of the device cannot replace the one on the page.
      if (state.live !== before.live) write(store);
      const moved = !state.live && state.cursorT !== before.cursorT;
      if (!moved && state.selection === before.selection && state.loop === before.loop) return;
      timer ??= setTimeout(() => {
        timer = undefined;
        write(store);
      }, ADDRESS_PERIOD_MS);
    });
    return () => {
      unsubscribe?.();
      clearTimeout(timer);
    };
  }, [store]);
}

interface ProviderProps {
  detail: SessionDetail;
  current?: Device;
  children: ReactNode;
}

/** Holds one session's store for as long as it is mounted. */
export function SessionProvider({ detail, current, children }: ProviderProps): ReactNode {
  const connection = useConnection();
  const [store, setStore] = useState<SessionStore>();

  const create = useEffectEvent(() => {
    const live = current?.online || routePathOf(location) === deviceAddress(detail);
    const t = readMoment(location.search).t ?? (live ? undefined : detail.durationMs);
    return createSessionStore({ api, connection, detail, t });
  });
  useEffect(() => {
    const created = create();
    const stopPlayback = drivePlayback(created);
    setStore(created);
    return () => {
      stopPlayback();
      created.getState().close();
    };
  }, []);
  useEffect(() => store?.getState().setDetail(detail), [store, detail]);
  useAddress(store, current !== undefined);

  return store && <SessionContext value={store}>{children}</SessionContext>;
}
