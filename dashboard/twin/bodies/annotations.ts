import { type Camera, Matrix4, type Object3D, Vector3 } from "three";
import type { Colors } from "../../ui/colors.ts";
import type { Point } from "../pose.ts";
import type { ContactSpot, DrawnBody } from "./traces.ts";

const MAX_LABELS = 120;
/** Of the labels in one such patch of the screen, only the first is drawn. */
const LABEL_PATCH = { width: 48, height: 14 };

/** Labels, contacts and the ring of the selected body, on a plain canvas over the twin, where text is sharp. */
export class Annotations {
  readonly #context: CanvasRenderingContext2D;
  readonly #colors: Colors;
  readonly #toScreen = new Matrix4();
  readonly #point = new Vector3();
  readonly #takenPatches = new Set<number>();
  #width = 0;
  #height = 0;
  /** Pixels for a metre, at a metre's distance. */
  #focalPx = 1;

  constructor(canvas: HTMLCanvasElement, colors: Colors) {
    this.#context = canvas.getContext("2d") as CanvasRenderingContext2D;
    this.#colors = colors;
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
    this.#takenPatches.clear();
  }

  /** Points are then in the space of `world`. */
  aim(camera: Camera, world: Object3D): void {
    camera.updateMatrixWorld();
    world.updateMatrix();
    this.#toScreen.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse).multiply(world.matrix);
    this.#focalPx = (camera.projectionMatrix.elements[5] * this.#height) / 2;
  }

  /** In CSS pixels, with the pixels that a metre takes there; nothing for a point out of sight. */
  project(point: Point): { x: number; y: number; pxPerMetre: number } | undefined {
    const { x, y, z } = this.#point.copy(point).applyMatrix4(this.#toScreen);
    if (!(Math.abs(x) <= 1 && Math.abs(y) <= 1 && Math.abs(z) <= 1)) return undefined;
    const e = this.#toScreen.elements;
    const distance = e[3] * point.x + e[7] * point.y + e[11] * point.z + e[15];
    return { x: ((x + 1) / 2) * this.#width, y: ((1 - y) / 2) * this.#height, pxPerMetre: this.#focalPx / distance };
  }

  label(body: DrawnBody, text: string): void {
    const at = this.#takenPatches.size < MAX_LABELS && this.project(body);
    if (!at) return;
    const y = at.y - body.reach * at.pxPerMetre - 7;
    const patch = Math.round(at.x / LABEL_PATCH.width) * 4096 + Math.round(y / LABEL_PATCH.height);
    if (this.#takenPatches.has(patch)) return;
    this.#takenPatches.add(patch);
    const context = this.#context;
    Object.assign(context, { lineWidth: 3, strokeStyle: this.#colors.background, fillStyle: this.#colors.text });
    context.strokeText(text, at.x, y, 160);
    context.fillText(text, at.x, y, 160);
  }

  ring(body: DrawnBody): void {
    const at = this.project(body);
    if (at) this.#circle(at.x, at.y, body.reach * at.pxPerMetre + 4, this.#colors.text);
  }

  /** A ring that spreads and fades, the wider the harder the hit. */
  contact(spot: ContactSpot): void {
    const at = this.project(spot);
    if (!at) return;
    this.#context.globalAlpha = 1 - spot.age;
    const radiusPx = (3 + Math.min(6, Math.log1p(Math.abs(spot.impulse)) * 2)) * (1 + spot.age);
    this.#circle(at.x, at.y, radiusPx, this.#colors.warn);
    this.#context.globalAlpha = 1;
  }

  #circle(x: number, y: number, radius: number, color: string): void {
    const context = this.#context;
    context.lineWidth = 1.5;
    context.strokeStyle = color;
    context.beginPath();
    context.arc(x, y, radius, 0, Math.PI * 2);
    context.stroke();
  }
}
