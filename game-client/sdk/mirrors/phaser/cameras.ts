import { Paint } from "../../../../shared/world/paint.ts";
import type { FlatNode } from "../flat/flat-node.ts";
import type { Affine } from "../flat/flat-types.ts";
import { argbOf } from "./colors.ts";
import type { Context } from "./context.ts";
import type { Camera } from "./parts.ts";

function matrixOf({ matrix, matrixCombined, scrollX, scrollY }: Camera): Affine {
  const { a, b, c, d, e, f } = matrixCombined ?? matrix;
  return matrixCombined
    ? [a, b, c, d, e, f]
    : [a, b, c, d, e - a * scrollX - c * scrollY, f - b * scrollX - d * scrollY];
}

/** The camera's flash with its fade over it, as one colour. */
function veilOf({ flashEffect: flash, fadeEffect: fade }: Camera): number {
  const over = fade.isRunning || fade.isComplete ? fade.alpha : 0;
  const under = flash.isRunning ? flash.alpha * (1 - over) : 0;
  const alpha = over + under;
  if (!(alpha > 0)) return 0;
  const mixed = (channel: "red" | "green" | "blue"): number => (fade[channel] * over + flash[channel] * under) / alpha;
  return argbOf((mixed("red") << 16) | (mixed("green") << 8) | mixed("blue"), alpha);
}

function roundsCorners(camera: Camera, { isPhaser4 }: Context): boolean {
  if (isPhaser4) return camera.roundPixels && camera.matrix.a === 1 && camera.matrix.d === 1;
  return camera.renderRoundPixels ?? camera.roundPixels;
}

export function drawCamera(node: FlatNode, camera: Camera, context: Context): void {
  const { x, y, width, height, scrollX, scrollY, backgroundColor } = camera;
  node.name(camera.name || "Camera");
  node.camera({ viewport: { x, y, width, height }, matrix: matrixOf(camera), scrollX, scrollY, bit: camera.id });
  if (!camera.visible) node.hide();
  node.paint(Paint.alpha, camera.alpha);
  node.paint(Paint.veil, veilOf(camera));
  if (backgroundColor.alphaGL > 0) node.paint(Paint.backdrop, argbOf(backgroundColor.color, backgroundColor.alphaGL));
  if (roundsCorners(camera, context)) node.paint(Paint.round, 1);
}
