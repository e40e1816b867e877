import { type Camera, Matrix4, type Object3D, Vector3 } from "three";
import type { Colors } from "../../ui/colors.ts";
import type { Point } from "../pose.ts";
import { extremesOf, middleOf } from "./bounds.ts";
import type { ContactSpot, DrawnBody } from "./traces.ts";

const MAX_LABELS = 120;
const LABEL_PX = { most: 160, char: 6.2, line: 13 };

/** Labels, contacts and the ring of the selected body, on a plain canvas over the twin, where text is sharp. */
export class Annotations {
  readonly #context: CanvasRenderingContext2D;
  readonly #colors: Colors;
  readonly #toScreen = new Matrix4();
  readonly #point = new Vector3();
  #labels: { x: number; y: number; halfWidth: number }[] = [];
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
    this.#labels = [];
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

  /** One that would cover another is left out. */
  label(body: DrawnBody, text: string): void {
    const at = this.#labels.length < MAX_LABELS && this.project(middleOf(body.shape, body));
    if (!at) return;
    const y = this.#topOf(body, at) - 7;
    const halfWidth = Math.min(text.length * LABEL_PX.char, LABEL_PX.most) / 2;
    const covers = this.#labels.some(
      (other) => Math.abs(other.y - y) < LABEL_PX.line && Math.abs(other.x - at.x) < other.halfWidth + halfWidth,
    );
    if (covers) return;
    this.#labels.push({ x: at.x, y, halfWidth });
    const context = this.#context;
    Object.assign(context, { lineWidth: 3, strokeStyle: this.#colors.background, fillStyle: this.#colors.text });
    context.strokeText(text, at.x, y, LABEL_PX.most);
    context.fillText(text, at.x, y, LABEL_PX.most);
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

  /** Where a body ends on the screen, above its middle. A plank reaches far, but not upward. */
  #topOf(body: DrawnBody, middle: { y: number; pxPerMetre: number }): number {
    const { shape, reach } = body;
    const reachPx = reach * middle.pxPerMetre;
    if (shape.type === "polyline") return middle.y;
    if (shape.type !== "box" || reachPx < LABEL_PX.line) return middle.y - reachPx;
    return Math.min(middle.y, ...extremesOf(shape, body).map((corner) => this.project(corner)?.y ?? Infinity));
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
