import type { FlatNode } from "./flat-node.ts";
import type { FlatImage, FlatShape, FlatTriangles } from "./flat-types.ts";

const MAX_KNOWN = 2000;
/**
 * Corners are rounded to eighths of a pixel to find equal shapes. The odd offset keeps usual values away from where the
 * rounding flips.
 */
const [STEPS_PER_PIXEL, BETWEEN_STEPS] = [8, 0.377];

export type Part = FlatTriangles & { image?: FlatImage; argb?: number };

function signOf({ xy, indices, argb = 0, uv }: Part, x: number, y: number): number {
  let sign = argb ^ (indices?.length ?? 0);
  for (let i = 0; i < xy.length; i++) {
    const step = Math.floor(((xy[i] as number) - (i & 1 ? y : x)) * STEPS_PER_PIXEL + BETWEEN_STEPS);
    sign = Math.imul(sign ^ (sign >>> 15) ^ step ^ ((uv?.[i] ?? 0) << 12), 0x2c1b3c6d) + 1;
  }
  return sign;
}

/**
 * For a drawing that a game redraws in each frame, such as all its bullets in one `Graphics`. Each part becomes a body
 * placed at its first corner, so a part that only moves costs only its pose.
 */
export class MovingParts {
  readonly #known = new Map<number, FlatShape>();

  /** Call this in each walk. It returns the number of parts, to pass instead of `parts` while they are unchanged. */
  show(node: FlatNode, kind: string, parts: Part[] | number): number {
    const count = typeof parts === "number" ? parts : parts.length;
    for (let i = 0; i < count; i++) {
      const child = node.child(i);
      if (!child) return i;
      if (typeof parts !== "number") this.#showPart(child, kind, parts[i] as Part);
    }
    return count;
  }

  #showPart(node: FlatNode, kind: string, part: Part): void {
    const [x, y] = [part.xy[0] ?? 0, part.xy[1] ?? 0];
    const sign = signOf(part, x, y);
    node.place(x, y, 0, 1, 1);
    if (!node.changed(sign, part.image)) return;
    const known = this.#known.get(sign);
    if (known && known.pieces[0]?.image === part.image) node.show(known);
    else
      node.showChanging(() => {
        const shape = { kind, pieces: [{ ...part, xy: Array.from(part.xy, (value, i) => value - (i & 1 ? y : x)) }] };
        if (this.#known.size === MAX_KNOWN) this.#known.clear();
        this.#known.set(sign, shape);
        return shape;
      });
  }
}
