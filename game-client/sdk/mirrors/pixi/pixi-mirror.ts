import type { Application, Container, Renderer, RenderOptions, TextureSource } from "pixi.js";
import type { ArtEncoder } from "../art/raw-art.ts";
import { FlatMirror } from "../flat/flat-mirror.ts";
import type { MirrorHost, RunningMirror } from "../mirror-host.ts";
import type { PixiApplication, PixiMirrorOptions } from "./pixi-types.ts";
import { StageReader } from "./stage-reader.ts";

const NAME = "mirrorPixi()";

/** Reports an application's renderer, now and whenever `init()` sets one. Returns the function that stops it. */
function onRenderer(app: Application, listener: (renderer: Renderer | undefined) => void): () => void {
  let { renderer } = app;
  const set = (given: Renderer): void => {
    renderer = given;
    listener(given);
  };
  Object.defineProperty(app, "renderer", { configurable: true, enumerable: true, get: () => renderer, set });
  listener(renderer);
  return () => Object.defineProperty(app, "renderer", { value: renderer, writable: true });
}

/** Mirrors whatever a renderer draws on its canvas. */
class PixiMirror {
  readonly flat: FlatMirror;
  readonly #host: MirrorHost;
  readonly #options: PixiMirrorOptions;
  readonly #app?: Application;
  #reader?: StageReader;
  #stops: ((() => unknown) | undefined)[] = [];
  /** The containers that the last frame drew, and this one so far. A game may draw several, one over the other. */
  #roots: Container[] = [];
  #drawing?: Container[];
  #ticker?: object;

  constructor(
    host: MirrorHost,
    makeEncoder: () => ArtEncoder,
    game: Application | Renderer,
    options: PixiMirrorOptions,
  ) {
    this.#host = host;
    this.#options = options;
    let stopWatching: (() => void) | undefined;
    this.flat = new FlatMirror(host, makeEncoder, {
      name: NAME,
      options,
      read: (world) => this.#reader?.read(world, this.#roots),
      onStop: () => {
        stopWatching?.();
        this.#attach(undefined);
      },
    });
    if ("runners" in game) this.#attach(game);
    else {
      this.#app = game;
      stopWatching = onRenderer(
        game,
        host.channel.guard(NAME, (renderer) => this.#attach(renderer)),
      );
    }
  }

  #attach(renderer: Renderer | undefined): void {
    for (const stop of this.#stops.splice(0)) stop?.();
    this.#reader = undefined;
    if (!renderer) return;
    const { channel, phases } = this.#host;
    const reader = new StageReader(renderer, this.#options);
    const system = {
      postrender: channel.guard(NAME, (how: RenderOptions) => this.#rendered(renderer, reader, how)),
      destroy: () => (this.#reader = undefined),
    };
    const runners = [renderer.runners.postrender, renderer.runners.destroy];
    for (const runner of runners) runner.add(system);
    this.#reader = reader;
    this.#stops = [
      phases?.time(renderer, "render", "PixiJS render"),
      () => reader.dispose(),
      () => renderer.renderPipes && runners.map((runner) => runner.remove(system)),
    ];
    // A game that draws on demand may have drawn already.
    this.#roots = renderer.lastObjectRendered ? [renderer.lastObjectRendered] : [];
    if (this.#roots.length > 0) this.flat.rendered();
  }

  #rendered(renderer: Renderer, reader: StageReader, { container, target, clear }: RenderOptions): void {
    if (target !== renderer.view.renderTarget) {
      const { source, colorTexture } = target as { source?: TextureSource; colorTexture?: TextureSource };
      reader.images.drawnInto(colorTexture ?? source ?? (target as TextureSource));
      return;
    }
    const ticker = this.#app?.ticker;
    if (ticker && ticker !== this.#ticker) this.#stops.push(this.#host.phases?.time(ticker, "update", "PixiJS ticker"));
    this.#ticker = ticker;
    if (!this.#drawing) queueMicrotask(() => this.#endTurn());
    const isOver = !clear && this.#drawing && !this.#drawing.includes(container);
    this.#drawing = [...(isOver ? (this.#drawing ?? []) : []), container];
    // End the frame at once if it looks complete, since the game may move its objects before this task ends.
    if (this.#drawing.length === Math.max(1, this.#roots.length)) this.#endFrame(this.#drawing);
  }

  #endTurn(): void {
    if (this.#drawing && this.#drawing !== this.#roots) this.#endFrame(this.#drawing);
    this.#drawing = undefined;
  }

  #endFrame(roots: Container[]): void {
    this.#roots = roots;
    this.flat.rendered();
  }
}

export function mirrorPixi(
  host: MirrorHost,
  makeEncoder: () => ArtEncoder,
  app: PixiApplication,
  options?: PixiMirrorOptions,
): RunningMirror {
  const { stage, runners } = Object(app);
  if (!(runners?.renderEnd ?? stage?.effects)) throw new TypeError("it takes an Application or a renderer of PixiJS 8");
  return new PixiMirror(host, makeEncoder, app as Application, options ?? {}).flat;
}
