/** Batches differ by a step or a frame, and the longer one should fit too. */
const HEADROOM = 1.25;
const MAX_SPARES = 20;

/** Numbers that are written on the game's thread. It allocates only when it grows, or is cut without a spare. */
export class Tape {
  numbers = new Float64Array(256);
  length = 0;
  #spares: Float64Array<ArrayBuffer>[] = [];

  /** Makes room for `count` more numbers, and returns where they begin. */
  extend(count: number): number {
    const at = this.length;
    this.length += count;
    if (this.length > this.numbers.length) {
      const grown = new Float64Array(this.length * 2);
      grown.set(this.numbers);
      this.numbers = grown;
    }
    return at;
  }

  /** Gives away its buffer with the first `count` numbers, and moves the rest to another. */
  cut(count: number): Float64Array<ArrayBuffer> {
    const { numbers, length } = this;
    const spare = this.#spares.pop();
    const fits = spare !== undefined && spare.length >= length;
    this.numbers = fits ? spare : new Float64Array(Math.ceil(length * HEADROOM));
    this.numbers.set(numbers.subarray(count, length));
    this.length -= count;
    return numbers.subarray(0, count);
  }

  /** Takes back buffers that it gave away. Writing to new memory costs more than recording the numbers does. */
  reuse(buffers: ArrayBuffer[]): void {
    this.#spares = [...this.#spares, ...buffers.map((buffer) => new Float64Array(buffer))].slice(-MAX_SPARES);
  }
}
