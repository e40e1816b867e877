import type { FlatNode } from "./flat-node.ts";
import type { FlatImage, FlatPiece, FlatQuad, FlatTriangles } from "./flat-types.ts";
import type { FlatWorld } from "./flat-world.ts";

/** This many tiles, counted row by row, make one body. They keep their order, so overlapping tiles are drawn right. */
const RUN = 256;
/** How many runs of tiles each walk checks for changes: of those in view, and of all. */
const CHECKED_IN_VIEW = 12;
const CHECKED = 4;

export interface TileLayer {
  columns: number;
  rows: number;
  /** An integer that changes whenever the tile's look does. */
  keyAt(column: number, row: number): number;
  /** A tile in the layer's own space. It is a quad, or triangles if its rotation is not a multiple of 90 degrees. */
  tileAt(column: number, row: number): ({ image?: FlatImage } & ({ quad: FlatQuad } | FlatTriangles)) | undefined;
  /** The first and last row in view. Changes in those rows are found sooner. */
  rowsInView?: readonly [number, number];
}

function signOf({ columns, rows, keyAt }: TileLayer, run: number): number {
  let sign = columns;
  for (let i = run * RUN, end = Math.min(i + RUN, columns * rows); i < end; i++)
    sign = Math.imul(sign ^ (sign >>> 15) ^ keyAt(i % columns, Math.floor(i / columns)), 0x2c1b3c6d) + 1;
  return sign;
}

function piecesOf({ columns, rows, tileAt }: TileLayer, run: number): FlatPiece[] {
  const pieces: FlatPiece[] = [];
  for (let i = run * RUN, end = Math.min(i + RUN, columns * rows); i < end; i++) {
    const tile = tileAt(i % columns, Math.floor(i / columns));
    const last = pieces.at(-1);
    if (tile && "xy" in tile) pieces.push(tile);
    else if (tile && last && "quads" in last && last.image === tile.image) last.quads.push(tile.quad);
    else if (tile) pieces.push({ image: tile.image, quads: [tile.quad] });
  }
  return pieces;
}

const shown = new WeakSet<FlatNode>();

/** Shows a layer of tiles as children of a node. Only a run in which a tile has changed is sent again. */
export function showTiles(world: FlatWorld, node: FlatNode, layer: TileLayer): void {
  const runs = Math.ceil((layer.columns * layer.rows) / RUN);
  const [firstRow, lastRow] = layer.rowsInView ?? [0, layer.rows - 1];
  const first = Math.floor((firstRow * layer.columns) / RUN);
  const inView = Math.ceil(((lastRow + 1) * layer.columns) / RUN) - first;
  const hasTurn = (index: number, count: number, checked: number): boolean =>
    index >= 0 && index < count && (index + world.turn * checked) % count < checked;
  for (let run = 0; run < runs; run++) {
    const child = node.child(run);
    if (!child) continue;
    const isDue = world.isThorough || hasTurn(run - first, inView, CHECKED_IN_VIEW) || hasTurn(run, runs, CHECKED);
    if ((shown.has(child) && !isDue) || !child.changed(signOf(layer, run))) continue;
    shown.add(child);
    const pieces = piecesOf(layer, run);
    child.name("Tiles");
    child.show(pieces.length > 0 ? { kind: "Tiles", pieces } : undefined);
  }
}
