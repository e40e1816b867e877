import { Paint, TintMode } from "../../../../shared/world/paint.ts";
import type { FlatNode } from "../flat/flat-node.ts";
import type { FlatShape } from "../flat/flat-types.ts";
import { argbOf, paintCorners } from "./colors.ts";
import type { Drawer } from "./context.ts";
import { digestOf } from "./digest.ts";
import type { Cornered, Frame, Uvs } from "./parts.ts";

interface Character {
  i: number;
  x: number;
  y: number;
  w: number;
  h: number;
  code: number;
  glyph: Uvs;
}

interface BitmapText extends Cornered {
  frame: Frame;
  getTextBounds(): { characters: Character[] };
  /** Sparse, by a character's place in the text. */
  charColors: ({ tintEffect: number; tintTL: number } | null | undefined)[];
  dropShadowX: number;
  dropShadowY: number;
  dropShadowColor: number;
  dropShadowAlpha: number;
  /** Only a `DynamicBitmapText` has these. */
  scrollX?: number;
  scrollY?: number;
  displayCallback?: unknown;
}

const SPACE = 32;
const FILL = 1;

export const drawBitmapText: Drawer<BitmapText> = (node, text, context) => {
  const { characters } = text.getTextBounds();
  const { frame, charColors, dropShadowX, dropShadowY } = text;
  const [left, top] = [text.displayOriginX + (text.scrollX ?? 0), text.displayOriginY + (text.scrollY ?? 0)];
  const hasColors = context.isWebGl && charColors.length > 0;
  const hasShadow = context.isWebGl && Boolean(dropShadowX || dropShadowY);
  const colors = hasColors ? digestOf(charColors.map((color) => color && color.tintTL + color.tintEffect / 2)) : 0;

  function shapeOf(colorOf: (character: Character) => number | undefined | false): FlatShape {
    const quads = characters.flatMap((character) => {
      const { x, y, w, h, code, glyph } = character;
      const color = code !== SPACE && w * h !== 0 && colorOf(character);
      if (color === false) return [];
      const box = { x: x - left, y: y - top, width: w, height: h };
      const argb = color === undefined ? undefined : argbOf(color, 1);
      return { box, frame: context.images.regionAt(frame.source, glyph), argb };
    });
    const approximates = text.displayCallback ? "Its display callback is left out." : undefined;
    return { kind: "BitmapText", pieces: [{ image: context.images.of(frame.source), quads }], approximates };
  }
  function show(part: FlatNode | undefined, colorOf: Parameters<typeof shapeOf>[0]): void {
    if (part?.changed(characters, frame, left, top, colors)) part.show(shapeOf(colorOf));
  }

  // A body has only one tint, so the shadow and the characters with their own colours become child bodies.
  const hasParts = hasColors || hasShadow;
  if (hasParts && node.changed()) node.show(undefined);
  const shadow = hasShadow ? node.child("shadow") : undefined;
  shadow?.place(dropShadowX, dropShadowY, 0, 1, 1);
  shadow?.paint(Paint.tint, text.dropShadowColor);
  shadow?.paint(Paint.alpha, text.dropShadowAlpha * text._alphaTL);
  shadow?.paint(Paint.tintMode, TintMode.fill);
  show(shadow, () => undefined);

  const plain = hasParts ? node.child("plain") : node;
  if (plain) paintCorners(plain, text, context);
  show(plain, ({ i }) => (hasColors && charColors[i] ? false : undefined));

  for (const isFilled of hasColors ? [false, true] : []) {
    const colored = node.child(isFilled ? "filled" : "tinted");
    colored?.paint(Paint.alpha, text._alphaTL);
    if (isFilled) colored?.paint(Paint.tintMode, TintMode.fill);
    show(colored, ({ i }) => {
      const color = charColors[i];
      return color ? (Number(color.tintEffect) === FILL) === isFilled && color.tintTL : false;
    });
  }
};
