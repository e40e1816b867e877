import type { Profiler } from "playtwin/sdk";
import { z } from "zod";
import type { System } from "./loop.ts";

/** Makes one slow frame on command, for trying the profiler. */
export class Stall implements System {
  #waitingMs = 0;
  readonly #profiler: () => Profiler;

  /** The profiler comes from the twin, which needs this command first. */
  constructor(profiler: () => Profiler) {
    this.#profiler = profiler;
  }

  readonly command = {
    description: "Stall the next frame, to try the profiler",
    args: z.object({ ms: z.number().min(1).max(2000).default(120).describe("How long, in milliseconds") }),
    run: ({ ms }: { ms: number }): void => {
      this.#waitingMs = ms;
    },
  };

  update(): void {
    if (this.#waitingMs === 0) return;
    this.#profiler().begin("Stall");
    const untilMs = performance.now() + this.#waitingMs;
    while (performance.now() < untilMs);
    this.#waitingMs = 0;
    this.#profiler().end();
  }
}
