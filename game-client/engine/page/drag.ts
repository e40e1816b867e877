/** One press of a mouse, pen or finger, in CSS pixels from the element's top left corner. */
export interface Drag {
  startX: number;
  startY: number;
  x: number;
  y: number;
}

export interface DragHandlers {
  start?(drag: Drag): void;
  move?(drag: Drag): void;
  end?(drag: Drag): void;
  /** The system took the pointer, or a second button was pressed. */
  cancel?(): void;
}

/** Follows the first pointer that presses on an element until it lifts, wherever it goes. */
export function watchDrags(target: HTMLElement, handlers: DragHandlers): void {
  let held: (Drag & { pointerId: number }) | undefined;
  const placeOf = ({ clientX, clientY }: PointerEvent) => {
    const { left, top } = target.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  const follow = (event: PointerEvent): Drag | undefined =>
    held?.pointerId === event.pointerId ? Object.assign(held, placeOf(event)) : undefined;
  const cancel = (): void => {
    if (held) handlers.cancel?.();
    held = undefined;
  };

  target.addEventListener("pointerdown", (event) => {
    if (held || event.button !== 0) return;
    const { pointerId } = event;
    const { x, y } = placeOf(event);
    target.setPointerCapture(pointerId);
    held = { pointerId, startX: x, startY: y, x, y };
    handlers.start?.(held);
  });
  target.addEventListener("pointermove", (event) => {
    const drag = follow(event);
    if (drag) handlers.move?.(drag);
  });
  target.addEventListener("pointerup", (event) => {
    const drag = follow(event);
    if (!drag) return;
    held = undefined;
    handlers.end?.(drag);
  });
  target.addEventListener("pointercancel", (event) => follow(event) && cancel());
  // Even under `touch-action: none`, Chromium takes a flick for a fling, and the next tap only as the end of it.
  target.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  target.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    if (event.pointerType === "mouse") cancel();
  });
}
