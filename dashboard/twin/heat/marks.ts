import { type Box3, Vector3 } from "three";
import type { Colors } from "../../ui/colors.ts";
import type { Annotations, ScreenPoint } from "../world/annotations.ts";

const PIN = { radiusPx: 9, heightPx: 22 };
const RING = { leastPx: 8, roomPx: 3 };

/** A cell as it is seen: its middle, and how far its corners reach from there. */
interface Seen extends ScreenPoint {
  reach: number;
}

/** The numbers of the hot spots and the ring around the chosen cell, over a heat map. */
export class Marks {
  readonly #context: CanvasRenderingContext2D;
  readonly #annotations: Annotations;
  readonly #colors: Colors;

  /** `annotations` draws on the same canvas, and sizes, clears and aims it. */
  constructor(canvas: HTMLCanvasElement, annotations: Annotations, colors: Colors) {
    this.#context = canvas.getContext("2d") as CanvasRenderingContext2D;
    this.#annotations = annotations;
    this.#colors = colors;
  }

  /** Draws each hot spot's number as the head of a pin. One that would cover a lower number is left out. */
  number(spots: Box3[]): void {
    const [context, { surface, text }] = [this.#context, this.#colors];
    const drawn: ScreenPoint[] = [];
    for (const [i, spot] of spots.entries()) {
      const seen = this.#seen(spot);
      if (!seen) continue;
      const at = { x: seen.x, y: seen.y - PIN.heightPx };
      if (drawn.some(({ x, y }) => Math.hypot(x - at.x, y - at.y) < 2 * PIN.radiusPx)) continue;
      drawn.push(at);
      context.fillStyle = surface;
      context.fillRect(at.x - 1.5, at.y, 3, PIN.heightPx);
      context.fillStyle = text;
      context.fillRect(at.x - 0.5, at.y, 1, PIN.heightPx - 1);
      this.#circle(at, PIN.radiusPx, text, 2);
      context.fillStyle = surface;
      context.fill();
      context.fillStyle = text;
      context.fillText(String(i + 1), at.x, at.y + 4);
    }
  }

  ring(chosen: Box3): void {
    const seen = this.#seen(chosen);
    if (!seen) return;
    const radius = Math.max(RING.leastPx, seen.reach + RING.roomPx);
    this.#circle(seen, radius, "black", 4.5);
    this.#circle(seen, radius, "white", 2);
  }

  #circle({ x, y }: ScreenPoint, radius: number, strokeStyle: string, lineWidth: number): void {
    const context = Object.assign(this.#context, { strokeStyle, lineWidth });
    context.beginPath();
    context.arc(x, y, radius, 0, Math.PI * 2);
    context.stroke();
  }

  #seen(box: Box3): Seen | undefined {
    const { min, max } = box;
    const middle = this.#annotations.project(box.getCenter(new Vector3()));
    if (!middle) return undefined;
    const reaches = [min, max, { ...min, x: max.x }, { ...max, x: min.x }].map((corner) => {
      const { x, y } = this.#annotations.project(corner) ?? middle;
      return Math.hypot(x - middle.x, y - middle.y);
    });
    return { ...middle, reach: Math.max(...reaches) };
  }
}
