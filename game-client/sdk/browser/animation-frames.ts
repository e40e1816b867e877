import type { Watcher } from "../runtime.ts";

/** `overtake` cannot work on a game that keeps its own reference to `requestAnimationFrame`, so it is given up. */
const MAX_OVERTAKINGS = 10;

/**
 * Reports each display frame as a game frame, and times its animation callbacks and the layout after them. The timing
 * starts in a callback that runs before the game's, and ends in a `ResizeObserver`, which the browser calls after the
 * last one. Request ids are consecutive, so they show whether the game asked for a frame before or after the SDK did.
 */
export function watchFrames(
  { frame, worked }: Pick<NonNullable<Watcher["measure"]>, "frame" | "worked">,
  signal: AbortSignal,
): void {
  const afterCallbacks = new ResizeObserver(onCallbacksEnd);
  let isFirst = false;
  let isTimed = false;
  let overtakings = 0;
  /**
   * The id of the SDK's pending request, and the highest id that the browser had given out when the last frame ended.
   */
  let [requestId, lastId] = [requestAnimationFrame(onFrame), Number.NaN];
  let [hasRequested, lastTime] = [false, -1];
  let restore: (() => void) | undefined;

  function request(): void {
    requestId = requestAnimationFrame(onFrame);
    isFirst ||= requestId === lastId + 1;
  }

  function onFrame(time: number): void {
    restore?.();
    if (time === lastTime) {
      // The game asked between two frames, so the request from `overtake` has run in this same frame. Skip it.
      [isFirst, lastId] = [false, Number.NaN];
      request();
      return;
    }
    lastTime = time;
    if (signal.aborted || !frame()) return;
    isTimed = isFirst && !hasRequested;
    if (!hasRequested) request();
    hasRequested = false;
    afterCallbacks.observe(document.documentElement);
  }

  function onCallbacksEnd(): void {
    afterCallbacks.disconnect();
    lastId = requestAnimationFrame(() => {});
    cancelAnimationFrame(lastId);
    // If the game asked for no frame, it works elsewhere, such as in a timer, and this time is not its work.
    if (isTimed && lastId > requestId + 1) worked();
    if (!isFirst && overtakings++ < MAX_OVERTAKINGS) overtake();
  }

  /**
   * A loop that began before `connect` always asks for its frame before the SDK does. This wraps
   * `requestAnimationFrame` for one call, to put the SDK's request first. From then on it stays first.
   */
  function overtake(): void {
    const original = requestAnimationFrame;
    const ahead: typeof original = (callback) => {
      if (restore) {
        restore();
        hasRequested = true;
        request();
      }
      return original(callback);
    };
    if (!Reflect.set(globalThis, "requestAnimationFrame", ahead)) return;
    restore = () => {
      restore = undefined;
      if (globalThis.requestAnimationFrame === ahead) globalThis.requestAnimationFrame = original;
    };
  }
}
