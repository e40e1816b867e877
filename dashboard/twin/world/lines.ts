import { type Color, LineBasicMaterial, LineSegments, type Material } from "three";
import type { Point } from "../pose.ts";
import { Vertices } from "../vertices.ts";

/** Any number of line segments in one draw call. */
export class Lines {
  readonly object: LineSegments;
  readonly #vertices = new Vertices({ position: 3, color: 4 });

  /** Lines `onTop` show through whatever stands before them. */
  constructor(onTop = false) {
    const material = new LineBasicMaterial({
      vertexColors: true,
      transparent: true,
      depthTest: !onTop,
      depthWrite: false,
    });
    this.object = Object.assign(new LineSegments(this.#vertices.geometry, material), { frustumCulled: false });
  }

  /** Points are stored relative to `origin`, since the GPU's floats are too coarse far from it. */
  clear(origin: Point): void {
    this.object.position.copy(origin);
    this.#vertices.clear();
  }

  add(from: Point, to: Point, color: Color, fromAlpha = 1, toAlpha = fromAlpha): void {
    const at = this.#vertices.add(2);
    this.#write(at, from, color, fromAlpha);
    this.#write(at + 7, to, color, toAlpha);
  }

  commit(): void {
    this.object.visible = this.#vertices.commit() > 0;
  }

  dispose(): void {
    this.#vertices.geometry.dispose();
    (this.object.material as Material).dispose();
  }

  #write(at: number, point: Point, color: Color, alpha: number): void {
    const { data } = this.#vertices;
    const origin = this.object.position;
    data[at] = point.x - origin.x;
    data[at + 1] = point.y - origin.y;
    data[at + 2] = point.z - origin.z;
    data[at + 3] = color.r;
    data[at + 4] = color.g;
    data[at + 5] = color.b;
    data[at + 6] = alpha;
  }
}
