import { Triangle, Vector3 } from "three";
import { MaskMode } from "../../../shared/world/paint.ts";
import { inverse, pointBy } from "./affine.ts";
import type { Figure, Patch } from "./figures.ts";
import type { Cut, Item } from "./layout.ts";

/** A click goes through what is more transparent than this. */
const LEAST_ALPHA = 0.2;

function alphaAt({ texture, tiling }: Patch, u: number, v: number): number {
  const image: unknown = texture?.image;
  if (tiling || !image || !(image instanceof ImageBitmap)) return 1;
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const texel = (share: number, size: number): number => Math.floor((share - Math.floor(share)) * size);
  context?.drawImage(image, texel(u, image.width), texel(v, image.height), 1, 1, 0, 0, 1, 1);
  return (context?.getImageData(0, 0, 1, 1).data[3] ?? 255) / 255;
}

/** Whether an item covers a point. With `isSolid` its triangles count, however transparent they are. */
function covers(item: Item, figure: Figure | undefined, screenX: number, screenY: number, isSolid: boolean): boolean {
  const [x, y] = pointBy(inverse(item.toScreen), screenX, screenY);
  const [left = 0, top = 0, right = -1, bottom = -1] = figure?.bounds ?? [];
  const isFlattened = item.toScreen[0] * item.toScreen[3] === item.toScreen[1] * item.toScreen[2];
  if (isFlattened || x < left || x > right || y < top || y > bottom) return false;
  const [point, shares] = [new Vector3(x, y), new Vector3()];
  return (figure?.patches ?? []).some((patch) => {
    const { xy, uv, colors, indices } = patch;
    for (let at = 0; at < indices.length; at += 3) {
      const corners = indices.slice(at, at + 3);
      const triangle = new Triangle(...corners.map((i) => new Vector3(xy[i * 2], xy[i * 2 + 1])));
      if (!triangle.getBarycoord(point, shares) || Math.min(...shares) < 0) continue;
      const mixed = (of: (corner: number) => number): number => shares.dot(new Vector3(...corners.map(of)));
      const alpha = mixed((i) => ((colors[i] ?? 0) >>> 24) / 255) * item.alpha;
      const [u, v] = [mixed((i) => uv[i * 2] ?? 0), mixed((i) => uv[i * 2 + 1] ?? 0)];
      if (isSolid || alpha * alphaAt(patch, u, v) >= LEAST_ALPHA) return true;
    }
    return false;
  });
}

/** The topmost of some items that shows at a point of the game's screen. */
export function itemAt(
  items: Item[],
  figureOf: (item: Item) => Figure | undefined,
  x: number,
  y: number,
): Item | undefined {
  function isLeftBy(cut: Cut | undefined): boolean {
    if (!cut) return true;
    const isSolid = cut.mode % MaskMode.inverse === MaskMode.shape;
    const isCovered = cut.items.some((item) => covers(item, figureOf(item), x, y, isSolid));
    return isCovered !== Boolean(cut.mode & MaskMode.inverse) && isLeftBy(cut.outer);
  }
  return items
    .flatMap((item) => item.blurred?.items ?? item)
    .findLast((item) => item.slot >= 0 && covers(item, figureOf(item), x, y, false) && isLeftBy(item.cut));
}
