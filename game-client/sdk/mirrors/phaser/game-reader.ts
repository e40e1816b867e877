import { MaskMode, Paint } from "../../../../shared/world/paint.ts";
import { messageOf } from "../../names.ts";
import type { Channel } from "../../orders.ts";
import type { FlatNode } from "../flat/flat-node.ts";
import type { FlatWorld } from "../flat/flat-world.ts";
import { drawCamera } from "./cameras.ts";
import { argbOf, paintBlend } from "./colors.ts";
import type { Context } from "./context.ts";
import { type Kind, kindOf } from "./drawers.ts";
import { Images } from "./images.ts";
import { labelOf } from "./labels.ts";
import { ambientOf, drawLights, isLit } from "./lights.ts";
import type { Game, GameObject, Maskable, Scene } from "./parts.ts";
import type { PhaserMirrorOptions } from "./phaser-types.ts";
import type { Redraws } from "./redraws.ts";

/** A scene is drawn from when it loads until it sleeps. */
const [LOADING, SLEEPING] = [3, 7];
/** Phaser's `renderFlags` for an object that is visible, and has an alpha, a scale and a frame. */
const ALL_RENDER_FLAGS = 15;

/** The scenes that are loading, running, paused or asleep. */
const startedScenes = (game: Game): Scene[] =>
  game.scene.scenes.filter(({ sys }) => sys.settings.status >= LOADING && sys.settings.status <= SLEEPING);

const isShown = ({ sys: { settings } }: Scene): boolean => settings.visible && settings.status < SLEEPING;

/** How likely a scene is to be the level, and not a HUD, a menu or a background. */
function weightOf(scene: Scene): number {
  const { cameras, displayList } = scene.sys;
  const hasBodies = displayList.list.some((object) => object.body);
  const scrolls = cameras.cameras.some((camera) => camera._follow || camera.scrollX || camera.scrollY);
  return isShown(scene) ? displayList.list.length + (scrolls ? 2e6 : 0) + (hasBodies ? 1e6 : 0) : -1;
}

/** Walks a game's scenes in the order in which Phaser draws them. */
export class GameReader {
  /** The scene whose world is the twin's. */
  mainScene?: Scene;
  readonly #game: Game;
  readonly #channel: Channel;
  readonly #options: PhaserMirrorOptions;
  readonly #images: Images;
  /** An object that masks others may also be shown, so it needs a second key for its node as a mask. */
  readonly #maskKeys = new WeakMap<GameObject, object>();
  readonly #masks = new Map<object, GameObject>();

  constructor(game: Game, options: PhaserMirrorOptions, redraws: Redraws, channel: Channel) {
    this.#channel = channel;
    this.#game = game;
    this.#options = options;
    this.#images = new Images(game, redraws);
  }

