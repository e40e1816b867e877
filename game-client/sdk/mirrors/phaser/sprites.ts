import { Paint, Turn } from "../../../../shared/world/paint.ts";
import type { Box, FlatPiece } from "../flat/flat-types.ts";
import { paintCorners } from "./colors.ts";
import type { Context, Drawer } from "./context.ts";
import { digestOf } from "./digest.ts";
import type { Cornered, Frame } from "./parts.ts";

/** The part that is drawn: the box is in the object's pixels, and the `c` fields are in its image's. */
type Crop = Box & Record<"cx" | "cy" | "cw" | "ch", number>;

interface Sprite extends Cornered {
  frame: Frame;
  flipX: boolean;
  flipY: boolean;
  isCropped: boolean;
  _crop: Crop;
}

interface TileSprite extends Sprite {
  /** The repeated frame. In Phaser 3, `frame` belongs to the sprite's own canvas. */
  displayFrame: Frame;
  tilePositionX: number;
  tilePositionY: number;
  tileScaleX: number;
  tileScaleY: number;
  tileRotation?: number;
}

const cropDigestOf = ({ isCropped, _crop: crop }: Sprite): number =>
  isCropped ? digestOf([crop.x, crop.y, crop.cx, crop.cy, crop.cw, crop.ch]) : 0;

/** Where a part of a sprite lies from its origin. A flip mirrors it within `whole`, or about a frame's own pivot. */
function placed(
  part: Box,
  sprite: Sprite,
  whole: { realWidth: number; realHeight: number; customPivot: boolean },
): Box {
  const along = (start: number, origin: number, side: number, isFlipped: boolean): number =>
    isFlipped ? (whole.customPivot ? origin : side - origin) - start : start - origin;
  return {
    x: along(part.x, sprite.displayOriginX, whole.realWidth, sprite.flipX),
    y: along(part.y, sprite.displayOriginY, whole.realHeight, sprite.flipY),
    width: sprite.flipX ? -part.width : part.width,
    height: sprite.flipY ? -part.height : part.height,
  };
}

/** A region of a frame's image in a box. One with a negative width is mirrored. */
export function piecesOfFrame(frame: Frame, box: Box, region: Box, { images }: Context): FlatPiece[] {
  const mirrored = { frame: { ...region, x: region.x + region.width, width: -region.width }, turn: Turn.flipX };
  const quad = region.width < 0 ? { box, ...mirrored } : { box, frame: region };
  return [{ image: images.of(frame.source), quads: [quad] }];
}

function leftOutOf({ filters, postPipelines, preFX, pipeline }: Sprite): string | undefined {
  const hasFilter = [...(filters?.internal.list ?? []), ...(filters?.external.list ?? [])].some(
    (one) => !one.maskGameObject,
  );
  const hasPipeline = pipeline && !/^((Multi|Single|Mobile)Pipeline|Light2D)$/.test(pipeline.name);
  return hasFilter || hasPipeline || postPipelines?.length || preFX?.list.length
    ? "Its effects are left out."
    : undefined;
}

export const drawSprite: Drawer<Sprite> = (node, sprite, context) => {
  const { frame } = sprite;
  paintCorners(node, sprite, context);
  const size = frame.cutWidth * 16_384 + frame.cutHeight;
  const { displayOriginX, displayOriginY, flipX, flipY } = sprite;
  if (!node.changed(frame, size, displayOriginX, displayOriginY, flipX, flipY, cropDigestOf(sprite))) return;
  // A frame loses its source when its texture is removed.
  if (!frame.source) return node.show(undefined);
  const crop = sprite.isCropped ? sprite._crop : undefined;
  const part = crop ?? { x: frame.x, y: frame.y, width: frame.cutWidth, height: frame.cutHeight };
  const region = crop ? { x: crop.cx, y: crop.cy, width: crop.cw, height: crop.ch } : context.images.regionOf(frame);
  const pieces = piecesOfFrame(frame, placed(part, sprite, frame), region, context);
  node.show({ kind: "Sprite", pieces, approximates: leftOutOf(sprite) });
};

/** Draws a text, or a plug-in's object that has its own canvas as a text does. */
export const drawCanvas: Drawer<Sprite & { canvas: HTMLCanvasElement }> = (node, text, context) => {
  paintCorners(node, text, context);
  const { canvas, frame, displayOriginX, displayOriginY, flipX, flipY } = text;
  if (!node.changed(context.images.versionOf(text), displayOriginX, displayOriginY, flipX, flipY, cropDigestOf(text)))
    return;
  const { resolution, scaleMode } = frame.source;
  const regionNow = (): Box =>
    text.isCropped ? text._crop : { x: 0, y: 0, width: canvas.width, height: canvas.height };
  function boxNow(): Box {
    const { x, y, width, height } = regionNow();
    const whole = { realWidth: canvas.width / resolution, realHeight: canvas.height / resolution, customPivot: false };
    return placed({ x, y, width: width / resolution, height: height / resolution }, text, whole);
  }
  node.showPicture({
    kind: "Text",
    box: boxNow(),
    nearest: scaleMode === 1,
    async take() {
      const [{ x, y, width, height }, box] = [regionNow(), boxNow()];
      // Phaser reuses the canvas of a destroyed text, so it must not be read.
      if (!text.scene || width < 1 || height < 1) return undefined;
      return { pixels: await createImageBitmap(canvas, x, y, width, height), box };
    },
  });
};

export const drawTileSprite: Drawer<TileSprite> = (node, sprite, context) => {
  paintCorners(node, sprite, context);
  const { width, height, tileScaleX, tileScaleY, tileRotation = 0, flipX, flipY } = sprite;
  const frame = context.isPhaser4 ? sprite.frame : sprite.displayFrame;
  const whole = { realWidth: width, realHeight: height, customPivot: false };
  const all = { x: 0, y: 0, width, height };
  const corner = placed(all, sprite, whole);
  const [cos, sin, signX, signY] = [Math.cos(tileRotation), Math.sin(tileRotation), flipX ? -1 : 1, flipY ? -1 : 1];
  /** From the frame's pixels to the sprite's. */
  const laid = (x: number, y: number): [number, number] => [
    (x * tileScaleX * cos - y * tileScaleY * sin) * signX,
    (x * tileScaleX * sin + y * tileScaleY * cos) * signY,
  ];
  const [movedX, movedY] = laid(sprite.tilePositionX, sprite.tilePositionY);
  node.paint(Paint.shiftX, corner.x - movedX);
  node.paint(Paint.shiftY, corner.y - movedY);
  const layout = digestOf([width, height, tileScaleX, tileScaleY, tileRotation], cropDigestOf(sprite));
  if (!node.changed(frame, layout, sprite.displayOriginX, sprite.displayOriginY, flipX, flipY)) return;
  if (!frame.source) return node.show(undefined);
  const box = placed(sprite.isCropped ? sprite._crop : all, sprite, whole);
  const tile = [...laid(frame.cutWidth, 0), ...laid(0, frame.cutHeight)] as const;
  const region = { x: frame.cutX, y: frame.cutY, width: frame.cutWidth, height: frame.cutHeight };
  node.show({
    kind: "TileSprite",
    pieces: [{ image: context.images.of(frame.source), tiling: { box, frame: region, tile } }],
  });
};
