import { type Camera, Matrix4, Vector3 } from "three";
import type { Colors } from "../../ui/colors.ts";
import type { Point } from "../pose.ts";
import type { ContactSpot } from "./traces.ts";

const MAX_LABELS = 120;
const LABEL_PX = { most: 160, char: 6.2, line: 13 };

/** In CSS pixels. */
export interface ScreenPoint {
  x: number;
  y: number;
}

/** Labels and contacts, on a plain canvas over the twin, where text is sharp. */
export class Annotations {
  readonly #context: CanvasRenderingContext2D;
  readonly #colors: Colors;
  readonly #toScreen = new Matrix4();
  readonly #point = new Vector3();
  #labels: { x: number; y: number; halfWidth: number }[] = [];
  #width = 0;
  #height = 0;

  constructor(canvas: HTMLCanvasElement, colors: Colors) {
    this.#context = canvas.getContext("2d") as CanvasRenderingContext2D;
    this.#colors = colors;
  }

  get isFull(): boolean {
    return this.#labels.length >= MAX_LABELS;
  }

  resize(width: number, height: number): void {
    this.#width = width;
    this.#height = height;
    Object.assign(this.#context.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    this.#context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.#context, { font: this.#colors.font, textAlign: "center", lineJoin: "round" });
  }

  clear(): void {
    this.#context.clearRect(0, 0, this.#width, this.#height);
    this.#labels = [];
  }

  /** Points are then in the game's space, which `flip` turns into the camera's world. */
  aim(camera: Camera, flip: Matrix4): void {
    camera.updateMatrixWorld();
    this.#toScreen.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse).multiply(flip);
  }

  /** Where a point is on the screen, or undefined if it is out of sight. */
  project(point: Point): ScreenPoint | undefined {
    const { x, y, z } = this.#point.copy(point).applyMatrix4(this.#toScreen);
    if (!(Math.abs(x) <= 1 && Math.abs(y) <= 1 && Math.abs(z) <= 1)) return undefined;
    return { x: ((x + 1) / 2) * this.#width, y: ((1 - y) / 2) * this.#height };
  }

  /** Writes a label above a point. One that would cover another is left out. */
  label(above: ScreenPoint, text: string, color = this.#colors.text): void {
    const { x } = above;
    const y = above.y - 7;
    const halfWidth = Math.min(text.length * LABEL_PX.char, LABEL_PX.most) / 2;
    const covers = this.#labels.some(
      (other) => Math.abs(other.y - y) < LABEL_PX.line && Math.abs(other.x - x) < other.halfWidth + halfWidth,
    );
    if (covers || this.isFull) return;
    this.#labels.push({ x, y, halfWidth });
    const context = this.#context;
    Object.assign(context, { lineWidth: 3, strokeStyle: this.#colors.background, fillStyle: color });
    context.strokeText(text, x, y, LABEL_PX.most);
    context.fillText(text, x, y, LABEL_PX.most);
  }

  /** A ring that spreads and fades, the wider the harder the hit. */
  contact(spot: ContactSpot): void {
    const at = this.project(spot);
    if (!at) return;
    const context = this.#context;
    Object.assign(context, { globalAlpha: 1 - spot.age, lineWidth: 1.5, strokeStyle: this.#colors.warn });
    context.beginPath();
    context.arc(at.x, at.y, (3 + Math.min(6, Math.log1p(Math.abs(spot.impulse)) * 2)) * (1 + spot.age), 0, Math.PI * 2);
    context.stroke();
    context.globalAlpha = 1;
  }
}
