import type {
  Container,
  Graphics,
  Mesh,
  NineSliceSprite,
  ParticleContainer,
  Renderer,
  RenderLayer,
  Sprite,
  TilingSprite,
} from "pixi.js";
import { Blend, MaskMode, Paint, Round, WHITE } from "../../../../shared/world/paint.ts";
import type { FlatNode } from "../flat/flat-node.ts";
import type { FlatWorld } from "../flat/flat-world.ts";
import { Drawings } from "./drawings.ts";
import { filtersOf, isKnownFilter, paintFilters } from "./filters.ts";
import { Images } from "./images.ts";
import { showMesh, showSpine } from "./meshes.ts";
import { nameOf, ownFieldsOf, valuesOf } from "./own-fields.ts";
import { Pictures } from "./pictures.ts";
import type { PixiMirrorOptions } from "./pixi-types.ts";
import { Sprites, toRgb } from "./sprites.ts";

/** The bits of `localDisplayStatus` for `renderable` and `visible`. An object that is only culled is still sent. */
const SHOWN = 3;
/** Listing an object's fields is slow, so it is done once in this many walks. */
const LISTING_WALKS = 64;
/** In each walk, the state of about this many objects is read. */
const STATES_PER_WALK = 100;
/**
 * An object with an unknown filter is sent as a picture if it has no children, or has at most this many objects and
 * this share of the screen.
 */
const PICTURED = { objects: 16, share: 0.25 };

// biome-ignore format: a table
const BLENDS = new Map<string, number>(Object.entries({
  add: Blend.add, "add-npm": Blend.add, "linear-dodge": Blend.add, multiply: Blend.multiply, screen: Blend.screen,
  "screen-npm": Blend.screen, erase: Blend.erase, none: Blend.copy, min: Blend.min, darken: Blend.min, max: Blend.max, lighten: Blend.max,
}));

const SHADED = "It is a picture of what the game drew, which is taken again now and then.";
const UNFILTERED = { kind: "Filtered group", pieces: [], approximates: "It is drawn without its filter." };

/** What is remembered of each object. */
interface Memo {
  label: unknown;
  fields?: string[];
  /** Set if the object is not shown in the usual way for its kind. */
  shownAs?: "picture" | "unfiltered";
}

type Drawable = Container & { renderPipeId?: string; _roundPixels?: number };

/** Counts an object and its descendants, and sums their change counters. The count is Infinity if there are many. */
function tally(object: Container, total = { count: 0, version: 0 }): typeof total {
  total.version += object._didViewChangeTick + (total.count > 0 ? object._didContainerChangeTick : 0);
  total.count += object.children.length > PICTURED.objects ? Infinity : 1;
  for (const child of object.children) if (total.count <= PICTURED.objects) tally(child, total);
  return total;
}

/** Walks what one renderer draws, and describes it to a `FlatWorld`. */
export class StageReader {
  readonly images: Images;
  readonly #renderer: Renderer;
  readonly #options: PixiMirrorOptions;
  readonly #sprites: Sprites;
  readonly #drawings: Drawings;
  readonly #pictures: Pictures;
  readonly #masks = new Set<Container>();
  #roundsAll = false;
  /** How many objects have a state, and once in how many walks each is read. */
  #states = 0;
  #stateWalks = 1;

  constructor(renderer: Renderer, options: PixiMirrorOptions) {
    this.#renderer = renderer;
    this.#options = options;
    this.images = new Images(renderer);
    this.#sprites = new Sprites(this.images);
    this.#drawings = new Drawings(renderer, this.images);
    this.#pictures = new Pictures(renderer);
  }

