import { Turn, WHITE } from "../../../../shared/world/paint.ts";
import type { Box, FlatTriangles } from "../flat/flat-types.ts";
import { showTiles } from "../flat/tile-layer.ts";
import { argbOf } from "./colors.ts";
import type { Context, Drawer } from "./context.ts";
import { mixed } from "./digest.ts";
import type { GameObject, Texture } from "./parts.ts";

interface Tile {
  index: number;
  y: number;
  pixelX: number;
  pixelY: number;
  rotation: number;
  flipX: boolean;
  flipY: boolean;
  visible: boolean;
  alpha: number;
  tint: number;
}

interface Tileset {
  image: Texture | null;
  tileWidth: number;
  tileHeight: number;
  tileOffset?: { x: number; y: number };
  getTileTextureCoordinates(index: number): { x: number; y: number } | null;
  /** Phaser 4 plays Tiled's animations. */
  getAnimatedTileId?(index: number, ms: number): number | null;
}

interface TilemapLayer extends GameObject {
  layer?: { name: string; data: (Tile | null)[][]; width: number; height: number };
  gidMap: (Tileset | undefined)[];
  /** A layer that the GPU lays out has a single tileset. */
  tileset: Tileset | Tileset[];
  culledTiles?: Tile[];
  timeElapsed?: number;
  /** 1 draws from the right, 2 from the bottom, and 3 from both. */
  _renderOrder?: number;
}

const quartersOf = (tile: Tile): number => Math.round(tile.rotation / (Math.PI / 2)) & 3;

const QUARTER_TURNS = [0, Turn.anticlockwise, Turn.flipX | Turn.flipY, Turn.clockwise];

const turnOf = (tile: Tile): number =>
  (QUARTER_TURNS[quartersOf(tile)] ?? 0) ^ (tile.flipX ? Turn.flipX : 0) ^ (tile.flipY ? Turn.flipY : 0);

const tilesetOf = ({ gidMap, tileset }: TilemapLayer, { index }: Tile): Tileset | undefined =>
  Array.isArray(tileset) ? gidMap[index] : tileset;

/** The index of the tile that is drawn now, after any animation. */
const indexOf = (layer: TilemapLayer, tile: Tile): number =>
  layer.timeElapsed === undefined
    ? tile.index
    : (tilesetOf(layer, tile)?.getAnimatedTileId?.(tile.index, layer.timeElapsed) ?? tile.index);

/** A tile turned about its centre by any angle, such as a hexagon's 60 degrees. */
function slanted({ rotation, flipX, flipY }: Tile, frame: Box, x: number, y: number): FlatTriangles {
  const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
  const corners = [0, 1, 2, 3].map((i) => [(i & 1) * frame.width, (i >> 1) * frame.height] as const);
  const xy = corners.flatMap(([across, down]) => {
    const [dx, dy] = [(across - frame.width / 2) * (flipX ? -1 : 1), (down - frame.height / 2) * (flipY ? -1 : 1)];
    return [x + dx * cos - dy * sin, y + dx * sin + dy * cos];
  });
  return {
    xy,
    uv: corners.flatMap(([across, down]) => [frame.x + across, frame.y + down]),
    indices: [0, 1, 2, 1, 2, 3],
  };
}

function pictureOf(layer: TilemapLayer, tile: Tile, { images, isWebGl }: Context) {
  const tileset = tilesetOf(layer, tile);
  const [source] = tileset?.image?.source ?? [];
  const corner = tileset?.getTileTextureCoordinates(indexOf(layer, tile));
  if (!tileset || !source || !corner) return undefined;
  const { tileWidth, tileHeight, tileOffset } = tileset;
  const x = tile.pixelX + tileWidth / 2 - (tileOffset?.x ?? 0) / (layer.scaleX || 1);
  const y = tile.pixelY + tileHeight / 2 - (tileOffset?.y ?? 0) / (layer.scaleY || 1);
  const frame = { x: corner.x, y: corner.y, width: tileWidth, height: tileHeight };
  const [image, argb] = [images.of(source), argbOf(isWebGl ? tile.tint : WHITE, tile.alpha)];
  if (Math.abs(Math.sin(2 * tile.rotation)) > 1e-3) return { image, argb, ...slanted(tile, frame, x, y) };
  const [width, height] = quartersOf(tile) % 2 ? [tileHeight, tileWidth] : [tileWidth, tileHeight];
  const box = { x: x - width / 2, y: y - height / 2, width, height };
  return { image, quad: { box, frame, turn: turnOf(tile), argb } };
}

export const drawTilemapLayer: Drawer<TilemapLayer> = (node, layer, context) => {
  if (!layer.layer) return;
  const { data, width: columns, height: rows } = layer.layer;
  const order = layer._renderOrder ?? 0;
  const inOrder = (row: number): number => (order & 2 ? rows - 1 - row : row);
  function shownAt(column: number, row: number): Tile | undefined {
    const tile = data[inOrder(row)]?.[order & 1 ? columns - 1 - column : column];
    return tile && tile.index >= 0 && tile.visible && tile.alpha > 0 ? tile : undefined;
  }
  const [first, last] = [layer.culledTiles?.[0], layer.culledTiles?.at(-1)];
  showTiles(context.world, node, {
    columns,
    rows,
    rowsInView: first && last && [inOrder(first.y), inOrder(last.y)],
    keyAt(column, row) {
      const tile = shownAt(column, row);
      if (!tile) return 0;
      const pose = tile.rotation + (tile.flipX ? 8 : 0) + (tile.flipY ? 16 : 0) + tile.pixelX * 32 + tile.pixelY * 0.37;
      return mixed(mixed(mixed(indexOf(layer, tile), pose), tile.tint), tile.alpha);
    },
    tileAt(column, row) {
      const tile = shownAt(column, row);
      return tile && pictureOf(layer, tile, context);
    },
  });
};
