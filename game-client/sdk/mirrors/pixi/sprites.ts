import type { NineSliceSprite, ParticleContainer, Texture, TilingSprite } from "pixi.js";
import { Paint } from "../../../../shared/world/paint.ts";
import type { FlatNode } from "../flat/flat-node.ts";
import type { FlatShape } from "../flat/flat-types.ts";
import { nineSlice } from "../flat/shapes.ts";
import { frameOf, type Images, isUsable } from "./images.ts";

/** PixiJS keeps a colour as 0xBBGGRR. */
export const toRgb = (bgr: number): number => ((bgr & 0xff) << 16) | (bgr & 0xff00) | ((bgr >> 16) & 0xff);

/** Shows the objects that are one frame of an image. */
export class Sprites {
  readonly #images: Images;
  /** The last shape made of each texture, since an animation comes back to the same few. */
  readonly #shapes = new WeakMap<Texture, { sign: string; shape: FlatShape }>();

  constructor(images: Images) {
    this.#images = images;
  }

  shapeOf(texture: Texture, anchorX: number, anchorY: number): FlatShape | undefined {
    if (!isUsable(texture)) return undefined;
    const { orig, trim, frame, source } = texture;
    const { width, height } = trim ?? orig;
    const [x, y] = [(trim?.x ?? 0) - anchorX * orig.width, (trim?.y ?? 0) - anchorY * orig.height];
    const sign = `${x} ${y} ${width} ${height} ${frame.x} ${frame.y} ${frame.width} ${frame.height} ${source.uid}`;
    const known = this.#shapes.get(texture);
    if (known?.sign === sign) return known.shape;
    const quads = [{ box: { x, y, width, height }, ...frameOf(texture) }];
    const shape = { kind: "Sprite", pieces: [{ image: this.#images.of(texture), quads }] };
    this.#shapes.set(texture, { sign, shape });
    return shape;
  }

  showTiling(node: FlatNode, sprite: TilingSprite): void {
    const { texture, width, height, anchor } = sprite;
    // PixiJS applies the anchor to the texture only if the texture fills its image.
    const applyAnchorToTexture = sprite.applyAnchorToTexture && isUsable(texture) && texture.textureMatrix.isSimple;
    const { a, b, c, d, tx, ty } = sprite._tileTransform.matrix;
    const [x, y] = [-anchor.x * width, -anchor.y * height];
    node.paint(Paint.shiftX, tx + (applyAnchorToTexture ? 0 : x));
    node.paint(Paint.shiftY, ty + (applyAnchorToTexture ? 0 : y));
    if (!node.changed(texture, width, height, x + y * Math.PI, a, b, c, d)) return;
    node.showChanging(() => {
      if (!isUsable(texture)) return undefined;
      const tile = [a * texture.width, b * texture.width, c * texture.height, d * texture.height] as const;
      const tiling = { box: { x, y, width, height }, ...frameOf(texture), tile };
      return { kind: "Tiling sprite", pieces: [{ image: this.#images.of(texture), tiling }] };
    });
  }

  nineSliceOf(sprite: NineSliceSprite): FlatShape | undefined {
    const {
      texture,
      width,
      height,
      anchor,
      leftWidth: left,
      topHeight: top,
      rightWidth: right,
      bottomHeight: bottom,
    } = sprite;
    if (!isUsable(texture)) return undefined;
    const quads = nineSlice({
      box: { x: -(anchor?.x ?? 0) * width, y: -(anchor?.y ?? 0) * height, width, height },
      ...frameOf(texture),
      size: texture.trim ?? texture.orig,
      borders: { left, top, right, bottom },
      scale: Math.min(1, width / (left + right) || 1, height / (top + bottom) || 1),
    });
    return { kind: "Nine-slice", pieces: [{ image: this.#images.of(texture), quads }] };
  }

  showParticles(node: FlatNode, { particleChildren }: ParticleContainer): void {
    for (const particle of particleChildren) {
      const child = node.child(particle);
      if (!child) continue;
      const { texture, anchorX, anchorY, color } = particle;
      child.place(particle.x, particle.y, particle.rotation, particle.scaleX, particle.scaleY);
      child.paint(Paint.alpha, (color >>> 24) / 255);
      child.paint(Paint.tint, toRgb(color));
      if (child.changed(texture, anchorX, anchorY)) child.show(this.shapeOf(texture, anchorX, anchorY));
    }
  }
}
