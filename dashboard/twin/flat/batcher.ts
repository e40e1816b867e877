import {
  BufferAttribute,
  BufferGeometry,
  Camera,
  DynamicDrawUsage,
  Mesh,
  Sphere,
  type Texture,
  type WebGLRenderer,
} from "three";
import { Blend, type BodyPaint, OPAQUE_WHITE, Round, WHITE } from "../../../shared/world/paint.ts";
import { type Affine, after, type Bounds, pointBy } from "./affine.ts";
import type { Figure, Patch } from "./figures.ts";
import { FlatMaterial, IMAGES_PER_DRAW, Style } from "./flat-material.ts";
import { type Item, tinted } from "./layout.ts";

const LEAST_CORNERS = 4096;
const NO_FRAME: Bounds = [0, 0, 0, 0];

const hasCornerColors = ({ topLeft, topRight, bottomLeft, bottomRight }: BodyPaint): boolean =>
  (topLeft ?? topRight ?? bottomLeft ?? bottomRight) !== undefined;

/** Interpolates a body's four corner colours at a point of its look. */
function colorBetween(paint: BodyPaint, [left, top, right, bottom]: Bounds, x: number, y: number): number {
  const [s, t] = [(x - left) / (right - left) || 0, (y - top) / (bottom - top) || 0];
  const weights = [(1 - s) * (1 - t), s * (1 - t), (1 - s) * t, s * t];
  const colors = [paint.topLeft, paint.topRight, paint.bottomLeft, paint.bottomRight];
  const channel = (shift: number): number =>
    Math.round(weights.reduce((sum, weight, i) => sum + weight * (((colors[i] ?? OPAQUE_WHITE) >>> shift) & 255), 0)) <<
    shift;
  return channel(24) | channel(16) | channel(8) | channel(0);
}

/** Gathers triangles in the order of drawing, and draws as many as it can at once. */
export class Batcher {
  readonly material = new FlatMaterial();
  /** `toClip` maps the game's screen to clip space. `pixel` is the size of one canvas pixel on that screen. */
  toClip: Affine = [1, 0, 0, 1, 0, 0];
  pixel = 1;
  readonly #mesh = Object.assign(new Mesh(new BufferGeometry(), this.material), { frustumCulled: false });
  readonly #camera = new Camera();
  #positions = new Float32Array();
  #uvs = new Float32Array();
  #styles = new Float32Array();
  #colors = new Uint32Array();
  #indices = new Uint32Array();
  #corners = 0;
  #indexCount = 0;
  #images: Texture[] = [];
  #blend: number = Blend.normal;
  #frame = NO_FRAME;
  #colorMatrix?: number[];
  #ambient = 0;

