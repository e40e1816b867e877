import { useDeferredValue, useState } from "react";

/** Enough to fill a screen. */
const FIRST_ROWS = 16;

/** Delays a slow part of a page. It turns true one render after `isDue` first does, and then stays true. */
export function useLater(isDue = true): boolean {
  const [hasBeenDue, setBeenDue] = useState(isDue);
  if (isDue && !hasBeenDue) setBeenDue(true);
  return useDeferredValue(hasBeenDue, false);
}

/** Renders the first screenful of rows at once, and the rest in a later render. */
export const useRowsInTurn = <Row>(rows: Row[]): Row[] => (useLater() ? rows : rows.slice(0, FIRST_ROWS));