  read(world: FlatWorld): void {
    const { canvas, config, registry } = this.#game;
    const { gl, renderNodes } = this.#images.renderer;
    if (!canvas) return;
    const background = argbOf(config.backgroundColor.color, config.transparent ? config.backgroundColor.alphaGL : 1);
    world.screen({
      canvas,
      width: canvas.width,
      height: canvas.height,
      background,
      isSmooth: !gl || config.antialiasGL,
    });
    const scenes = startedScenes(this.#game);
    const weights = scenes.length > 1 ? scenes.map(weightOf) : [0];
    this.mainScene = scenes[weights.indexOf(Math.max(...weights))];
    for (const scene of scenes) {
      const [camera] = scene.sys.cameras.cameras;
      const floorsPlaces = !renderNodes && camera?.renderRoundPixels !== undefined && camera.roundPixels;
      this.#readScene(scene, {
        world,
        images: this.#images,
        isWebGl: Boolean(gl),
        isPhaser4: Boolean(renderNodes),
        floorsPlaces,
        ambient: gl ? ambientOf(scene) : 0,
      });
    }
    const shared = this.#options.state !== false && Object.keys(registry.list).length > 0 && world.root.child(registry);
    if (!shared) return;
    shared.name("Registry");
    shared.state(registry.list);
  }

  #readScene(scene: Scene, context: Context): void {
    const { settings, cameras, displayList, data } = scene.sys;
    const node = context.world.root.child(scene);
    if (!node) return;
    node.name(settings.key);
    if (this.#options.state !== false) node.state(data?.list);
    if (!isShown(scene) || cameras.cameras.length === 0) {
      node.hide();
      return;
    }
    for (const [i, camera] of cameras.cameras.entries()) {
      const cameraNode = node.child(camera);
      if (!cameraNode) continue;
      drawCamera(cameraNode, camera, context);
      this.#paintMask(cameraNode, camera, context);
      if (i === 0 && scene === this.mainScene) cameraNode.paint(Paint.main, 1);
    }
    this.#readAll(node, displayList.list, context);
    if (context.ambient) drawLights(node, scene, this.#game);
    // A mask may have a mask of its own, which is added to `#masks` during this loop.
    for (const [key, mask] of this.#masks) {
      const maskNode = context.world.has(key) ? undefined : node.child(key);
      if (maskNode) this.#read(maskNode, mask, context, true);
    }
    this.#masks.clear();
  }

  #readAll(parent: FlatNode, objects: GameObject[], context: Context): void {
    const { filter } = this.#options;
    for (let i = 0; i < objects.length; i++) {
      const object = objects[i] as GameObject;
      const node = filter?.(object) === false ? undefined : parent.child(object);
      try {
        if (node) this.#read(node, object, context, false);
      } catch (error) {
        // One unreadable object, such as a plug-in's that resembles Phaser's own, must not cost all the others.
        this.#channel.problem(
          `mirrorPhaser() leaves out an object of type "${object.type}" that it cannot read (${messageOf(error)}).`,
        );
      }
    }
  }

  #read(node: FlatNode, object: GameObject, context: Context, isMask: boolean): void {
    node.memo ??= { kind: kindOf(object), label: labelOf(object) };
    const { kind, label } = node.memo as { kind: Kind; label: string };
    const { draw, childrenOf, isQuad, paintsAlpha, hasText } = kind;
    const { state, art } = this.#options;
    // Before 3.60 an emitter is not a game object, and its position, scale and alpha apply to new particles.
    const isPart = object.cameraFilter === undefined;
    node.name(object.name ? String(object.name) : label);
    if (!isPart) {
      const { x = 0, y = 0, rotation = 0, scaleX = 1, scaleY = 1 } = object;
      if (isQuad && context.floorsPlaces) node.place(Math.floor(x), Math.floor(y), rotation, scaleX, scaleY);
      else node.place(x, y, rotation, scaleX, scaleY);
    }
    if (typeof state === "function") node.state(state(object));
    else if (state !== false && hasText && art !== false) node.state({ text: object.text, ...object.data?.list });
    else if (state !== false && object.data) node.state(object.data.list);

    const isHidden = isPart ? !object.visible : object.renderFlags !== ALL_RENDER_FLAGS;
    if (isHidden || isMask) node.hide();
    if (isHidden && !isMask) return;
    const { alpha = 1, scrollFactorX = 1, scrollFactorY = 1 } = object;
    if (alpha !== 1 && !isPart && !paintsAlpha) node.paint(Paint.alpha, alpha);
    if (scrollFactorX !== 1) node.paint(Paint.factorX, scrollFactorX);
    if (scrollFactorY !== 1) node.paint(Paint.factorY, scrollFactorY);
    if (object.cameraFilter) node.paint(Paint.hiddenFrom, object.cameraFilter);
    if (object.blendMode) paintBlend(node, object.blendMode);
    if (object.mask || object.filters) this.#paintMask(node, object, context);
    if (context.ambient && isLit(object)) node.paint(Paint.ambient, context.ambient);
    draw?.(node, object as never, context);
    if (childrenOf) this.#readAll(node, childrenOf(object as never), context);
  }

  #paintMask(node: FlatNode, { mask, filters }: Maskable, { world }: Context): void {
    const filter =
      filters && [...filters.internal.list, ...filters.external.list].find((one) => one.active && one.maskGameObject);
    const by = filter?.maskGameObject ?? mask?.geometryMask ?? mask?.bitmapMask;
    if (!by?.scene) return;
    const key = this.#maskKeys.get(by) ?? {};
    this.#maskKeys.set(by, key);
    this.#masks.set(key, by);
    const inverse = (filter?.invert ?? mask?.invertAlpha) ? MaskMode.inverse : 0;
    node.paint(Paint.mask, world.idOf(key));
    node.paint(Paint.maskMode, (by === mask?.geometryMask ? MaskMode.shape : MaskMode.alpha) | inverse);
  }
}