  add(renderer: WebGLRenderer, item: Item, { patches, bounds }: Figure, colorMatrix?: number[]): void {
    if (colorMatrix !== this.#colorMatrix) {
      this.flush(renderer);
      this.#colorMatrix = colorMatrix;
      this.material.recolorBy(colorMatrix);
    }
    const adds = item.blend === Blend.add;
    const blend = adds || this.material.drawsMask.value >= 0 ? Blend.normal : item.blend;
    const style = ((item.paint.tintMode ?? 0) & 7) * Style.tintMode + (adds ? Style.adds : 0);
    if ((item.ambient ?? 0) !== this.#ambient) this.flush(renderer);
    this.#ambient = item.ambient ?? 0;
    for (const patch of patches) {
      const { texture, colors, indices } = patch;
      const frame = patch.tiling?.frame ?? NO_FRAME;
      const lacksImage = texture && this.#images.length === IMAGES_PER_DRAW && !this.#images.includes(texture);
      const lacksRoom =
        this.#corners + colors.length > this.#colors.length || this.#indexCount + indices.length > this.#indices.length;
      if (blend !== this.#blend || frame !== this.#frame || lacksImage) this.flush(renderer);
      if (lacksRoom) this.#grow(this.#corners + colors.length, this.#indexCount + indices.length);
      this.#blend = blend;
      this.#frame = frame;
      if (texture && !this.#images.includes(texture)) this.#images.push(texture);
      this.#write(item, patch, bounds, style + (texture ? this.#images.indexOf(texture) : Style.noImage));
    }
  }

  flush(renderer: WebGLRenderer): void {
    const { material } = this;
    const { geometry } = this.#mesh;
    if (this.#indexCount > 0) {
      for (const attribute of [...Object.values(geometry.attributes), geometry.index] as BufferAttribute[]) {
        attribute.addUpdateRange(
          0,
          attribute === geometry.index ? this.#indexCount : this.#corners * attribute.itemSize,
        );
        attribute.needsUpdate = true;
      }
      geometry.setDrawRange(0, this.#indexCount);
      for (let i = 0; i < IMAGES_PER_DRAW; i++) material.images[i] = this.#images[i] ?? null;
      Object.assign(material.frame, this.#frame);
      material.blendBy(this.#blend);
      material.lamps.setAmbient(this.#ambient);
      renderer.render(this.#mesh, this.#camera);
    }
    [this.#corners, this.#indexCount, this.#images] = [0, 0, []];
  }

  dispose(): void {
    this.#mesh.geometry.dispose();
    this.material.dispose();
  }

  #write({ toScreen, paint, tint, alpha, round }: Item, patch: Patch, bounds: Bounds, style: number): void {
    const { xy, uv, colors, indices, tiling } = patch;
    const { toClip, pixel } = this;
    const row = round === Round.halvesUp ? -pixel : pixel;
    const m = round ? toScreen : after(toClip, toScreen);
    const [first, isShaded] = [this.#corners, hasCornerColors(paint)];
    const opacity = Math.min(1, Math.max(0, alpha));
    // Whole tiles are subtracted, because a pattern may have scrolled too far for a 32-bit float to be exact.
    const start = tiling && pointBy(tiling.toTiles, bounds[0] - (paint.shiftX ?? 0), bounds[1] - (paint.shiftY ?? 0));
    for (let i = 0; i < colors.length; i++) {
      const [x, y, at] = [xy[i * 2] as number, xy[i * 2 + 1] as number, first + i];
      let [clipX, clipY] = [m[0] * x + m[2] * y + m[4], m[1] * x + m[3] * y + m[5]];
      if (round) [clipX, clipY] = pointBy(toClip, Math.round(clipX / pixel) * pixel, Math.round(clipY / row) * row);
      this.#positions[at * 2] = clipX;
      this.#positions[at * 2 + 1] = clipY;
      const tiles = tiling && pointBy(tiling.toTiles, x - (paint.shiftX ?? 0), y - (paint.shiftY ?? 0));
      this.#uvs[at * 2] = tiles && start ? tiles[0] - Math.floor(start[0]) : (uv[i * 2] as number);
      this.#uvs[at * 2 + 1] = tiles && start ? tiles[1] - Math.floor(start[1]) : (uv[i * 2 + 1] as number);
      this.#styles[at] = style;
      const [own, shade] = [colors[i] as number, isShaded ? colorBetween(paint, bounds, x, y) : OPAQUE_WHITE];
      const opaque = Math.round(((own >>> 24) * (shade >>> 24) * opacity) / 255);
      this.#colors[at] = (opaque << 24) | tinted(tinted(own & WHITE, shade & WHITE), tint & WHITE);
    }
    for (const index of indices) this.#indices[this.#indexCount++] = first + index;
    this.#corners += colors.length;
  }

  #grow(corners: number, indices: number): void {
    const room = Math.max(LEAST_CORNERS, this.#colors.length, corners * 2, indices);
    const grown = <Numbers extends Float32Array | Uint32Array>(into: Numbers, old: Numbers): Numbers => {
      into.set(old);
      return into;
    };
    this.#positions = grown(new Float32Array(room * 2), this.#positions);
    this.#uvs = grown(new Float32Array(room * 2), this.#uvs);
    this.#styles = grown(new Float32Array(room), this.#styles);
    this.#colors = grown(new Uint32Array(room), this.#colors);
    this.#indices = grown(new Uint32Array(room * 2), this.#indices);
    const attribute = (...args: ConstructorParameters<typeof BufferAttribute>): BufferAttribute =>
      new BufferAttribute(...args).setUsage(DynamicDrawUsage);
    this.#mesh.geometry.dispose();
    // Without a bounding sphere, Three.js would compute one from the whole buffer in order to sort the mesh.
    this.#mesh.geometry = Object.assign(new BufferGeometry(), { boundingSphere: new Sphere() })
      .setAttribute("position", attribute(this.#positions, 2))
      .setAttribute("uv", attribute(this.#uvs, 2))
      .setAttribute("style", attribute(this.#styles, 1))
      .setAttribute("color", attribute(new Uint8Array(this.#colors.buffer), 4, true))
      .setIndex(attribute(this.#indices, 1));
  }
}
