import type { Renderer } from "./parts.ts";

type Method = (this: object, ...args: unknown[]) => unknown;

/** Counts how often Phaser has drawn into each canvas or render texture, since it has no event for that. */
export class Redraws {
  readonly #counts = new WeakMap<object, number>();
  readonly #watched = new WeakSet<object>();
  readonly #restorers: (() => void)[] = [];

  /** Counts uploads, because under WebGL a canvas's changes show only once it is uploaded. */
  watchUploads(renderer: Renderer): void {
    this.#wrap(renderer, ["canvasToTexture", "updateCanvasTexture"], (_, [canvas]) => canvas as object);
  }

  /** Counts the calls of these methods of an object, and of all others of its class. */
  watchCalls(object: object, methods: string[]): void {
    this.#wrap(Object.getPrototypeOf(object), methods, (self) => self);
  }

  countOf(drawn: object): number {
    return this.#counts.get(drawn) ?? 0;
  }

  stop(): void {
    for (const restore of this.#restorers.splice(0).reverse()) restore();
  }

  #wrap(owner: object, methods: string[], drawnOf: (self: object, args: unknown[]) => object): void {
    if (this.#watched.has(owner)) return;
    this.#watched.add(owner);
    const counts = this.#counts;
    for (const name of methods.filter((method) => method in owner)) {
      const [original, wasOwn] = [Reflect.get(owner, name) as Method, Object.hasOwn(owner, name)];
      const wrapped: Method = function (...args) {
        const result = original.apply(this, args);
        const drawn = drawnOf(this, args);
        counts.set(drawn, (counts.get(drawn) ?? 0) + 1);
        return result;
      };
      Reflect.set(owner, name, wrapped);
      this.#restorers.push(() => {
        if (Reflect.get(owner, name) !== wrapped) return;
        if (wasOwn) Reflect.set(owner, name, original);
        else Reflect.deleteProperty(owner, name);
      });
    }
  }
}
