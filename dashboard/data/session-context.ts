import { createContext, use, useCallback, useRef, useSyncExternalStore } from "react";
import { useStore } from "zustand";
import type { SessionState, SessionStore } from "./session-store.ts";

export const SessionContext = createContext<SessionStore | undefined>(undefined);

/** For a canvas, which reads the state and subscribes to it without rendering. */
export function useSessionStore(): SessionStore {
  const store = use(SessionContext);
  if (!store) throw new Error("This component belongs on the Session page.");
  return store;
}

/** Renders whenever the selected value changes: `cursorT` does on every frame, `version` with every message. */
export const useSession = <T>(select: (state: SessionState) => T): T => useStore(useSessionStore(), select);

/** Like `useSession`, but renders at most once a period. The first change shows at once, and the last is never lost. */
export function useSessionEvery<T>(periodMs: number, select: (state: SessionState) => T): T {
  const store = useSessionStore();
  const shown = useRef(store.getState());
  const subscribe = useCallback(
    (notify: () => void) => {
      let resting: ReturnType<typeof setTimeout> | undefined;
      function show(): void {
        resting = undefined;
        if (shown.current === store.getState()) return;
        shown.current = store.getState();
        resting = setTimeout(show, periodMs);
        notify();
      }
      show();
      const unsubscribe = store.subscribe(() => resting ?? show());
      return () => {
        unsubscribe();
        clearTimeout(resting);
      };
    },
    [store, periodMs],
  );
  // The selected value is cached for each state, so that a selector may return a new object.
  const last = useRef<{ state: SessionState; select: unknown; value: T }>(undefined);
  return useSyncExternalStore(subscribe, () => {
    const state = shown.current;
    if (last.current?.state !== state || last.current.select !== select) {
      last.current = { state, select, value: select(state) };
    }
    return last.current.value;
  });
}
