import { useEffect, useRef, useState } from "react";
import { getValueChange } from "../../../../shared/api/values.ts";
import { toValueQuery, type ValueName } from "../../../../shared/values/changes.ts";
import { api, describeError } from "../../../data/api.ts";
import { useSessionStore } from "../../../data/session-context.ts";
import { quietUntil, type Run } from "../../../data/values/runs.ts";

export type Way = "previous" | "next";

const NONE = { previous: "No earlier change", next: "No later change" };

/** Jumps to where a value changed. `note` says that a search is running, or why the cursor stayed where it was. */
export function useChangeJump(value: ValueName, known: Run[]): { jump(way: Way): void; note?: string } {
  const store = useSessionStore();
  const [note, setNote] = useState<string>();
  const searches = useRef({ abort: new AbortController(), last: Promise.resolve() });
  useEffect(() => {
    // Cancel the search if the user moves the cursor meanwhile.
    function giveUp(): void {
      searches.current.abort.abort();
      searches.current.abort = new AbortController();
      setNote(undefined);
    }
    const unsubscribe = store.subscribe((state, before) => state.cursorT !== before.cursorT && giveUp());
    return () => {
      unsubscribe();
      giveUp();
    };
  }, [store]);

  async function search(direction: Way): Promise<void> {
    store.getState().pause();
    const { key, cursorT, seek } = store.getState();
    const t = quietUntil(known, cursorT, direction);
    const { signal } = searches.current.abort;
    setNote("Searching…");
    try {
      const { change } = await api(getValueChange, {
        params: key,
        query: { ...toValueQuery(value), t, direction },
        signal,
      });
      signal.throwIfAborted();
      if (change) seek(change.t);
      setNote(change ? undefined : NONE[direction]);
    } catch (error) {
      if (!signal.aborted) setNote(describeError(error as Error));
    }
  }
  return {
    note,
    jump(way) {
      // Searches are queued, so that none of several quick presses is lost.
      searches.current.last = searches.current.last.then(() => search(way));
    },
  };
}