  read(world: FlatWorld, roots: readonly Container[]): void {
    const { canvas, screen, background, view, roundPixels } = this.#renderer;
    const [r = 0, g = 0, b = 0, alpha = 1] = background.colorRgba.map((share) => Math.round(share * 255));
    const color = (alpha << 24) | (r << 16) | (g << 8) | b;
    world.screen({ canvas, width: screen.width, height: screen.height, background: color, isSmooth: view.antialias });
    this.#roundsAll = roundPixels;
    this.#stateWalks = world.isThorough ? 1 : Math.ceil(this.#states / STATES_PER_WALK) || 1;
    this.#states = 0;
    for (const root of roots) if (!root.destroyed) this.#visit(world, world.root, root);
    for (const mask of this.#masks) if (!world.has(mask) && !mask.destroyed) this.#visit(world, world.root, mask, true);
    this.#masks.clear();
  }

  dispose(): void {
    this.#pictures.dispose();
  }

  /** `isLoose` is true for a mask outside the tree that was walked. It is placed by its world transform. */
  #visit(world: FlatWorld, parent: FlatNode, object: Drawable, isLoose = false, isInSlot = false): void {
    if (!isLoose && this.#options.filter?.(object) === false) return;
    const node = parent.child(object);
    if (!node) return;
    const { a, b, c, d, tx, ty } = isLoose ? object.worldTransform : object.localTransform;
    const { _scale: scale, _skew: skew } = object;
    if (isLoose || skew._x !== 0 || skew._y !== 0) node.placeByMatrix(a, b, c, d, tx, ty);
    else node.place(tx, ty, object.rotation, scale._x, scale._y);
    const memo = this.#remember(world, node, object);
    if (object === this.#options.world) node.paint(Paint.main, 1);
    const isShown = (object.localDisplayStatus & SHOWN) === SHOWN && (object.includeInBuild || isInSlot) && !isLoose;
    if (!isShown) node.hide();
    // A hidden object is skipped unless it is a mask, which PixiJS marks as not `measurable`.
    if (!isShown && object.measurable) return;

    let alpha = isShown ? object.localAlpha : 1;
    let shownAs: Memo["shownAs"];
    if (object.effects?.length) {
      const filters = filtersOf(object);
      if (!filters.every(isKnownFilter)) shownAs = this.#fitsPicture(object) ? "picture" : "unfiltered";
      if (shownAs !== "picture") alpha *= paintFilters(node, filters);
      this.#paintMask(world, node, object);
    }
    if (alpha !== 1) node.paint(Paint.alpha, alpha);
    if (object.localColor !== WHITE) node.paint(Paint.tint, toRgb(object.localColor));
    if (object.localBlendMode !== "inherit") node.paint(Paint.blend, BLENDS.get(object.localBlendMode) ?? Blend.normal);
    if (object._roundPixels || (this.#roundsAll && parent === world.root)) node.paint(Paint.round, Round.halvesUp);
    if (object.parentRenderLayer) node.paint(Paint.layer, 1);
    if (shownAs !== memo.shownAs) {
      memo.shownAs = shownAs;
      node.changed();
      node.show(shownAs === "unfiltered" ? UNFILTERED : undefined);
    }

    const pipe = object.renderPipeId;
    if (shownAs === "picture" || (pipe !== undefined && !this.#show(world, node, object, pipe))) {
      this.#pictures.show(node, object, tally(object).version, shownAs ? "Filtered object" : "Picture", SHADED);
      return;
    }
    if (pipe === undefined && "renderLayerChildren" in object) showLayer(world, node, object as RenderLayer);
    const { children } = object;
    for (let i = 0; i < children.length; i++) {
      const child = children[i] as Container;
      if (pipe !== "spine" || !world.has(child)) this.#visit(world, node, child);
    }
  }

  /** Returns false if the object has to be sent as a picture instead. */
  #show(world: FlatWorld, node: FlatNode, object: Drawable, pipe: string): boolean {
    const sprite = object as Sprite;
    if (pipe === "sprite") {
      const texture = sprite._texture;
      // A compressed texture cannot be read back from the GPU.
      if (texture.source?.uploadMethodId === "compressed") return false;
      if (node.changed(texture, object._didViewChangeTick))
        node.show(this.#sprites.shapeOf(texture, sprite.anchor.x, sprite.anchor.y));
    } else if (pipe === "nineSliceSprite") {
      if (node.changed(object._didViewChangeTick)) node.show(this.#sprites.nineSliceOf(object as NineSliceSprite));
    } else if (pipe === "tilingSprite") this.#sprites.showTiling(node, object as TilingSprite);
    else if (pipe === "particle") this.#sprites.showParticles(node, object as ParticleContainer);
    else if (pipe === "graphics") return this.#drawings.show(node, object as Graphics, "Graphics");
    else if (pipe === "text" || pipe === "htmlText") return this.#pictures.showText(node, object, pipe);
    else if (pipe === "mesh") return showMesh(node, object as Mesh, this.images);
    else if (pipe === "spine")
      return showSpine(node, object, this.images, (held) => this.#visit(world, node, held, false, true));
    else if (pipe === "bitmapText") {
      // The renderer draws each bitmap text as a `Graphics` of its own.
      const glyphs: Graphics | undefined = Object(this.#renderer.renderPipes.bitmapText)._getGpuBitmapText?.(object);
      return glyphs !== undefined && this.#drawings.show(node, glyphs, "Bitmap text");
    } else return pipe === "dom";
    return true;
  }

  /** Returns the object's memo, and sends its name and its state. */
  #remember(world: FlatWorld, node: FlatNode, object: Drawable): Memo {
    const isNew = node.memo === undefined;
    node.memo ??= { label: false, fields: undefined, shownAs: undefined } satisfies Memo;
    const memo = node.memo as Memo;
    if (memo.label !== object.label) {
      memo.label = object.label;
      node.name(nameOf(object));
    }
    const { state = true, art } = this.#options;
    const turn = node.id + world.turn;
    if (state === true && (isNew || world.isThorough || turn % LISTING_WALKS === 0)) {
      const fields = ownFieldsOf(object);
      if (art !== false && /text$/i.test(object.renderPipeId ?? "")) fields.push("text");
      memo.fields = fields.length > 0 || memo.fields ? fields : undefined;
    }
    if (!memo.fields && typeof state !== "function") return memo;
    const isDue = isNew || turn % this.#stateWalks === 0;
    this.#states++;
    if (isDue) node.state(typeof state === "function" ? state(object) : valuesOf(object, memo.fields ?? []));
    return memo;
  }

  #fitsPicture(object: Container): boolean {
    const { count } = tally(object);
    if (object._maskEffect || count > PICTURED.objects) return false;
    const [{ width, height }, { screen }] = [object.getBounds(), this.#renderer];
    return count === 1 || width * height <= screen.width * screen.height * PICTURED.share;
  }

  #paintMask(world: FlatWorld, node: FlatNode, { _maskEffect: effect, _maskOptions: how }: Container): void {
    const mask = effect?.mask as Container | number | undefined;
    if (!mask || typeof mask !== "object") return;
    const mode =
      effect?.pipe !== "alphaMask" ? MaskMode.shape : how?.channel === "alpha" ? MaskMode.alpha : MaskMode.red;
    this.#masks.add(mask);
    node.paint(Paint.mask, world.idOf(mask));
    node.paint(Paint.maskMode, mode + (how?.inverse ? MaskMode.inverse : 0));
  }
}

/** Each of a layer's objects gets a place among the layer's children. */
function showLayer(world: FlatWorld, node: FlatNode, { renderLayerChildren }: RenderLayer): void {
  for (const object of renderLayerChildren) {
    const id = world.idOf(object);
    const place = node.child(id);
    place?.name("Place in the layer");
    place?.paint(Paint.draws, id);
  }
}
