import type { Camera, Object3D, Scene } from "three";
import type { Channel } from "../../orders.ts";
import type { Phases } from "../../profiler/phases.ts";
import type { MirrorHost } from "../mirror-host.ts";
import type { Renderer } from "./context.ts";
import { isSameView, type Pass, passOf, viewsAmong } from "./passes.ts";
import { noteEffect, type PostEffects, quadMaterialOf } from "./post-effects.ts";
import type { Frame } from "./three-world.ts";

const MAX_PASSES = 16;

const noEffects = (): PostEffects => ({ reachesScreen: false, encodes: false });

export interface FrameListener {
  /**
   * Called when a frame ends, or after its first pass if that is likely the only one. It may then be called again for
   * that frame.
   */
  frame(frame: Frame): void;
  /** Called at the end of the render that is likely the player's view, while the renderer still has its lights. */
  inView(pass: Pass): void;
  /** The game is about to draw this. */
  drawing(drawn: Object3D): void;
}

/** Sorts a game's renders into frames, and finds the player's view among each frame's passes. */
export class FrameWatcher {
  readonly #channel: Channel;
  readonly #listener: FrameListener;
  readonly #phases?: Phases;
  readonly #unwraps = new Map<Renderer, () => void>();
  #passes: Pass[] = [];
  #effects = noEffects();
  /** The current frame's time, and the effects with which it has already been reported, if it has. */
  #open?: { t: number; told?: string };
  #last?: Frame;
  #lastHadOnePass = true;
  /** How many renders of a whole scene are under way. A reflection is rendered inside the game's own render. */
  #depth = 0;

  constructor({ channel, phases }: MirrorHost, listener: FrameListener) {
    this.#phases = phases;
    this.#channel = channel;
    this.#listener = listener;
  }

  /** Wraps a renderer's `render`, since post-processing passes do not reach the scene's `onAfterRender`. */
  watch(renderer: Renderer): void {
    if (this.#unwraps.has(renderer)) return;
    const stopTiming = this.#phases?.time(renderer, "render", "Three.js render");
    const { render } = renderer;
    const note = this.#channel.guard("mirrorThree()", (drawn: Object3D) => {
      const material = quadMaterialOf(drawn);
      if (material) noteEffect(this.#effects, material, renderer);
      else this.#depth++;
      this.#listener.drawing(drawn);
    });
    const wrapped: Renderer["render"] = (...args) => {
      const depth = this.#depth;
      if (this.#unwraps.has(renderer)) note(args[0]);
      try {
        return render.apply(renderer, args);
      } finally {
        this.#depth = depth;
      }
    };
    renderer.render = wrapped;
    this.#unwraps.set(renderer, () => {
      // If other code has wrapped the method since, this wrapper must stay.
      if (renderer.render === wrapped) renderer.render = render;
      stopTiming?.();
    });
  }

  rendered(scene: Scene, camera: Camera, renderer: Renderer | undefined): void {
    if (renderer) this.watch(renderer);
    const pass = passOf(scene, camera, renderer, this.#depth > 1);
    if (!pass) return;
    // One task may draw many frames, so a pass that repeats a view or follows the final effect begins a new frame.
    const isOver = pass.toScreen
      ? this.#passes.some((one) => one.toScreen && isSameView(one, pass))
      : this.#effects.reachesScreen;
    if (isOver || this.#passes.length === MAX_PASSES) this.#endFrame(pass.toScreen);
    if (!this.#open) queueMicrotask(this.#channel.guard("mirrorThree()", () => this.#endFrame(false)));
    this.#open ??= { t: this.#channel.now() };
    this.#passes.push(pass);
    if (pass.camera === (this.#last?.views[0] ?? pass).camera) this.#listener.inView(pass);
    // Report the frame at once if it looks complete, since the game may move its objects before this task ends.
    const isLikeLast = pass.toScreen === (this.#last?.views[0].toScreen ?? true);
    if (this.#passes.length > 1 || !this.#lastHadOnePass || !isLikeLast) return;
    this.#tell({
      t: this.#open.t,
      views: [pass],
      effects: pass.toScreen ? { ...this.#effects } : (this.#last?.effects ?? noEffects()),
    });
  }

  stop(): void {
    const unwraps = [...this.#unwraps.values()];
    this.#unwraps.clear();
    for (const unwrap of unwraps) unwrap();
  }

  /** `keepsEffects` carries the effects over, for when the next frame's pass has already run them. */
  #endFrame(keepsEffects: boolean): void {
    const [open, passes, effects] = [this.#open, this.#passes, this.#effects];
    const [main, ...insets] = viewsAmong(passes);
    [this.#open, this.#passes, this.#effects] = [undefined, [], keepsEffects ? { ...effects } : noEffects()];
    // An occasional render into a texture, such as a portrait, does not count as a frame.
    if (!open || !main || (!main.toScreen && !effects.reachesScreen && main.weight < 0.1 && this.#last)) return;
    this.#lastHadOnePass = passes.length === 1;
    if (passes.length > 1 || open.told !== JSON.stringify(effects))
      this.#tell({ t: open.t, views: [main, ...insets], effects });
  }

  #tell(frame: Frame): void {
    if (this.#open) this.#open.told = JSON.stringify(frame.effects);
    this.#last = frame;
    this.#listener.frame(frame);
  }
}
