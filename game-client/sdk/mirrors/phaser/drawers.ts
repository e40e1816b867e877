import { drawBitmapText } from "./bitmap-text.ts";
import type { Drawer } from "./context.ts";
import { drawGraphics } from "./graphics.ts";
import { drawMesh, drawMesh2D, drawNineSlice, drawRope } from "./meshes.ts";
import { drawBlitter, drawEmitter } from "./particles.ts";
import type { Frame, GameObject } from "./parts.ts";
import { drawAsPicture, drawPointLight } from "./pictures.ts";
import { drawGrid, drawIsoShape, drawLine, drawPath } from "./shapes.ts";
import { drawCanvas, drawSprite, drawTileSprite } from "./sprites.ts";
import { drawTilemapLayer } from "./tilemaps.ts";

/** A kind of game object. */
export interface Kind {
  draw?: Drawer<never>;
  childrenOf?(object: never): GameObject[];
  /** Phaser draws it as one quad, whose place and corners it may round. */
  isQuad?: boolean;
  /** The drawer paints the object's alpha itself. */
  paintsAlpha?: boolean;
  hasText?: boolean;
}

const emitter: Kind = { draw: drawEmitter };
const sprite: Kind = { draw: drawSprite, isQuad: true, paintsAlpha: true };
const canvas: Kind = { ...sprite, draw: drawCanvas, hasText: true };
const picture: Kind = { draw: drawAsPicture, paintsAlpha: true };

/** Each kind is known by a member that only its class has, since games overwrite `type`. The first match wins. */
const KINDS: [member: string, Kind][] = [
  ["getAll", { childrenOf: (parent: { list: GameObject[] }) => parent.list }],
  ["addEmitter", { childrenOf: (manager: { emitters: { list: GameObject[] } }) => manager.emitters.list }],
  ["emitParticleAt", emitter],
  ["getTileAtWorldXY", { draw: drawTilemapLayer }],
  ["getRenderList", { draw: drawBlitter }],
  ["setCharacterTint", { draw: drawBitmapText, paintsAlpha: true, hasText: true }],
  ["setTilePosition", { ...sprite, draw: drawTileSprite }],
  ["setSlices", { draw: drawNineSlice }],
  ["updateVertices", { draw: drawRope }],
  ["addVerticesFromObj", { draw: drawMesh }],
  ["setRenderAsTriangles", { draw: drawMesh2D }],
  ["fillRoundedRect", { draw: drawGraphics }],
  ["setAltFillStyle", { draw: drawGrid }],
  ["setFaces", { draw: drawIsoShape }],
  ["_startWidth", { draw: drawLine }],
  ["setClosePath", { draw: drawPath }],
  ["attenuation", { draw: drawPointLight }],
  // These are not sent: a zone draws nothing, HTML is not on the canvas, and a video may show a webcam or a film.
  ["setRectangleDropZone", {}],
  ["createFromHTML", {}],
  ["loadURL", {}],
];

function find(object: GameObject & { frame?: Frame; canvas?: unknown }): Kind {
  const found = KINDS.find(([member]) => member in object);
  if (found) return found[1];
  if (!("setCrop" in object && object.frame)) return picture;
  return object.canvas === object.frame.source?.image && !("saveTexture" in object) ? canvas : sprite;
}

const byClass = new WeakMap<object, Kind>();

export function kindOf(object: GameObject): Kind {
  const known = byClass.get(object.constructor);
  if (known) return known;
  const kind = find(object);
  byClass.set(object.constructor, kind);
  return kind;
}
