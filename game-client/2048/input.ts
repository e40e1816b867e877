import type { System } from "../engine/loop.ts";
import { isPlainKey, keyDirections } from "../engine/page/dom.ts";
import { type Drag, watchDrags } from "../engine/page/drag.ts";
import type { Direction } from "./rules.ts";

const SWIPE_PX = 28;

/** Arrows, WASD and swipes. A swipe counts in the frame in which it gets long enough, and once for each press. */
export function watchInput(surface: HTMLElement, move: (direction: Direction) => void): System {
  addEventListener("keydown", (event) => {
    const direction = keyDirections.get(event.code);
    if (!direction || !isPlainKey(event)) return;
    event.preventDefault();
    move(direction);
  });

  let swipe: Drag | undefined;
  const readSwipe = (): void => {
    if (!swipe) return;
    const right = swipe.x - swipe.startX;
    const down = swipe.y - swipe.startY;
    if (Math.hypot(right, down) < SWIPE_PX) return;
    swipe = undefined;
    if (Math.abs(right) > Math.abs(down)) move(right > 0 ? "right" : "left");
    else move(down > 0 ? "down" : "up");
  };
  watchDrags(surface, {
    start: (drag) => {
      swipe = drag;
    },
    // A flick can begin and end between two frames.
    end: readSwipe,
  });
  return { input: readSwipe };
}
