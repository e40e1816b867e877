import { CanvasTexture } from "three";

const CHARACTERS = "0123456789+-×.";
const FONT_PX = 160;
const CELL_PX = 192;

/** A glyph's square cell, in ems. */
export const GLYPH_CELL_EM = CELL_PX / FONT_PX;

export interface Glyphs {
  texture: CanvasTexture;
  /** Half a cell's width in the texture, whose height it fills. */
  halfU: number;
  byCharacter: Map<string, { u: number; advanceEm: number }>;
}

/** Paints the characters of numbers once, in the page's font, so that drawing a number needs no texture of its own. */
export function paintGlyphs(): Glyphs {
  const canvas = new OffscreenCanvas(CELL_PX * CHARACTERS.length, CELL_PX);
  const pen = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  pen.font = `800 ${FONT_PX}px ${getComputedStyle(document.body).fontFamily}`;
  pen.textAlign = "center";
  const baselinePx = (CELL_PX + pen.measureText("0").actualBoundingBoxAscent) / 2;
  const byCharacter: Glyphs["byCharacter"] = new Map();
  [...CHARACTERS].forEach((character, i) => {
    pen.fillText(character, (i + 0.5) * CELL_PX, baselinePx);
    const advanceEm = pen.measureText(character).width / FONT_PX;
    byCharacter.set(character, { u: (i + 0.5) / CHARACTERS.length, advanceEm });
  });
  return { texture: new CanvasTexture(canvas as never), halfU: 0.5 / CHARACTERS.length, byCharacter };
}
