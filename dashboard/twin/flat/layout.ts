import { type BodyFrame, Form, formOf } from "../../../shared/kinds/physics/body-frame.ts";
import { slotOf } from "../../../shared/world/family.ts";
import { Blend, type BodyPaint, OPAQUE_WHITE, WHITE } from "../../../shared/world/paint.ts";
import { type Placement, Standing } from "../../../shared/world/placement.ts";
import { type Affine, affineAt, after, type Bounds, IDENTITY, inverse, onto } from "./affine.ts";

/** The limits for one layout. A world that needs more is drawn in part. */
const MAX = { depth: 256, visits: 400_000, cuts: 500 };
const NO_PAINT: BodyPaint = {};
const NONE: number[] = [];

/** A mask, within the masks around it. */
export interface Cut {
  items: Item[];
  mode: number;
  outer?: Cut;
}

/** What a body inherits from its ancestors. */
interface Inherited {
  alpha: number;
  tint: number;
  blend: number;
  factorX: number;
  factorY: number;
  round: number;
  ambient?: number;
  cut?: Cut;
  /** The paint of the body whose look holds the colour matrix. */
  recolor?: { paint: BodyPaint };
}

/** One look to draw. Without a body it is a square of plain colour. */
export interface Item extends Inherited {
  slot: number;
  paint: BodyPaint;
  toScreen: Affine;
  /** Set instead of a look: these items are drawn together, and then blurred by `blur`. */
  blurred?: { items: Item[]; blur: number };
}

/** What one camera draws, in order. */
export interface Pass {
  viewport: Bounds;
  /** It covers only a part of the screen, as a minimap does. */
  isInset: boolean;
  items: Item[];
  lamps?: Item[];
}

interface Eye {
  toScreen: Affine;
  scrollX: number;
  scrollY: number;
  bit: number;
}

const PLAIN: Inherited = { alpha: 1, tint: WHITE, blend: Blend.normal, factorX: 1, factorY: 1, round: 0 };
const SCREEN_EYE: Eye = { toScreen: IDENTITY, scrollX: 0, scrollY: 0, bit: 0 };

export function tinted(a: number, b: number): number {
  if (a === WHITE || b === WHITE) return a & b;
  const channel = (shift: number): number => Math.round((((a >> shift) & 255) * ((b >> shift) & 255)) / 255) << shift;
  return channel(16) | channel(8) | channel(0);
}

export const colorItem = (argb: number, bounds: Bounds): Item => ({
  ...PLAIN,
  alpha: (argb >>> 24) / 255,
  tint: argb & WHITE,
  slot: -1,
  paint: NO_PAINT,
  toScreen: onto(bounds),
});

/** Merges the items from `first` on into one blurred item. Blurs nested in it are ignored. */
function blurFrom(items: Item[], first: number, blur: number | undefined): void {
  if (!blur || items.length === first) return;
  const own = items.splice(first).flatMap((item) => item.blurred?.items ?? item);
  items.push({ ...colorItem(OPAQUE_WHITE, [0, 0, 1, 1]), blurred: { items: own, blur } });
}

/** One step of a 2D game as what is drawn where on its screen, in the order of drawing. */
export class Layout {
  readonly passes: Pass[] = [];
  readonly screen: Bounds;
  /** Maps the main camera's world to the screen. */
  toScreen = IDENTITY;
  /** Where each body stands on the screen, as the main camera or else the first draws it. */
  readonly places: (Affine | undefined)[] = [];
  readonly #step: BodyFrame;
  readonly #placement: Placement;
  /** Each slot's children in the order of drawing. The key -1 has the bodies without a parent. */
  readonly #children = new Map<number, number[]>();
  #visits = 0;
  #cuts = 0;
  #main = -1;
  #isMainPass = false;
  #lamps: Item[] = [];

