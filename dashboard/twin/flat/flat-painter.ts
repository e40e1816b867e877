import { LinearFilter, NearestFilter, Vector2, type WebGLRenderer, WebGLRenderTarget } from "three";
import type { LookValues } from "../../../shared/world/looks.ts";
import { MaskMode, OPAQUE_WHITE } from "../../../shared/world/paint.ts";
import { numberIn, numbersIn } from "../art/apply-values.ts";
import {
  type Affine,
  after,
  around,
  type Bounds,
  boundsBy,
  common,
  IDENTITY,
  inverse,
  isEmpty,
  NO_BOUNDS,
  onto,
} from "./affine.ts";
import { Batcher } from "./batcher.ts";
import { type Figure, squareOf } from "./figures.ts";
import { MASKS_PER_DRAW } from "./flat-material.ts";
import type { FlatScene } from "./flat-scene.ts";
import { type Cut, colorItem, type Item, type Layout } from "./layout.ts";

/** The limits for one picture. A world that needs more is drawn in part. */
const MAX_INDICES = 6_000_000;
const MAX_BLURS = 24;
const MAX_SIDE = 4096;
const CLIP: Bounds = [-1, -1, 1, 1];

export interface FlatView {
  /** Maps the game's screen to clip space. */
  toClip: Affine;
  /** Only what is on the game's screen is shown. */
  isPlayer: boolean;
  /** If true, it is drawn at the size of the game's canvas and then stretched, as the game's page does. */
  hasOwnSize: boolean;
}

/** Where a picture is being drawn. */
interface Surface {
  target: WebGLRenderTarget | null;
  size: Vector2;
}

const newTarget = (): WebGLRenderTarget => new WebGLRenderTarget(1, 1, { depthBuffer: false });

/** Turns a 2D game's layout into a picture. */
export class FlatPainter {
  readonly #renderer: WebGLRenderer;
  readonly #scene: FlatScene;
  readonly #batcher = new Batcher();
  readonly #masks: { target: WebGLRenderTarget; cut?: Cut; bounds: Bounds }[] = [];
  #canvas?: WebGLRenderTarget;
  readonly #blurs = [newTarget(), newTarget()] as const;
  #indicesLeft = 0;
  #blursLeft = 0;

  constructor(renderer: WebGLRenderer, scene: FlatScene) {
    this.#renderer = renderer;
    this.#scene = scene;
  }

  /** Draws over what the renderer holds, so the renderer's automatic clearing must be off. */
  paint(layout: Layout, { toClip, isPlayer, hasOwnSize }: FlatView, values: LookValues): void {
    const renderer = this.#renderer;
    const screen: Surface = { target: null, size: renderer.getDrawingBufferSize(new Vector2()) };
    const [width = 0, height = 0] = numbersIn(values, "pixels") ?? [];
    const [left, , right] = boundsBy(toClip, layout.screen);
    const isStretched = Math.abs(((right - left) / 2) * screen.size.x - width) > 1;
    this.#batcher.pixel = layout.screen[2] / width || 1;
    this.#indicesLeft = MAX_INDICES;
    this.#blursLeft = MAX_BLURS;
    this.#batcher.material.isOnOpaque = numberIn(values, "screenColor", 0) >>> 24 === 0xff;
    if (hasOwnSize && isStretched && Math.min(width, height) >= 1 && Math.max(width, height) <= MAX_SIDE) {
      const canvas = this.#canvasOf(Math.round(width), Math.round(height), values);
      const surface = { target: canvas, size: new Vector2(canvas.width, canvas.height) };
      this.#aim(surface, CLIP);
      renderer.clear();
      this.#drawLayout(layout, surface, after(onto(CLIP), inverse(onto(layout.screen))), true, values);
      this.#aim(screen, CLIP);
      this.#batcher.toClip = toClip;
      this.#batcher.add(renderer, colorItem(OPAQUE_WHITE, layout.screen), squareOf(canvas.texture));
      this.#batcher.flush(renderer);
    } else this.#drawLayout(layout, screen, toClip, isPlayer, values);
    renderer.setScissorTest(false);
  }

