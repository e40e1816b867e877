import { type RefObject, useEffect, useEffectEvent } from "react";

/** Handles an element's wheel events. React's own listener is passive, and cannot keep the page from scrolling. */
export function useWheel(ref: RefObject<HTMLElement | null>, onWheel: (event: WheelEvent) => void): void {
  const turn = useEffectEvent((event: WheelEvent) => {
    event.preventDefault();
    onWheel(event);
  });
  useEffect(() => {
    const element = ref.current;
    element?.addEventListener("wheel", turn, { passive: false });
    return () => element?.removeEventListener("wheel", turn);
  }, [ref]);
}
