import { messageOf } from "../../names.ts";
import type { Connection } from "../../options.ts";
import type { Channel } from "../../orders.ts";
import type { Loaded } from "../mirror-host.ts";
import type { CanvasMirror, MirroredCanvas } from "./canvas-mirror.ts";
import type { CanvasMirrorOptions, GameCanvas } from "./canvas-types.ts";
import { type Gl, onGpuDraw } from "./gpu-draws.ts";
import { dropSnapshot, snapshotOf } from "./snapshot.ts";

export type CreateCanvasMirror = (mirrored: MirroredCanvas) => CanvasMirror;

/** Holds the one canvas that a twin mirrors. Until the mirror's code has loaded, it keeps the last picture drawn. */
export class ScreenSlot {
  readonly #channel: Channel;
  readonly #code?: () => Loaded<CreateCanvasMirror>;
  #mirror?: CanvasMirror;
  #loading?: Promise<void>;
  #stop?: () => void;

  /** `code` is absent in Node, which has no canvas. */
  constructor(channel: Channel, code?: () => Loaded<CreateCanvasMirror>) {
    this.#channel = channel;
    this.#code = code;
  }

  start(canvas: GameCanvas, options: CanvasMirrorOptions = {}): () => void {
    let stop = (): void => {};
    this.#channel.guard("mirrorCanvas()", () => {
      if (!this.#code) throw new TypeError("it needs a browser");
      if (typeof canvas?.getContext !== "function")
        throw new TypeError('it takes a canvas, such as document.querySelector("canvas")');
      this.stop();
      stop = this.#begin(canvas, options, this.#code());
    })();
    return stop;
  }

  hear(connection: Connection): void {
    this.#mirror?.hear(connection);
  }

  /** Undefined without a canvas. Otherwise it resolves once its current picture is with the uplink. */
  settle(): Promise<void> | undefined {
    return this.#loading?.then(() => this.#mirror?.settle());
  }

  stop(): void {
    this.#stop?.();
  }

  #begin(canvas: GameCanvas, options: CanvasMirrorOptions, code: Loaded<CreateCanvasMirror>): () => void {
    const channel = this.#channel;
    let first = snapshotOf(canvas, channel.now());
    const drawn = (gl?: Gl): void => {
      this.#mirror?.drawn(gl);
      if (this.#mirror) return;
      dropSnapshot(first);
      first = snapshotOf(canvas, channel.now());
    };
    const unhook = onGpuDraw(canvas, channel.guard("mirrorCanvas()", drawn));
    const stop = (): void => {
      if (this.#stop !== stop) return;
      unhook();
      this.#mirror?.stop();
      this.#mirror = this.#loading = this.#stop = undefined;
    };
    const fail = (why: string): void => {
      channel.problem(`mirrorCanvas() sends no pictures: ${why}.`);
      stop();
    };
    this.#stop = stop;
    this.#loading = Promise.resolve(code)
      .then((create) => {
        if (this.#stop === stop) this.#mirror = create({ channel, canvas, options, first, fail });
      })
      .catch((error) => fail(messageOf(error)));
    return stop;
  }
}
