import type { BatchableGraphics, GpuGraphicsContext, Graphics, GraphicsContext, Renderer } from "pixi.js";
import type { FlatNode } from "../flat/flat-node.ts";
import type { FlatImage, FlatShape } from "../flat/flat-types.ts";
import { MovingParts, type Part } from "../flat/moving-parts.ts";
import { type Images, isUsable } from "./images.ts";

/** A drawing with more corners than this is cheaper to send as a picture. */
const MAX_CORNERS = 20_000;
/** A drawing that has changed in this many walks in a row is taken to be redrawn in every frame. */
const RESTLESS_WALKS = 3;
const MAX_MOVING_PARTS = 2000;

interface Joined {
  image?: FlatImage;
  xy: number[];
  uv?: number[];
  indices: number[];
  argb: number[];
}

/** What is remembered of a node that shows a drawing. */
interface Drawn {
  changes: number;
  /** The number of its parts, once it is shown as `MovingParts`. */
  parts?: number;
}

/** Turns one-pixel lines into thin quads. */
function widened({ xy, indices = [], argb }: Part): Part {
  const part = { xy: [] as number[], indices: [] as number[], argb };
  for (let i = 0; i + 1 < indices.length; i += 2) {
    const [x = 0, y = 0, toX = 0, toY = 0] = [i, i + 1].flatMap((end) =>
      [0, 1].map((axis) => xy[(indices[end] ?? 0) * 2 + axis]),
    );
    const [dx, dy] = Math.abs(toX - x) > Math.abs(toY - y) ? [0, 0.5] : [0.5, 0];
    part.indices.push(...[0, 1, 2, 0, 2, 3].map((corner) => corner + part.xy.length / 2));
    part.xy.push(x - dx, y - dy, toX - dx, toY - dy, toX + dx, toY + dy, x + dx, y + dy);
  }
  return part;
}

/** Joins neighbouring parts that have the same image into one piece. */
function joined(parts: Part[]): FlatShape["pieces"] {
  const pieces: Joined[] = [];
  for (const { image, xy, uv = [], indices = [], argb = 0 } of parts) {
    let piece = pieces.at(-1);
    if (!piece || piece.image !== image) {
      piece = { image, xy: [], uv: image && [], indices: [], argb: [] };
      pieces.push(piece);
    }
    for (let i = 0; i < indices.length; i++) piece.indices.push((indices[i] as number) + piece.argb.length);
    for (let i = 0; i < xy.length; i++) {
      piece.xy.push(xy[i] as number);
      piece.uv?.push(uv[i] ?? 0);
      if (i & 1) piece.argb.push(argb);
    }
  }
  return pieces.map((piece) =>
    piece.argb.every((one) => one === piece.argb[0]) ? { ...piece, argb: piece.argb[0] } : piece,
  );
}

/** Shows `Graphics` as the triangles that the renderer has made of them. */
export class Drawings {
  readonly #renderer: Renderer;
  readonly #images: Images;
  readonly #moving = new MovingParts();
  /** Many objects may share one context. */
  readonly #contexts = new WeakMap<GraphicsContext, { version: number; shape?: FlatShape }>();
  readonly #drawn = new WeakMap<FlatNode, Drawn>();

  constructor(renderer: Renderer, images: Images) {
    this.#renderer = renderer;
    this.#images = images;
  }

  /** Returns false if the drawing has to be sent as a picture instead. */
  show(node: FlatNode, { context }: Graphics, kind: string): boolean {
    if (!context?.instructions) return true;
    if (context.customShader || this.#renderer.name === "canvas") return false;
    const known = this.#knownOf(context);
    const drawn = this.#drawn.get(node) ?? { changes: 0 };
    this.#drawn.set(node, drawn);
    const { batches, geometryData } = this.#builtOf(context);
    if (geometryData && geometryData.vertices.length > MAX_CORNERS * 2) return false;
    const hasChanged = batches && node.changed(context, known.version, batches.length);
    drawn.changes = hasChanged ? drawn.changes + 1 : 0;
    const isRestless = drawn.parts !== undefined || (drawn.changes >= RESTLESS_WALKS && kind === "Graphics");
    if (batches && hasChanged && isRestless && batches.length <= MAX_MOVING_PARTS) {
      if (drawn.parts === undefined) node.show(undefined);
      drawn.parts = this.#moving.show(node, kind, this.#partsOf(batches));
      if (drawn.parts < batches.length) node.changed();
    } else if (hasChanged) {
      drawn.parts = undefined;
      node.showChanging(() => {
        const now = this.#builtOf(context).batches;
        if (now) known.shape ??= { kind, pieces: joined(this.#partsOf(now)) };
        else node.changed();
        return known.shape;
      });
    } else if (drawn.parts) this.#moving.show(node, kind, drawn.parts);
    return true;
  }

  /** The renderer's triangles for a context. Empty if it has not been drawn since it changed, as when it is culled. */
  #builtOf(context: GraphicsContext): Partial<GpuGraphicsContext> {
    if (context.dirty || !context.instructions) return {};
    return this.#renderer.graphicsContext.getGpuContext(context) as GpuGraphicsContext;
  }

  #knownOf(context: GraphicsContext): { version: number; shape?: FlatShape } {
    const known = this.#contexts.get(context);
    if (known) return known;
    const made: { version: number; shape?: FlatShape } = { version: 0 };
    context.on("update", () => {
      made.version++;
      made.shape = undefined;
    });
    this.#contexts.set(context, made);
    return made;
  }

  #partsOf(batches: BatchableGraphics[]): Part[] {
    return batches.map(({ geometryData, attributeOffset, attributeSize, indexOffset, indexSize, ...batch }) => {
      const [from, to] = [attributeOffset * 2, (attributeOffset + attributeSize) * 2];
      const image = isUsable(batch.texture) ? this.#images.of(batch.texture) : undefined;
      const part = {
        image,
        xy: geometryData.vertices.slice(from, to),
        uv: image && geometryData.uvs.slice(from, to).map((share, i) => share * (i & 1 ? image.height : image.width)),
        indices: geometryData.indices
          .slice(indexOffset, indexOffset + indexSize)
          .map((index) => index - attributeOffset),
        argb: ((batch.alpha * 255) << 24) | batch.baseColor,
      };
      return batch.topology === "line-list" ? widened(part) : part;
    });
  }
}
