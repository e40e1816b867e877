import type { Container, Renderer, Texture } from "pixi.js";
import { OPAQUE_WHITE, WHITE } from "../../../../shared/world/paint.ts";
import type { FlatNode } from "../flat/flat-node.ts";
import type { Box } from "../flat/flat-types.ts";
import { isUsable, readTexture } from "./images.ts";

const MAX_SIDE = 512;
/** A shader's output can change without any event, so its picture is taken again this often. */
const RETAKEN_MS = 1000;

type Corners = Record<"minX" | "minY" | "maxX" | "maxY", number>;

/** What the renderer keeps for a text. Before 8.10 the sprite was in the field `batchableSprite`. */
interface DrawnText {
  texture?: Texture;
  bounds?: Corners;
  currentKey?: string;
  batchableSprite?: DrawnText;
}

const boxOf = ({ minX, minY, maxX, maxY }: Corners, padding = 0): Box => ({
  x: minX - padding,
  y: minY - padding,
  width: maxX - minX + 2 * padding,
  height: maxY - minY + 2 * padding,
});

/** Shows objects that the twin cannot draw as pictures, which the game's own renderer draws. */
export class Pictures {
  readonly #renderer: Renderer;
  #target?: Texture;

  constructor(renderer: Renderer) {
    this.#renderer = renderer;
  }

  /** A `Text` or an `HTMLText` is a texture already. Returns false if that cannot be found. */
  showText(node: FlatNode, text: Container, pipeId: string): boolean {
    const renderer = this.#renderer;
    const pipe = Reflect.get(renderer.renderPipes, pipeId) as { _getGpuText?(text: Container): DrawnText } | undefined;
    if (!pipe?._getGpuText) return false;
    const drawn = (): DrawnText => {
      // Prefer `_gpuData`, because asking the pipe would create the data for a text that it has not drawn.
      const { _gpuData: own } = text as { _gpuData?: Record<number, DrawnText> };
      const kept = (own ? own[renderer.uid] : pipe._getGpuText?.(text)) ?? {};
      return kept.batchableSprite ? { ...kept, bounds: kept.batchableSprite.bounds } : kept;
    };
    const { texture, bounds, currentKey } = drawn();
    if (!bounds || !isUsable(texture) || !node.changed(currentKey, texture, bounds.minX, bounds.minY)) return true;
    node.showPicture({
      kind: "Text",
      box: boxOf(bounds),
      nearest: texture.source.style.magFilter === "nearest",
      async take() {
        const now = text.destroyed || !renderer.renderPipes ? {} : drawn();
        if (!now.bounds || !isUsable(now.texture)) return void node.changed();
        return { box: boxOf(now.bounds), pixels: await readTexture(renderer, now.texture) };
      },
    });
    return true;
  }

  /** Shows a picture of an object with its children and filters. A new `version` means that it has changed. */
  show(node: FlatNode, object: Container, version: number, kind: string, approximates: string): void {
    if (!node.changed(version, Math.floor(performance.now() / RETAKEN_MS), kind)) return;
    const box = boxOf(object.getLocalBounds());
    const take = () => (object.destroyed || !this.#renderer.renderPipes ? undefined : this.#take(object));
    node.showPicture({ kind, approximates, box, periodMs: RETAKEN_MS / 4, take });
  }

  dispose(): void {
    if (this.#renderer.renderPipes) this.#target?.destroy(true);
  }

  async #take(object: Container): Promise<{ pixels: ImageBitmapSource; box: Box } | undefined> {
    const renderer = this.#renderer;
    const { a, b, c, d } = object.worldTransform;
    const onScreen = Math.max(Math.hypot(a, b), Math.hypot(c, d)) || 1;
    // A filter's lengths are in screen pixels, so the object is drawn at the size that it has on the screen.
    const padding = [object.filters ?? []].flat().reduce((sum, filter) => sum + filter.padding, 0);
    const box = boxOf(object.getLocalBounds(), padding / onScreen);
    const [width, height] = [Math.ceil(box.width * onScreen), Math.ceil(box.height * onScreen)];
    if (!(width > 0 && height > 0 && width * height < Infinity)) return undefined;
    const resolution = Math.min(renderer.resolution, MAX_SIDE / Math.max(width, height));
    const transform = object.localTransform.clone().set(onScreen, 0, 0, onScreen, -box.x * onScreen, -box.y * onScreen);
    const frame = Object.assign(renderer.screen.clone(), { x: 0, y: 0, width: 1, height: 1 });
    const target = asRoot(object, () => {
      this.#target ??= renderer.generateTexture({ target: object, frame });
      this.#target.source.resize(width, height, resolution);
      this.#target.update();
      renderer.render({ container: object, target: this.#target, transform, clear: true, clearColor: [0, 0, 0, 0] });
      return this.#target;
    });
    const pixels = await readTexture(renderer, target);
    return { pixels, box: { ...box, width: width / onScreen, height: height / onScreen } };
  }
}

const PLAIN = {
  ...{ localAlpha: 1, groupAlpha: 1, localColor: WHITE, groupColor: WHITE },
  ...{ groupColorAlpha: OPAQUE_WHITE, groupBlendMode: "normal" },
};
/** Has PixiJS work out an object's colour, blend mode, visibility and transform again. */
const ALL_UPDATE_FLAGS = 15;

const familyOf = (object: Container): Container[] => [object, ...object.children.flatMap(familyOf)];

/** Lets an object be drawn by itself, without its own colour and without the game's `onRender`, and leaves it as it was. */
function asRoot<Result>(object: Container, draw: () => Result): Result {
  const ownGroup = object.renderGroup;
  const own = Object.fromEntries(Object.keys(PLAIN).map((key) => [key, Reflect.get(object, key)]));
  // Save these transforms, because PixiJS tests clicks against them until the game's next frame.
  const places = familyOf(object).map(({ relativeGroupTransform: place }) => [place, place.clone()] as const);
  const ownPlace = ownGroup?.worldTransform.clone();
  object.enableRenderGroup();
  const group = Object.assign(object.renderGroup, { runOnRender() {} });
  // The renderer's data for an object refers to this very matrix, so it is reset in place.
  if (!ownGroup) object.groupTransform = object.relativeGroupTransform.identity();
  Object.assign(object, PLAIN);
  try {
    return draw();
  } finally {
    Object.assign(object, own);
    Reflect.deleteProperty(group, "runOnRender");
    if (ownPlace) group.worldTransform.copyFrom(ownPlace);
    else {
      object.disableRenderGroup();
      object._updateFlags = ALL_UPDATE_FLAGS;
      for (const [place, before] of places) place.copyFrom(before);
    }
  }
}
