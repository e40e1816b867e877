import { Blend, Paint } from "../../../../shared/world/paint.ts";
import type { Box } from "../flat/flat-types.ts";
import type { Context, Drawer } from "./context.ts";
import { drawnPixels } from "./gpu-pixels.ts";
import type { Frame, GameObject, Placed, Rgb, Scene, Sized } from "./parts.ts";

const MAX_SIDE = 256;
const RENEWED_MS = 2000;
const GLOW_STOPS = 32;

interface Made {
  destroy(): void;
}

interface RenderTexture extends Made {
  frame: Frame;
  draw(object: object): void;
  render?(): void;
}

interface PointLight extends GameObject {
  radius: number;
  intensity: number;
  attenuation: number;
  color: Rgb;
}

/** Has Phaser draw one object alone. Temporary containers cancel its transform, so the object is not changed. */
function pictureOf(
  object: Sized,
  { make }: Scene["sys"],
  box: Box,
  { images }: Context,
): Promise<ImageBitmap | undefined> {
  const { x = 0, y = 0, rotation = 0, scaleX = 1, scaleY = 1 } = object;
  // Phaser rounds a render texture's sides up to even numbers.
  const [width = 0, height = 0] = [box.width, box.height].map((side) => 2 * Math.ceil(Math.min(side, MAX_SIDE) / 2));
  // A Phaser 3 shader assumes that whatever it draws into is as large as the screen.
  const target = "projOrtho" in object ? images.renderer : { width, height };
  const [zoomX, zoomY] = [(target.width ?? width) / box.width, (target.height ?? height) / box.height];
  const undoing: Partial<Placed>[] = [
    { x: -x, y: -y },
    { rotation: -rotation },
    { x: -box.x * zoomX, y: -box.y * zoomY, scaleX: zoomX / scaleX, scaleY: zoomY / scaleY },
  ];
  const texture = make.renderTexture({ width, height }, false) as RenderTexture;
  const containers: (Made & { list: object[] })[] = [];
  try {
    for (const place of undoing)
      containers.push(Object.assign(make.container({}, false) as Made, place, { list: [containers.at(-1) ?? object] }));
    texture.draw(containers.at(-1) as object);
    texture.render?.();
    return drawnPixels(images.renderer, texture.frame.source);
  } finally {
    for (const container of containers) Object.assign(container, { list: [] }).destroy();
    texture.destroy();
  }
}

/** Sends a picture of an object that the twin cannot draw, such as a shader or a plug-in's skeleton. */
export const drawAsPicture: Drawer<Sized> = (node, object, context) => {
  const { width, height, displayOriginX = 0, displayOriginY = 0 } = object;
  if (!(width > 0 && height > 0) || !node.changed(Math.floor(performance.now() / RENEWED_MS))) return;
  const box = { x: -displayOriginX, y: -displayOriginY, width, height };
  node.showPicture({
    kind: "Picture",
    box,
    approximates: `The twin has no form for a ${object.type}, so this is a small picture of it.`,
    async take() {
      const pixels = object.scene && (await pictureOf(object, object.scene.sys, box, context));
      return pixels && { pixels, box };
    },
  });
};

export const drawPointLight: Drawer<PointLight> = (node, { radius, intensity, attenuation, color }) => {
  node.paint(Paint.blend, Blend.add);
  if (!node.changed(radius, intensity, attenuation, color.r, color.g, color.b)) return;
  const box = { x: -radius, y: -radius, width: 2 * radius, height: 2 * radius };
  function take() {
    const middle = MAX_SIDE / 4;
    const pixels = new OffscreenCanvas(2 * middle, 2 * middle);
    const canvas = pixels.getContext("2d") as OffscreenCanvasRenderingContext2D;
    const glow = canvas.createRadialGradient(middle, middle, 0, middle, middle, middle);
    for (let stop = 0; stop <= GLOW_STOPS; stop++) {
      const near = Math.min(1, (1 - stop / GLOW_STOPS) * attenuation);
      // Phaser's shader does not divide the colour by 255, so a full channel is 255 times as bright as white.
      const gain = near * near * (3 - 2 * near) * intensity * 255;
      glow.addColorStop(stop / GLOW_STOPS, `rgb(${color.r * gain} ${color.g * gain} ${color.b * gain})`);
    }
    canvas.fillStyle = glow;
    canvas.fillRect(0, 0, pixels.width, pixels.height);
    return { pixels, box };
  }
  node.showPicture({ kind: "PointLight", box, take });
};
