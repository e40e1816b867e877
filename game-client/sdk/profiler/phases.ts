import type { RecordedFrame } from "../orders.ts";
import type { FrameRecorder } from "./frame-recorder.ts";

/**
 * One phase of a game engine's frame, such as its physics, for an engine that announces it by events. `end` may never
 * come.
 */
export interface Phase {
  begin(): void;
  end(): void;
}

/**
 * How a mirror adds its engine's phases to the profile. A phase becomes a zone only once it has ended, so it cannot
 * disturb the game's own zones. One that overlaps such a zone, or the start of a frame, is left out.
 */
export class Phases {
  readonly #frames: FrameRecorder;
  readonly #clock: () => number;

  constructor(frames: FrameRecorder, clock: () => number) {
    this.#frames = frames;
    this.#clock = clock;
  }

  named(name: string): Phase {
    const { zones } = this.#frames;
    let frame: RecordedFrame | undefined;
    let [first, depth, startT] = [0, 0, 0];
    return {
      begin: () => {
        frame = this.#frames.current;
        first = zones.added;
        depth = zones.depth;
        startT = this.#clock();
      },
      end: () => {
        if (frame && frame === this.#frames.current && depth === zones.depth)
          zones.enclose(name, first, startT, this.#clock());
        frame = undefined;
      },
    };
  }

  /** Makes each call of an object's method a phase. Returns the function that stops it. */
  time<Method extends string>(owner: Record<Method, unknown>, method: Method, name: string): () => void {
    const [original, wasOwn] = [owner[method], Object.hasOwn(owner, method)];
    if (typeof original !== "function") return () => {};
    const phase = this.named(name);
    let isResting = true;
    let isStopped = false;
    function timed(this: unknown, ...args: unknown[]): unknown {
      if (isStopped || !isResting) return Reflect.apply(original as () => unknown, this, args);
      isResting = false;
      phase.begin();
      try {
        return Reflect.apply(original as () => unknown, this, args);
      } finally {
        phase.end();
        isResting = true;
      }
    }
    owner[method] = timed;
    return () => {
      isStopped = true;
      // If other code has wrapped the method since, this wrapper must stay. It then only passes calls on.
      if (owner[method] !== timed) return;
      if (wasOwn) owner[method] = original;
      else Reflect.deleteProperty(owner, method);
    };
  }
}
