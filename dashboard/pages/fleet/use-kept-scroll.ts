import { type RefObject, type UIEventHandler, useLayoutEffect } from "react";
import { useSearch } from "wouter";

const KEY = "fleet-scroll";

/** Restores the scroll position that was left at this address, once the list is `filled`. Returns its `onScroll`. */
export function useKeptScroll(scroller: RefObject<HTMLElement | null>, filled: boolean): UIEventHandler<HTMLElement> {
  const search = useSearch();
  useLayoutEffect(() => {
    const [top, address] = sessionStorage.getItem(KEY)?.split("?") ?? [];
    if (filled) scroller.current?.scrollTo(0, address === encodeURIComponent(search) ? Number(top) : 0);
  }, [filled]);
  return ({ currentTarget }) => sessionStorage.setItem(KEY, `${currentTarget.scrollTop}?${encodeURIComponent(search)}`);
}
