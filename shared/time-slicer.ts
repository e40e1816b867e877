interface Slicing {
  /** How long the work runs between two pauses. */
  sliceMs: number;
  /** Resolves once the thread's other work has had a turn. */
  pause(): Promise<unknown>;
  /** Where the other work is slow, a slice lasts this share of the pause before it, so that the job still ends. */
  growth?: { share: number; mostMs: number };
}

/**
 * Keeps one long job from holding up its thread. The job awaits `rest` often, which pauses once a slice is used up.
 *
 * Work that cannot await does not use this. A store's transaction (`writeSlice`) and a mirror's part of a game's frame
 * (`frameBudget`) stop at a deadline, and `inSmallBatches` cuts by size, since the work on a batch is its reader's.
 */
export class TimeSlicer {
  readonly #slicing: Slicing;
  #endMs: number;

  constructor(slicing: Slicing) {
    this.#slicing = slicing;
    this.#endMs = performance.now() + slicing.sliceMs;
  }

  /** For a tight loop, in which even an `await` that does not pause costs too much. */
  get isUsedUp(): boolean {
    return performance.now() >= this.#endMs;
  }

  async rest(): Promise<void> {
    if (!this.isUsedUp) return;
    const { sliceMs, pause, growth } = this.#slicing;
    const pausedMs = performance.now();
    await pause();
    const nowMs = performance.now();
    const grownMs = growth ? Math.min(growth.mostMs, growth.share * (nowMs - pausedMs)) : 0;
    this.#endMs = nowMs + Math.max(sliceMs, grownMs);
  }

  /** Makes the next `rest` pause. */
  useUp(): void {
    this.#endMs = 0;
  }
}
