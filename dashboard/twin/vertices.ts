import { BufferGeometry, DynamicDrawUsage, InterleavedBuffer, InterleavedBufferAttribute } from "three";

/** A geometry that is written anew for each frame, and grows as needed. */
export class Vertices {
  readonly geometry = new BufferGeometry();
  data = new Float32Array(0);
  readonly #layout: [name: string, size: number][];
  readonly #stride: number;
  #buffer?: InterleavedBuffer;
  #used = 0;

  /** `layout` gives the attributes of a vertex in order, each with its count of numbers. */
  constructor(layout: Record<string, number>) {
    this.#layout = Object.entries(layout);
    this.#stride = this.#layout.reduce((sum, [, size]) => sum + size, 0);
    this.#grow(1024 * this.#stride);
  }

  clear(): void {
    this.#used = 0;
  }

  /** Makes room for more vertices, and returns where in `data` they begin. `data` may be a new array after it. */
  add(count: number): number {
    const at = this.#used;
    this.#used += count * this.#stride;
    if (this.#used > this.data.length) this.#grow(this.#used * 2);
    return at;
  }

  /** Marks the vertices for upload, and returns how many there are. */
  commit(): number {
    const count = this.#used / this.#stride;
    this.geometry.setDrawRange(0, count);
    if (this.#buffer && count > 0) {
      this.#buffer.clearUpdateRanges();
      this.#buffer.addUpdateRange(0, this.#used);
      this.#buffer.needsUpdate = true;
    }
    return count;
  }

  #grow(length: number): void {
    const data = new Float32Array(length);
    data.set(this.data);
    this.data = data;
    // This frees the old buffer on the GPU; the geometry is uploaded again when it is next drawn.
    this.geometry.dispose();
    this.#buffer = new InterleavedBuffer(data, this.#stride).setUsage(DynamicDrawUsage);
    let offset = 0;
    for (const [name, size] of this.#layout) {
      this.geometry.setAttribute(name, new InterleavedBufferAttribute(this.#buffer, size, offset));
      offset += size;
    }
  }
}
