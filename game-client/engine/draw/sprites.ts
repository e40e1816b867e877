import type { InterleavedBuffer, Mesh } from "three";
import { GLYPH_CELL_EM, paintGlyphs } from "./glyphs.ts";
import { createSpriteMesh, VERTEX_FLOATS } from "./sprite-mesh.ts";

/** More than a full particle pool over the busiest scene. What comes after is not drawn. */
const MAX_QUADS = 4096;
/** Room around a shape for its smooth edge, in world units. */
const EDGE_ROOM = 0.06;

/**
 * Draws all that moves in one draw call, and allocates nothing. It works like a pen: `at` places it, `color` inks
 * it, and each shape is then given relative to that place. Later shapes cover earlier ones.
 */
export class Sprites {
  readonly mesh: Mesh;
  readonly #glyphs = paintGlyphs();
  readonly #vertices: InterleavedBuffer;
  readonly #pen = { x: 0, y: 0, cos: 1, sin: 0, alpha: 1 };
  /** The floats of a vertex that follow its two positions: shape, stroke and tint. */
  readonly #style = new Float32Array(VERTEX_FLOATS - 4);
  #quads = 0;

  constructor() {
    ({ mesh: this.mesh, vertices: this.#vertices } = createSpriteMesh(MAX_QUADS, this.#glyphs.texture));
  }

  at(x: number, y: number, angle = 0, scale = 1, alpha = 1): this {
    const pen = this.#pen;
    pen.x = x;
    pen.y = y;
    pen.cos = Math.cos(angle) * scale;
    pen.sin = Math.sin(angle) * scale;
    pen.alpha = alpha;
    return this;
  }

  color(rgb: number, alpha = 1): this {
    const opacity = alpha * this.#pen.alpha;
    this.#style[5] = ((rgb >> 16) / 255) * opacity;
    this.#style[6] = (((rgb >> 8) & 255) / 255) * opacity;
    this.#style[7] = ((rgb & 255) / 255) * opacity;
    this.#style[8] = opacity;
    return this;
  }

  /** An ink that brightens what is beneath it and hides nothing. */
  light(rgb: number, strength = 1): this {
    this.color(rgb, strength).#style[8] = 0;
    return this;
  }

  /** With a `stroke` it is an outline of that width. */
  box(x: number, y: number, width: number, height: number, radius = 0, blur = 0, stroke = 0): this {
    const style = this.#style;
    style[0] = width / 2;
    style[1] = height / 2;
    style[2] = Math.min(radius, width / 2, height / 2);
    style[3] = blur;
    style[4] = stroke;
    const reachX = width / 2 + blur + EDGE_ROOM;
    const reachY = height / 2 + blur + EDGE_ROOM;
    return this.#quad(x, y, reachX, reachY, 0, 0, reachX, reachY);
  }

  disc(x: number, y: number, radius: number, blur = 0): this {
    return this.box(x, y, radius * 2, radius * 2, radius, blur);
  }

  ring(x: number, y: number, radius: number, stroke: number): this {
    return this.box(x, y, radius * 2, radius * 2, radius, 0, stroke);
  }

  /** Centred on its place. It knows the digits and `+-×.`. */
  text(text: string, x: number, y: number, em: number): this {
    const { byCharacter, halfU } = this.#glyphs;
    const reach = (em * GLYPH_CELL_EM) / 2;
    let left = x - (this.widthEm(text) * em) / 2;
    this.#style[0] = -1;
    for (let i = 0; i < text.length; i++) {
      const glyph = byCharacter.get(text.charAt(i));
      if (!glyph) continue;
      this.#quad(left + (glyph.advanceEm * em) / 2, y, reach, reach, glyph.u, 0.5, halfU, 0.5);
      left += glyph.advanceEm * em;
    }
    return this;
  }

  widthEm(text: string): number {
    let width = 0;
    for (let i = 0; i < text.length; i++) width += this.#glyphs.byCharacter.get(text.charAt(i))?.advanceEm ?? 0;
    return width;
  }

  /** Hands the frame's shapes to the mesh, and starts the next frame's. */
  flush(): void {
    this.mesh.geometry.setDrawRange(0, this.#quads * 6);
    this.#vertices.addUpdateRange(0, Math.max(1, this.#quads) * 4 * VERTEX_FLOATS);
    this.#vertices.needsUpdate = true;
    this.#quads = 0;
  }

  #quad(x: number, y: number, reachX: number, reachY: number, u: number, v: number, reachU: number, reachV: number) {
    if (this.#quads === MAX_QUADS) return this;
    const floats = this.#vertices.array;
    const pen = this.#pen;
    let at = this.#quads++ * 4 * VERTEX_FLOATS;
    for (let corner = 0; corner < 4; corner++, at += VERTEX_FLOATS) {
      const right = corner & 1 ? 1 : -1;
      const up = corner & 2 ? 1 : -1;
      const cornerX = x + right * reachX;
      const cornerY = y + up * reachY;
      floats[at] = pen.x + cornerX * pen.cos - cornerY * pen.sin;
      floats[at + 1] = pen.y + cornerX * pen.sin + cornerY * pen.cos;
      floats[at + 2] = u + right * reachU;
      floats[at + 3] = v + up * reachV;
      floats.set(this.#style, at + 4);
    }
    return this;
  }
}
