import { type HTMLAttributes, type PointerEvent, type RefObject, useRef, useState } from "react";
import type { Mark } from "../../../data/playback/marks.ts";
import { zoomView } from "../../../data/playback/view.ts";
import { useSessionStore } from "../../../data/session-context.ts";
import { clamp, lengthOf } from "../../../data/span.ts";
import { formatSessionTime } from "../../../ui/format.ts";
import { useWheel } from "../../../ui/use-wheel.ts";
import type { Band } from "./bands.ts";
import { LANE_PX, laneMiddle, marksIn } from "./draw-tracks.ts";

/** A pointer this near a mark or a band is on it. */
const REACH_PX = 5;
const ZOOM_PER_PX = 0.002;

export interface Hint {
  /** The position, as a fraction of the width. */
  share: number;
  text: string;
}

interface Scrubbing {
  ref: RefObject<HTMLDivElement | null>;
  handlers: HTMLAttributes<HTMLDivElement>;
  hint?: Hint;
}

/** A drag moves the cursor, and with Shift selects a range. The wheel zooms, and sideways or with Shift pans. */
export function useScrubbing(bands: Band[]): Scrubbing {
  const store = useSessionStore();
  const ref = useRef<HTMLDivElement>(null);
  const drag = useRef<{ selectsFromT?: number }>(undefined);
  const [hint, setHint] = useState<Hint>();

  useWheel(ref, ({ currentTarget, deltaX, deltaY, shiftKey, clientX }) => {
    const { left, width } = (currentTarget as HTMLElement).getBoundingClientRect();
    const { view, setView, pan } = store.getState();
    const msPerPx = lengthOf(view) / width;
    if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) pan(view.from + (deltaX || deltaY) * msPerPx);
    else setView(zoomView(view, Math.exp(deltaY * ZOOM_PER_PX), view.from + (clientX - left) * msPerPx));
  });

  function locate({ currentTarget, clientX, clientY }: PointerEvent): {
    share: number;
    t: number;
    reachMs: number;
    mark?: Mark;
  } {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    const { view, marks } = store.getState();
    const share = clamp((clientX - left) / width, 0, 1);
    const t = Math.round((view.from + share * lengthOf(view)) * 1000) / 1000;
    const reachMs = (lengthOf(view) / width) * REACH_PX;
    const [mark] = marksIn(marks.all, { from: t - reachMs, to: t + reachMs })
      .filter((near) => Math.abs(laneMiddle(near, height) - (clientY - top)) < LANE_PX / 2)
      .sort((a, b) => Math.abs(a.t - t) - Math.abs(b.t - t));
    return { share, t, reachMs, mark };
  }

  function move(event: PointerEvent): void {
    const { share, t, reachMs, mark } = locate(event);
    const { seek, select, endT } = store.getState();
    const fromT = drag.current?.selectsFromT;
    if (fromT !== undefined) {
      const [from, to] = [Math.min(fromT, t, endT), Math.min(Math.max(fromT, t), endT)];
      select(to - from > reachMs ? { from, to } : undefined);
    } else if (drag.current) seek(mark?.t ?? t);
    const band = bands.findLast(({ from, to }) => from - reachMs / 2 <= t && t <= to + reachMs / 2);
    const about = mark ? `${mark.name} ${mark.detail}` : band && `${band.type}: ${band.detail}`;
    setHint({ share, text: [formatSessionTime(mark?.t ?? t), about].filter(Boolean).join(" · ") });
  }

  const handlers: HTMLAttributes<HTMLDivElement> = {
    onPointerDown(event) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      drag.current = { selectsFromT: event.shiftKey ? locate(event).t : undefined };
      store.getState().pause();
      move(event);
    },
    onPointerMove: move,
    onLostPointerCapture() {
      drag.current = undefined;
    },
    onPointerLeave: () => setHint(undefined),
  };
  return { ref, handlers, hint };
}
