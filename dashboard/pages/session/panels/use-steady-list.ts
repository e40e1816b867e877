import { type HTMLAttributes, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { firstIndex } from "../../../../shared/timeline/track.ts";
import type { Mark } from "../../../data/playback/marks.ts";

export const ROW_PX = 26;
const SPARE_ROWS = 8;

interface SteadyList {
  marks: readonly Mark[];
  /** The row of the cursor. */
  index: number;
  /** The cursor moves by itself: live, or in playback. */
  running: boolean;
}

/**
 * Keeps the cursor's row in view, except while the user reads: while the pointer or the focus is in the list, or after
 * scrolling away from that row. Rows that arrive above the visible ones do not move them. It picks the rows to render
 * from the top mark. A virtualizer would use the scroll offset, which it learns a frame late, and for that frame would
 * unmount the focused row.
 */
export function useSteadyList({ marks, index, running }: SteadyList) {
  const scroller = useRef<HTMLDivElement>(null);
  const [isAway, setAway] = useState(false);
  const [top, setTop] = useState<Mark>();
  const [height, setHeight] = useState(0);
  /** The top row on the screen, and where the list was last left. */
  const seen = useRef<{ mark?: Mark; row: number; scrollTop: number }>({ row: 0, scrollTop: 0 });
  const rowOf = (mark?: Mark): number =>
    mark ? firstIndex(marks, ({ t, id }) => (t - mark.t || id - mark.id) >= 0) : 0;

  function remember(list: HTMLElement): void {
    const row = Math.floor(list.scrollTop / ROW_PX);
    seen.current = { mark: marks[row], row, scrollTop: list.scrollTop };
    setTop(marks[row]);
  }
  const isRead = (list: HTMLElement | null): boolean =>
    isAway || list?.scrollTop !== seen.current.scrollTop || list.matches(":hover, :has(:focus-visible)");
  const offBy = ({ scrollTop, clientHeight }: HTMLElement): number =>
    Math.min(0, Math.max(0, index) * ROW_PX - scrollTop) ||
    Math.max(0, (index + 1) * ROW_PX - scrollTop - clientHeight);
  function follow(): void {
    const list = scroller.current;
    if (!list) return;
    list.scrollTop += offBy(list);
    remember(list);
    setAway(false);
  }

  useLayoutEffect(() => {
    const { mark, row } = seen.current;
    if (!scroller.current) return;
    const now = rowOf(mark);
    if (now !== row) scroller.current.scrollTop += (now - row) * ROW_PX;
    // Leave a scroll whose event has not fired yet alone, so that it still counts as the user's.
    if (now !== row || !mark) remember(scroller.current);
  }, [marks]);

  useLayoutEffect(() => {
    if (!running || !isRead(scroller.current)) follow();
  }, [marks[index]?.key, running]);

  // A chosen row's data opens below the list, and must not cover that row.
  const onResize = useEffectEvent(() => {
    setHeight(scroller.current?.clientHeight ?? 0);
    if (!(running ? isRead(scroller.current) : isAway)) follow();
  });
  useEffect(() => {
    const observer = new ResizeObserver(onResize);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  const onScroll: HTMLAttributes<HTMLElement>["onScroll"] = ({ currentTarget: list }) => {
    if (list.scrollTop === seen.current.scrollTop) return;
    remember(list);
    setAway(Math.abs(offBy(list)) > ROW_PX);
  };
  const firstRow = Math.max(0, rowOf(top) - SPARE_ROWS);
  const shown = marks.slice(firstRow, rowOf(top) + height / ROW_PX + SPARE_ROWS);
  return { scroller, onScroll, isAway, follow, firstRow, shown };
}
