import type { UplinkNotice } from "../../orders.ts";
import type { ArtEncoder } from "../art/raw-art.ts";
import { MIRROR_PHASE, type MirrorHost } from "../mirror-host.ts";
import { type Sampled, Sampler } from "../sampler.ts";
import type { FlatMirrorOptions } from "./flat-types.ts";
import { FlatWorld } from "./flat-world.ts";

/** The part of a 2D mirror that knows one game engine. */
export interface FlatAdapter {
  /** The SDK call that began the mirror, for problems' messages. */
  name: string;
  options: FlatMirrorOptions<never>;
  /** Walks the game as it was last drawn. It may also be called between frames. */
  read(world: FlatWorld): void;
  onStop?(): void;
}

/** Mirrors one 2D game through its engine's adapter. */
export class FlatMirror {
  /** The adapter calls it after each frame. */
  readonly rendered: () => void;
  readonly #host: MirrorHost;
  readonly #adapter: FlatAdapter;
  readonly #sampler: Sampler;
  #world?: FlatWorld;
  #frameT?: number;
  #isStopped = false;

  constructor(host: MirrorHost, makeEncoder: () => ArtEncoder, adapter: FlatAdapter) {
    const { name, options } = adapter;
    this.#host = host;
    this.#adapter = adapter;
    this.#sampler = new Sampler(host.channel, makeEncoder, {
      name,
      looks: () => this.#world?.looks,
      sample: (isIdle) => this.#sample(isIdle),
    });
    const phase = host.phases?.named(MIRROR_PHASE);
    this.rendered = host.channel.guard(name, () => {
      if (this.#isStopped) return;
      phase?.begin();
      this.#frameT = host.channel.now();
      this.#sampler.frameEnded(this.#frameT, options.updatesPerSecond);
      phase?.end();
    });
    host.steps.inPixels = true;
    host.steps.onLost.add(this.#forget);
  }

  hear(notice: UplinkNotice): void {
    this.#sampler.hear(notice);
  }

  settle(): Promise<void> {
    return this.#sampler.settle();
  }

  stop(): void {
    if (this.#isStopped) return;
    this.#isStopped = true;
    this.#sampler.stop();
    this.#host.steps.onLost.delete(this.#forget);
    this.#forget();
    this.#adapter.onStop?.();
  }

  readonly #forget = (): void => {
    this.#world = undefined;
  };

  #sample(isIdle: boolean): Sampled | undefined {
    const t = this.#frameT;
    if (t === undefined || this.#isStopped) return undefined;
    const { options } = this.#adapter;
    this.#world ??= new FlatWorld(this.#host, this.#sampler.artFor(options), options.changingArtBytesPerSecond, t);
    try {
      return this.#world.sample(t, isIdle, (world) => this.#adapter.read(world));
    } catch (error) {
      // A walk that threw has left its nodes half updated, so start again from nothing.
      this.#forget();
      throw error;
    }
  }
}
