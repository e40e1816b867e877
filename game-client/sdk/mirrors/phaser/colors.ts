import { Blend, Paint, TintMode, WHITE } from "../../../../shared/world/paint.ts";
import type { FlatNode } from "../flat/flat-node.ts";
import type { Context } from "./context.ts";
import type { Cornered, Tinted } from "./parts.ts";

/** Keyed by Phaser's blend mode numbers. Its WebGL renderer draws all other modes as the normal one. */
const BLENDS: Record<number, number> = { 1: Blend.add, 2: Blend.multiply, 3: Blend.screen, 17: Blend.erase };
const TINT_MODES: Record<number, number> = {
  1: TintMode.fill,
  2: TintMode.add,
  4: TintMode.screen,
  5: TintMode.overlay,
  6: TintMode.hardLight,
};

export const argbOf = (color: number, alpha: number): number =>
  (((Math.max(0, Math.min(1, alpha)) * 255) << 24) | (color & WHITE)) >>> 0;

export function paintBlend(node: FlatNode, blendMode = 0): void {
  const blend = blendMode > 0 && BLENDS[blendMode];
  if (blend) node.paint(Paint.blend, blend);
}

export function paintTint(node: FlatNode, color: number, how: Tinted, { isWebGl, isPhaser4 }: Context): void {
  if (!isWebGl) return;
  if (color !== WHITE) node.paint(Paint.tint, color & WHITE);
  const mode = isPhaser4 ? how.tintMode : how.tintFill;
  if (mode) node.paint(Paint.tintMode, TINT_MODES[Number(mode)] ?? TintMode.multiply);
}

export function paintCorners(node: FlatNode, object: Cornered, context: Context): void {
  const { tintTopLeft: tint, tintTopRight, tintBottomLeft, tintBottomRight, _alphaTL: alpha } = object;
  const isOneTint = tint === tintTopRight && tint === tintBottomLeft && tint === tintBottomRight;
  const isEven = isOneTint && alpha === object._alphaTR && alpha === object._alphaBL && alpha === object._alphaBR;
  paintTint(node, isEven ? (tint ?? WHITE) : WHITE, object, context);
  if (isEven || !context.isWebGl) {
    node.paint(Paint.alpha, alpha);
    return;
  }
  node.paint(Paint.topLeft, argbOf(tint, alpha));
  node.paint(Paint.topRight, argbOf(tintTopRight, object._alphaTR));
  node.paint(Paint.bottomLeft, argbOf(tintBottomLeft, object._alphaBL));
  node.paint(Paint.bottomRight, argbOf(tintBottomRight, object._alphaBR));
}
