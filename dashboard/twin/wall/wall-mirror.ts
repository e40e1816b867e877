import { OrthographicCamera, Scene } from "three";
import type { Cell } from "../../../shared/kinds/board.ts";
import type { Colors } from "../../ui/colors.ts";
import { cssColor } from "../css-color.ts";
import { LabelAtlas } from "../label-atlas.ts";
import { type Quad, Quads } from "../quads.ts";
import type { Mirror } from "../stage.ts";
import { type Miniature, type Miniatures, QUAD_STRIDE } from "./miniature.ts";
import { PictureQuads } from "./picture-quads.ts";

/** A smaller cell has no room for its text. */
const MIN_LABELLED_PX = 14;
const MIN_HALF_PX = 0.7;
const FADED_ALPHA = 0.35;

/** Where a session's miniature stands on the canvas, in CSS pixels. */
export interface Slot {
  path: string;
  x: number;
  y: number;
  width: number;
  height: number;
  faded: boolean;
}

const scaleOf = (slot: Slot, { width, height }: Miniature): number =>
  Math.min(slot.width / width, slot.height / height);

/** Every miniature on the screen: all sketches in one draw call, and each picture in one more. */
export class WallMirror implements Mirror {
  readonly scene = new Scene();
  readonly camera = new OrthographicCamera(0, 1, 0, 1, -1, 1);
  colors: Colors;
  slots: Slot[] = [];
  readonly #atlas = new LabelAtlas(20, 64);
  readonly #quads = new Quads(this.#atlas);
  readonly #pictures = new PictureQuads();
  readonly #miniatures: Miniatures = new Map();

  constructor(colors: Colors) {
    this.colors = colors;
    this.scene.add(this.#quads.mesh, this.#pictures.group);
  }

  take(changed: Miniatures): void {
    for (const [path, miniature] of changed) this.#miniatures.set(path, miniature);
  }

  /** Forgets the miniatures of all other sessions. */
  keep(paths: Set<string>): void {
    for (const path of this.#miniatures.keys()) if (!paths.has(path)) this.#miniatures.delete(path);
  }

  resize(width: number, height: number): void {
    Object.assign(this.camera, { right: width, bottom: height }).updateProjectionMatrix();
  }

  update(): boolean {
    const labels = new Set<Cell>();
    for (const slot of this.slots) {
      const miniature = this.#miniatures.get(slot.path);
      if (!miniature || scaleOf(slot, miniature) < MIN_LABELLED_PX) continue;
      for (const { label } of miniature.looks) if (label) labels.add(label);
    }
    this.#atlas.prepare(labels);
    this.#quads.clear();
    for (const slot of this.slots) {
      const miniature = this.#miniatures.get(slot.path);
      if (miniature) this.#add(slot, miniature);
    }
    this.#quads.commit();
    this.#pictures.commit();
    return false;
  }

  dispose(): void {
    this.#quads.dispose();
    this.#pictures.dispose();
  }

  #add(slot: Slot, miniature: Miniature): void {
    const { quads, width, height } = miniature;
    const scale = scaleOf(slot, miniature);
    const left = slot.x + (slot.width - width * scale) / 2;
    const top = slot.y + (slot.height - height * scale) / 2;
    if (miniature.pixels) this.#pictures.add(slot.path, miniature, { left, top, scale }, slot.faded ? FADED_ALPHA : 1);
    const looks = miniature.looks.map(({ color, alpha = 1, label }) => ({
      color: cssColor(color ?? this.colors.raised),
      alpha: color && slot.faded ? alpha * FADED_ALPHA : alpha,
      label: label && scale >= MIN_LABELLED_PX ? this.#atlas.slotOf(label) : -1,
    }));
    for (let at = 0; at < quads.length; at += QUAD_STRIDE) {
      const x = left + (quads[at] as number) * scale;
      const y = top + (quads[at + 1] as number) * scale;
      // Skip a body that has left its world, since it would be drawn on another device's card.
      if (!(x >= slot.x && x <= slot.x + slot.width && y >= slot.y && y <= slot.y + slot.height)) continue;
      const { color, alpha, label } = looks[quads[at + 6] as number] as Pick<Quad, "color" | "alpha" | "label">;
      const halfWidth = clampHalf((quads[at + 2] as number) * scale, slot);
      const halfHeight = clampHalf((quads[at + 3] as number) * scale, slot);
      const radius = Math.min((quads[at + 5] as number) * scale, halfWidth, halfHeight);
      this.#quads.add({
        x,
        y,
        z: 0,
        halfWidth,
        halfHeight,
        angle: quads[at + 4] as number,
        radius,
        color,
        alpha,
        label,
      });
    }
  }
}

const clampHalf = (px: number, slot: Slot): number => Math.min(Math.max(px, MIN_HALF_PX), slot.width / 2);