  dispose(): void {
    for (const part of [this.#batcher, this.#canvas, ...this.#blurs, ...this.#masks.map(({ target }) => target)])
      part?.dispose();
  }

  #canvasOf(width: number, height: number, { aliased, pixelated }: LookValues): WebGLRenderTarget {
    const [samples, filter] = [aliased ? 0 : 4, pixelated ? NearestFilter : LinearFilter];
    if (this.#canvas?.samples !== samples || this.#canvas.texture.magFilter !== filter) {
      this.#canvas?.dispose();
      this.#canvas = new WebGLRenderTarget(width, height, {
        samples,
        magFilter: filter,
        minFilter: filter,
        depthBuffer: false,
      });
    }
    this.#canvas.setSize(width, height);
    return this.#canvas;
  }

  #drawLayout(layout: Layout, surface: Surface, toClip: Affine, isPlayer: boolean, values: LookValues): void {
    const shown = isPlayer ? common(CLIP, boundsBy(toClip, layout.screen)) : CLIP;
    this.#batcher.toClip = toClip;
    this.#draw([colorItem(numberIn(values, "screenColor", 0), boundsBy(inverse(toClip), CLIP))], surface, shown);
    for (const { viewport, isInset, items, lamps = [] } of layout.passes) {
      this.#batcher.material.lamps.aim(lamps, viewport, toClip);
      if (isPlayer || !isInset)
        this.#draw(items, surface, isPlayer ? common(shown, boundsBy(toClip, viewport)) : shown);
    }
    for (const mask of this.#masks) mask.cut = undefined;
  }

  /** `within` is in clip space. */
  #draw(items: Item[], surface: Surface, within: Bounds): void {
    const batcher = this.#batcher;
    let [cut, shown]: [Cut | undefined, Bounds] = [undefined, within];
    this.#aim(surface, within);
    for (const item of items) {
      if (item.blurred) {
        batcher.flush(this.#renderer);
        [cut, shown] = [undefined, common(within, this.#useMasks(undefined, surface.size))];
        this.#drawBlurred(item.blurred, surface, within);
        continue;
      }
      const figure = item.alpha > 0 ? this.#figureIn(item, within) : undefined;
      if (figure && item.cut !== cut) {
        batcher.flush(this.#renderer);
        cut = item.cut;
        shown = common(within, this.#useMasks(cut, surface.size));
        this.#aim(surface, shown);
      }
      if (figure && !isEmpty(shown))
        batcher.add(this.#renderer, item, figure, item.recolor && this.#scene.figureOf(item.recolor)?.colorMatrix);
    }
    batcher.flush(this.#renderer);
    this.#useMasks(undefined, surface.size);
  }

  #drawBlurred({ items, blur }: NonNullable<Item["blurred"]>, surface: Surface, within: Bounds): void {
    if (this.#blursLeft-- <= 0) {
      this.#draw(items, surface, within);
      return;
    }
    const [renderer, batcher, { size }] = [this.#renderer, this.#batcher, surface];
    const { toClip } = batcher;
    const [sharp, half] = this.#blurs;
    for (const target of this.#blurs) {
      target.setSize(size.x, size.y);
      this.#aim({ target, size }, CLIP);
      renderer.clear();
    }
    const { isOnOpaque } = batcher.material;
    batcher.material.isOnOpaque = false;
    this.#draw(items, { target: sharp, size }, within);
    batcher.material.isOnOpaque = isOnOpaque;
    const passes = [
      { from: sharp, onto: { target: half, size }, blur: [(blur * Math.hypot(toClip[0], toClip[2])) / 2, 0] },
      { from: half, onto: surface, blur: [0, (blur * Math.hypot(toClip[1], toClip[3])) / 2] },
    ];
    batcher.toClip = IDENTITY;
    for (const pass of passes) {
      this.#aim(pass.onto, within);
      Object.assign(batcher.material.blur, pass.blur);
      batcher.add(renderer, colorItem(OPAQUE_WHITE, CLIP), squareOf(pass.from.texture));
      batcher.flush(renderer);
    }
    batcher.material.blur.fill(0);
    batcher.toClip = toClip;
  }

  #boundsOf(item: Item, figure: Figure): Bounds {
    return boundsBy(after(this.#batcher.toClip, item.toScreen), figure.bounds);
  }

  /** The item's figure, or undefined if it is out of sight or the limit on indices is reached. */
  #figureIn(item: Item, within: Bounds): Figure | undefined {
    const figure = this.#scene.figureOf(item);
    if (!figure || this.#indicesLeft < 0 || isEmpty(common(within, this.#boundsOf(item, figure)))) return undefined;
    for (const { indices } of figure.patches) this.#indicesLeft -= indices.length + 1;
    return figure;
  }

  /** Draws the innermost masks into textures, and returns the bounds outside which they hide everything. */
  #useMasks(innermost: Cut | undefined, size: Vector2): Bounds {
    const { material } = this.#batcher;
    const cuts: Cut[] = [];
    for (let cut = innermost; cut && cuts.length < MASKS_PER_DRAW; cut = cut.outer) cuts.unshift(cut);
    material.masks.fill(null);
    material.maskSigns.fill(0);
    const masks = cuts.map((cut, i) => this.#drawMask(cut, i, size));
    for (const [i, { mode }] of cuts.entries()) {
      material.masks[i] = masks[i]?.target.texture ?? null;
      material.maskSigns[i] = mode & MaskMode.inverse ? -1 : 1;
    }
    return masks.reduce((all, { bounds }) => common(all, bounds), CLIP);
  }

  #drawMask(cut: Cut, index: number, size: Vector2): { target: WebGLRenderTarget; bounds: Bounds } {
    const [renderer, batcher] = [this.#renderer, this.#batcher];
    const mask = this.#masks[index] ?? { target: newTarget(), bounds: CLIP };
    this.#masks[index] = mask;
    if (mask.cut === cut) return mask;
    const figures = cut.items.flatMap((item) => {
      const figure = this.#figureIn(item, CLIP);
      return figure ? { item, figure } : [];
    });
    const covered = figures.reduce((all, { item, figure }) => around(all, this.#boundsOf(item, figure)), NO_BOUNDS);
    Object.assign(mask, { cut, bounds: cut.mode & MaskMode.inverse ? CLIP : common(CLIP, covered) });
    mask.target.setSize(size.x, size.y);
    this.#aim({ target: mask.target, size }, mask.bounds);
    renderer.clear();
    batcher.material.drawsMask.value = cut.mode & (MaskMode.inverse - 1);
    for (const { item, figure } of figures) batcher.add(renderer, item, figure);
    batcher.flush(renderer);
    batcher.material.drawsMask.value = -1;
    return mask;
  }

  /** Directs later drawing to a surface, clipped to these bounds. */
  #aim({ target, size }: Surface, bounds: Bounds): void {
    const renderer = this.#renderer;
    const [left = 0, bottom = 0, right = 0, top = 0] = isEmpty(bounds)
      ? []
      : bounds.map((edge, i) => Math.round(((edge + 1) / 2) * size.getComponent(i % 2)));
    const area = [left, bottom, right - left, top - bottom] as [number, number, number, number];
    if (target) Object.assign(target, { scissorTest: true }).scissor.set(...area);
    renderer.setRenderTarget(target);
    if (target) return;
    renderer.setScissor(...(area.map((length) => length / renderer.getPixelRatio()) as typeof area));
    renderer.setScissorTest(true);
  }
}
