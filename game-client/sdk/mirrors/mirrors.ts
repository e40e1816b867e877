import { messageOf } from "../names.ts";
import type { UplinkNotice } from "../orders.ts";
import type { Twin } from "../twin.ts";
import { afterCall, type Hook } from "./after-call.ts";
import { ScreenSlot } from "./canvas/screen-slot.ts";
import {
  type Loaded,
  MIRROR_PHASE,
  type MirrorCode,
  type MirrorHost,
  type MirrorStart,
  type RunningMirror,
} from "./mirror-host.ts";
import type { MirrorTarget } from "./rapier/mirrored-scene.ts";
import type { RapierMirror } from "./rapier/rapier-mirror.ts";
import type { ThreeMirror } from "./three/three-mirror.ts";

/** A twin's mirrors. It hooks the game at once, so a mirror whose code loads later can begin with the last call. */
export class Mirrors {
  readonly screen: ScreenSlot;
  readonly #host: MirrorHost;
  readonly #code: MirrorCode;
  readonly #loading = new Set<Promise<unknown>>();
  readonly #stops = new Set<() => void>();
  /** The running mirrors, by the name of the SDK call that began each. */
  readonly #running = new Map<string, RunningMirror>();
  #three?: ThreeMirror;
  #rapier?: RapierMirror;

  constructor(host: MirrorHost, code: MirrorCode) {
    this.#host = host;
    this.#code = code;
    this.screen = new ScreenSlot(host.channel, code.canvas);
  }

  three(...[scene, options]: Parameters<Twin["mirrorThree"]>): () => void {
    return this.#start("mirrorThree()", (hook) => {
      if (typeof scene?.onAfterRender !== "function") throw new TypeError("it takes a THREE.Scene");
      let stopWatching: (() => void) | undefined;
      const { renew, stop } = hook(scene, "onAfterRender", this.#code.three(), (create) => {
        this.#three ??= create(this.#host);
        const mirror = this.#three;
        mirror.add(scene, { options: options ?? {}, rehook: () => renew() });
        stopWatching = this.#code.watchRenderers?.((renderer) => mirror.watch(renderer));
        return (args) => mirror.rendered(scene, args);
      });
      return () => {
        stop();
        stopWatching?.();
        this.#three?.remove(scene);
      };
    });
  }

  rapier(target: MirrorTarget, ...[world, options]: Parameters<Twin["mirrorRapier"]>): () => void {
    return this.#start("mirrorRapier()", (hook) => {
      const stopTiming = this.#host.phases?.time(world, "step", "Rapier step");
      const { stop } = hook(world, "step", this.#code.rapier(), (create) => {
        this.#rapier ??= create(this.#host);
        return this.#rapier.add(world, target, options);
      });
      return () => {
        stop();
        stopTiming?.();
      };
    });
  }

  /** Starts a mirror that attaches itself to its game, and stops the last one of that name. */
  run<Game, Options>(
    name: string,
    code: () => Loaded<MirrorStart<Game, Options>>,
    game: Game,
    options?: Options,
  ): () => void {
    let mirror: RunningMirror | undefined;
    return this.#start(name, (_, whenLoaded) => {
      whenLoaded(code(), (start) => {
        this.#running.get(name)?.stop();
        mirror = start(this.#host, game, options ?? undefined);
        this.#running.set(name, mirror);
      });
      return () => {
        if (mirror && this.#running.get(name) === mirror && this.#running.delete(name)) mirror.stop();
      };
    });
  }

  hear(notice: UplinkNotice): void {
    for (const mirror of this.#running.values()) mirror.hear(notice);
    this.#three?.hear(notice);
    this.#rapier?.hear(notice);
  }

  /** Undefined if nothing is under way. Otherwise it resolves once the last frame and its art are with the uplink. */
  settle(): Promise<unknown> | undefined {
    const screen = this.screen.settle();
    if (!this.#three && !this.#rapier && this.#loading.size + this.#running.size === 0) return screen;
    return Promise.all([screen, ...this.#loading]).then(() =>
      Promise.all([this.#three, this.#rapier, ...this.#running.values()].map((mirror) => mirror?.settle())),
    );
  }

  stop(): void {
    for (const stop of this.#stops) stop();
    this.#three?.stop();
    this.#rapier?.stop();
    this.screen.stop();
  }

  #start(name: string, begin: (hook: HookWhenLoaded, whenLoaded: WhenLoaded) => () => void): () => void {
    const { channel } = this.#host;
    const whenLoaded: WhenLoaded = (loaded, action) => {
      const use = channel.guard(name, (code: Parameters<typeof action>[0]) => this.#stops.has(stop) && action(code));
      if (loaded instanceof Promise) {
        const loading: Promise<void> = loaded
          .then(use, (error) => channel.problem(`The code of ${name} did not load (${messageOf(error)}).`))
          .then(() => void this.#loading.delete(loading));
        this.#loading.add(loading);
      } else use(loaded);
    };
    const hook: HookWhenLoaded = (owner, method, loaded, listenerOf) => {
      let missed: unknown[] | undefined;
      let listener = (args: unknown[]): void => {
        missed = args;
      };
      const phase = this.#host.phases?.named(MIRROR_PHASE);
      const listen = channel.guard(name, (args: unknown[]) => {
        phase?.begin();
        listener(args);
        phase?.end();
      });
      const hooked = afterCall(owner, method, listen);
      whenLoaded(loaded, (code) => {
        listener = listenerOf(code);
        if (missed) listener(missed);
      });
      return hooked;
    };
    let end: (() => void) | undefined;
    const stop = (): void => {
      if (this.#stops.delete(stop)) end?.();
    };
    this.#stops.add(stop);
    channel.guard(name, () => {
      end = begin(hook, whenLoaded);
    })();
    return stop;
  }
}

type WhenLoaded = <Code>(code: Loaded<Code>, action: (code: Code) => void) => void;

type HookWhenLoaded = <Name extends string, Code>(
  owner: Record<Name, (...args: never[]) => void>,
  method: Name,
  code: Loaded<Code>,
  listenerOf: (code: Code) => (args: unknown[]) => void,
) => Hook;
