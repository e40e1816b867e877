import { Blend, Paint } from "../../../../shared/world/paint.ts";
import type { FlatNode } from "../flat/flat-node.ts";
import { argbOf } from "./colors.ts";
import type { Game, GameObject, Rgb, Scene } from "./parts.ts";

/** Phaser 3 puts every light at this height, as a fraction of the screen's shorter side. */
const HEIGHT_SHARE = 0.05;

const byteOf = (share: number): number => Math.round(Math.max(0, Math.min(1, share)) * 255);
const colorOf = ({ r, g, b }: Rgb): number => (byteOf(r) << 16) | (byteOf(g) << 8) | byteOf(b);

export const ambientOf = ({ sys: { lights } }: Scene): number =>
  lights?.active ? argbOf(colorOf(lights.ambientColor), 1) : 0;

export const isLit = (object: GameObject): boolean => object.lighting ?? object.pipeline?.name === "Light2D";

/** Sends a scene's lights. The twin lights every surface as flat, without normal maps. */
export function drawLights(sceneNode: FlatNode, { sys }: Scene, { canvas }: Game): void {
  for (const light of sys.lights?.lights ?? []) {
    const node = sceneNode.child(light);
    if (!node) continue;
    node.name("Light");
    node.place(light.x, light.y, 0, 1, 1);
    if (!light.visible) node.hide();
    node.paint(Paint.blend, Blend.lamp);
    node.paint(Paint.alpha, light.intensity);
    node.paint(Paint.tint, colorOf(light.color));
    node.paint(Paint.shiftX, light.radius);
    node.paint(Paint.shiftY, light.z ?? HEIGHT_SHARE * Math.min(canvas?.width ?? 0, canvas?.height ?? 0));
    node.paint(Paint.factorX, light.scrollFactorX);
    node.paint(Paint.factorY, light.scrollFactorY);
  }
}
