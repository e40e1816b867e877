import { type Color, DoubleSide, InstancedInterleavedBuffer, InterleavedBufferAttribute, Sphere, Vector3 } from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import type { Point } from "../pose.ts";

/** Two ends and a colour. */
const STRIDE = 9;

/** Any number of wide lines in one draw call. They are written anew for each frame. */
export class Strokes {
  readonly object: LineSegments2;
  readonly #origin = new Vector3();
  #buffer = new InstancedInterleavedBuffer(new Float32Array(), STRIDE);
  #count = 0;

  /** Lines `onTop` show through whatever stands before them. */
  constructor(widthPx: number, onTop: boolean) {
    const material = new LineMaterial({
      linewidth: widthPx,
      vertexColors: true,
      depthTest: !onTop,
      transparent: onTop,
      toneMapped: false,
      // The quads are built in screen space, so in a world with a flipped axis they would face away.
      side: DoubleSide,
      forceSinglePass: true,
    });
    this.object = Object.assign(new LineSegments2(new LineSegmentsGeometry(), material), {
      frustumCulled: false,
      visible: false,
      raycast() {},
    });
    if (onTop) this.object.renderOrder = Number.MAX_SAFE_INTEGER;
  }

  /** Points are stored relative to `origin`, as a batch's are. */
  clear(origin: Point): void {
    this.#count = 0;
    this.object.position.copy(this.#origin.copy(origin));
  }

  add(from: Point, to: Point, color: Color): void {
    if (this.#count === this.#buffer.count) this.#grow();
    const { x, y, z } = this.#origin;
    const { array } = this.#buffer;
    const at = this.#count++ * STRIDE;
    array[at] = from.x - x;
    array[at + 1] = from.y - y;
    array[at + 2] = from.z - z;
    array[at + 3] = to.x - x;
    array[at + 4] = to.y - y;
    array[at + 5] = to.z - z;
    color.toArray(array, at + 6);
  }

  commit(): void {
    this.object.visible = this.#count > 0;
    this.object.geometry.instanceCount = this.#count;
    if (this.#count === 0) return;
    this.#buffer.clearUpdateRanges();
    this.#buffer.addUpdateRange(0, this.#count * STRIDE);
    this.#buffer.needsUpdate = true;
  }

  dispose(): void {
    this.object.geometry.dispose();
    this.object.material.dispose();
  }

  #grow(): void {
    const array = new Float32Array(Math.max(256, this.#count * 2) * STRIDE);
    array.set(this.#buffer.array);
    this.#buffer = new InstancedInterleavedBuffer(array, STRIDE);
    this.object.geometry.dispose();
    const geometry = new LineSegmentsGeometry();
    for (const [name, offset] of Object.entries({
      instanceStart: 0,
      instanceEnd: 3,
      instanceColorStart: 6,
      instanceColorEnd: 6,
    })) {
      geometry.setAttribute(name, new InterleavedBufferAttribute(this.#buffer, 3, offset));
    }
    // Without a bounding sphere, Three.js would compute one from the whole buffer in order to sort the mesh.
    geometry.boundingSphere = new Sphere();
    this.object.geometry = geometry;
  }
}