  constructor(step: BodyFrame, placement: Placement, width: number, height: number) {
    this.#step = step;
    this.#placement = placement;
    this.screen = [0, 0, width, height];
    this.#sort();
    for (const slot of this.#children.get(-1) ?? NONE) {
      const cameras = (this.#children.get(slot) ?? NONE).filter((child) => this.#paintOf(child).viewWidth);
      if (this.#main < 0) this.#main = cameras[0] ?? -1;
      for (const camera of cameras) this.#addCamera(camera, slot);
      if (cameras.length > 0) continue;
      const items: Item[] = [];
      this.#add(slot, PLAIN, SCREEN_EYE, items, 0);
      const last = this.passes.at(-1);
      if (last?.viewport === this.screen) for (const item of items) last.items.push(item);
      else this.passes.push({ viewport: this.screen, isInset: false, items });
    }
    if (!this.#paintOf(this.#main).viewWidth) this.toScreen = this.places[this.#main] ?? IDENTITY;
  }

  #paintOf(slot: number): BodyPaint {
    return this.#step.details[slot]?.paint ?? NO_PAINT;
  }

  #sort(): void {
    const { standings, parents } = this.#placement;
    const orders = new Float64Array(this.#step.roster.length);
    for (let slot = 0; slot < orders.length; slot++) {
      const paint = this.#paintOf(slot);
      if (standings[slot] === Standing.absent || paint === NO_PAINT) continue;
      orders[slot] = paint.order ?? 0;
      if (paint.main && this.#main < 0) this.#main = slot;
      const within = parents[slot] as number;
      const siblings = this.#children.get(within);
      if (siblings) siblings.push(slot);
      else this.#children.set(within, [slot]);
    }
    for (const siblings of this.#children.values())
      siblings.sort((a, b) => (orders[a] as number) - (orders[b] as number));
  }

  #addCamera(slot: number, scene: number): void {
    const paint = this.#paintOf(slot);
    const { viewX = 0, viewY = 0, viewWidth = 0, viewHeight = 0, shiftX = 0, shiftY = 0, bit = 0 } = paint;
    const pose = affineAt(this.#placement.matrices, slot * 16);
    const toScreen = after([1, 0, 0, 1, viewX + viewWidth / 2, viewY + viewHeight / 2], inverse(pose));
    const eye = {
      toScreen,
      scrollX: pose[4] - viewWidth / 2 + shiftX,
      scrollY: pose[5] - viewHeight / 2 + shiftY,
      bit,
    };
    this.#isMainPass = slot === this.#main;
    if (this.#isMainPass) this.toScreen = toScreen;
    this.places[slot] = after(toScreen, pose);
    if (this.#placement.standings[slot] === Standing.shown) {
      const viewport: Bounds = [viewX, viewY, viewX + viewWidth, viewY + viewHeight];
      const items = paint.backdrop ? [colorItem(paint.backdrop, viewport)] : [];
      this.#lamps = [];
      this.#add(scene, this.#inherit(PLAIN, paint, eye, 0), eye, items, 0);
      blurFrom(items, 0, paint.blur);
      if (paint.veil) items.push(colorItem(paint.veil, viewport));
      const isSmall = viewWidth * viewHeight < this.screen[2] * this.screen[3] * 0.9;
      this.passes.push({ viewport, isInset: isSmall && !this.#isMainPass, items, lamps: this.#lamps });
    }
    this.#isMainPass = false;
  }

  #inherit(above: Inherited, paint: BodyPaint, eye: Eye, depth: number): Inherited {
    return {
      alpha: above.alpha * (paint.alpha ?? 1),
      tint: tinted(above.tint, paint.tint ?? WHITE),
      blend: paint.blend || above.blend,
      factorX: above.factorX * (paint.factorX ?? 1),
      factorY: above.factorY * (paint.factorY ?? 1),
      round: paint.round || above.round,
      ambient: paint.ambient ?? above.ambient,
      cut: paint.mask && depth >= 0 ? this.#cutOf(paint, above.cut, eye) : above.cut,
      recolor: paint.recolor ? { paint: this.#paintOf(slotOf(this.#step, paint.recolor)) } : above.recolor,
    };
  }

  #cutOf({ mask = 0, maskMode = 0 }: BodyPaint, outer: Cut | undefined, eye: Eye): Cut | undefined {
    const slot = slotOf(this.#step, mask);
    if (slot < 0 || ++this.#cuts > MAX.cuts) return outer;
    const items: Item[] = [];
    this.#add(slot, PLAIN, { ...eye, bit: 0 }, items, -1);
    return { items, mode: maskMode, outer };
  }

  /** Inside a mask, `depth` counts down from -1. Masks within a mask are ignored. */
  #add(slot: number, above: Inherited, eye: Eye, items: Item[], depth: number): void {
    const paint = this.#paintOf(slot);
    const isHidden = (depth !== -1 && formOf(this.#step, slot) & Form.hidden) || (paint.hiddenFrom ?? 0) & eye.bit;
    if (isHidden || paint.viewWidth || Math.abs(depth) > MAX.depth || ++this.#visits > MAX.visits) return;
    const own = this.#inherit(above, paint, eye, depth);
    const inWorld = affineAt(this.#placement.matrices, slot * 16);
    inWorld[4] += eye.scrollX * (1 - own.factorX);
    inWorld[5] += eye.scrollY * (1 - own.factorY);
    const toScreen = eye.toScreen === IDENTITY ? inWorld : after(eye.toScreen, inWorld);
    if (this.#isMainPass || !this.places[slot]) this.places[slot] = toScreen;
    const first = items.length;
    if (paint.look) items.push(Object.assign(own, { slot, paint, toScreen }));
    if (paint.blend === Blend.lamp) this.#lamps.push({ ...own, slot, paint, toScreen });
    const deeper = depth < 0 ? depth - 1 : depth + 1;
    for (const child of this.#children.get(slot) ?? NONE) {
      const { layer, draws } = this.#paintOf(child);
      if (draws) this.#addFromElsewhere(slotOf(this.#step, draws), own.cut, eye, items, deeper);
      else if (!layer) this.#add(child, own, eye, items, deeper);
    }
    if (depth >= 0) blurFrom(items, first, paint.blur);
  }

  /** A body in a layer takes its colours from its parents, and its masks from the layer. */
  #addFromElsewhere(slot: number, cut: Cut | undefined, eye: Eye, items: Item[], depth: number): void {
    const { parents, standings } = this.#placement;
    if (standings[slot] !== Standing.shown) return;
    const line: number[] = [];
    for (let up = parents[slot] as number; up >= 0 && line.length < MAX.depth; up = parents[up] as number)
      line.push(up);
    const above = line.reduceRight((inherited, up) => this.#inherit(inherited, this.#paintOf(up), eye, -1), PLAIN);
    this.#add(slot, { ...above, cut }, eye, items, depth);
  }
}
