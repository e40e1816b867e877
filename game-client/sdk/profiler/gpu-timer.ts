import type { RecordedFrame } from "../orders.ts";

/** Results come a few frames late. More than this many means that they have stopped coming. */
const MAX_PENDING = 256;

interface TimerExtension {
  TIME_ELAPSED_EXT: number;
  GPU_DISJOINT_EXT: number;
}

interface Measurement {
  frame: RecordedFrame;
  queries: WebGLQuery[];
  /** False once part of the frame's drawing went untimed. */
  whole: boolean;
}

/** Times drawing on the GPU. A frame gets `gpuMs` only if all of its drawing was timed. */
export class GpuTimer {
  readonly #gl: WebGL2RenderingContext;
  #extension: TimerExtension | null | undefined;
  #pending: Measurement[] = [];

  constructor(gl: WebGL2RenderingContext) {
    this.#gl = gl;
  }

  time<T>(frame: RecordedFrame, draw: () => T): T {
    const gl = this.#gl;
    if (gl.isContextLost()) {
      // Queries and extensions die with the context.
      this.#extension = undefined;
      this.#pending = [];
      return draw();
    }
    if (this.#extension === undefined) this.#extension = gl.getExtension("EXT_disjoint_timer_query_webgl2");
    if (!this.#extension) return draw();
    const target = this.#extension.TIME_ELAPSED_EXT;

    let measurement = this.#pending.at(-1);
    if (measurement?.frame !== frame) {
      this.#collect(this.#extension);
      measurement = { frame, queries: [], whole: true };
      this.#pending.push(measurement);
    }
    // Timer queries cannot nest, and the game may run its own.
    if (measurement.queries.length === MAX_PENDING || gl.getQuery(target, gl.CURRENT_QUERY)) {
      measurement.whole = false;
      return draw();
    }
    const query = gl.createQuery();
    measurement.queries.push(query);
    gl.beginQuery(target, query);
    try {
      return draw();
    } finally {
      gl.endQuery(target);
    }
  }

  #collect(extension: TimerExtension): void {
    const gl = this.#gl;
    // After a disjoint event, such as a change of clock speed, every pending result is void.
    const isVoid = this.#pending.length >= MAX_PENDING || gl.getParameter(extension.GPU_DISJOINT_EXT);
    this.#pending = this.#pending.filter(({ frame, queries, whole }) => {
      if (whole && !isVoid) {
        if (!queries.every((query) => gl.getQueryParameter(query, gl.QUERY_RESULT_AVAILABLE))) return true;
        const ns = queries.reduce<number>((sum, query) => sum + gl.getQueryParameter(query, gl.QUERY_RESULT), 0);
        frame.gpuMs = (frame.gpuMs ?? 0) + ns / 1e6;
      }
      for (const query of queries) gl.deleteQuery(query);
      return false;
    });
  }
}
