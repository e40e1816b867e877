import type { Object3D } from "three";
import type { ArtQueue } from "../art/art-queue.ts";
import { LiveLooks } from "../live-looks.ts";
import type { MirrorHost } from "../mirror-host.ts";
import { frameBudget, type Sampled } from "../sampler.ts";
import type { ThreeMirrorOptions } from "../three-types.ts";
import { WorldWriter } from "../world-writer.ts";
import { Cameras } from "./cameras.ts";
import type { MirrorContext } from "./context.ts";
import type { Walk } from "./mirrored-object.ts";
import type { Pass } from "./passes.ts";
import type { PostEffects } from "./post-effects.ts";
import { SceneWalker } from "./scene-walker.ts";
import { settingLook } from "./setting.ts";
import { ShaderProbes } from "./shader-probes.ts";

/** How long one step may spend on new objects. The rest are read between frames. */
const SLICE_MS = 1.5;

export interface Frame {
  t: number;
  /** The frame's views, the player's first. */
  views: [Pass, ...Pass[]];
  effects: PostEffects;
}

/** One scene as the twin's world, for as long as the game shows that scene. */
export class ThreeWorld {
  readonly context: MirrorContext;
  readonly #walker: SceneWalker;
  readonly #cameras: Cameras;
  readonly #stateSource: Walk["stateSource"];
  #frame: Frame;
  #walkedFrame?: Frame;
  #walks = 0;

  constructor(host: MirrorHost, art: ArtQueue | undefined, { filter, state = true }: ThreeMirrorOptions, frame: Frame) {
    const writer = new WorldWriter(host.steps);
    const { scene, renderer, camera } = frame.views[0];
    const problem = (message: string): void => host.channel.problem(message);
    const looks = new LiveLooks(writer, frame.t);
    this.context = { scene, renderer, camera, writer, looks, art, probes: new ShaderProbes(), problem };
    this.#walker = new SceneWalker(this.context, filter);
    this.#cameras = new Cameras(writer);
    this.#stateSource = typeof state === "function" ? state : state ? ({ userData }) => userData : undefined;
    this.#frame = frame;
    looks.hold(settingLook(this.context, () => ({ view: this.#frame.views[0], effects: this.#frame.effects })));
  }

  /** Sends one step. */
  sample(frame: Frame, isIdle: boolean): Sampled {
    const { writer, looks } = this.context;
    const { t, views } = frame;
    const [{ renderer, camera, matrix }] = views;
    this.#frame = frame;
    Object.assign(this.context, { renderer, camera });
    const rig = new Set<Object3D>();
    for (let object: Object3D | null = camera; object; object = object.parent) rig.add(object);
    const hasTime = frameBudget(SLICE_MS);
    const walk = {
      t,
      number: ++this.#walks,
      hasTime,
      isPartial: false,
      stateSource: this.#stateSource,
      rig,
      eye: matrix,
    };
    this.#cameras.update(views);
    // Do not walk the same frame twice: by now the objects may hold changes that the player has not seen.
    if (frame !== this.#walkedFrame) this.#walker.walk(walk);
    if (!walk.isPartial) this.#walkedFrame = frame;
    const looksRead = looks.update(t, hasTime, isIdle);
    writer.endStep(t);
    return { looksRead, isPartial: walk.isPartial || looks.hasStale };
  }
}
