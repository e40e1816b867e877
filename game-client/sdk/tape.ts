const LEAST_LENGTH = 256;
/** The buffer grows in small steps, since posting a view to a worker copies the whole buffer. */
const GROWTH = 1.25;

/** A growing list of numbers for the game's thread. It allocates only when its buffer is resized, or in `cut`. */
export class Tape {
  numbers = new Float64Array(LEAST_LENGTH);
  length = 0;

  /** Makes room for `count` more numbers, and returns where they begin. */
  extend(count: number): number {
    const at = this.length;
    this.length += count;
    if (this.length > this.numbers.length) {
      const grown = new Float64Array(Math.ceil(this.length * GROWTH));
      grown.set(this.numbers);
      this.numbers = grown;
    }
    return at;
  }

  /** Empties the tape, and returns a view of its numbers. The view is valid only until the next write. */
  rewind(): Float64Array {
    const written = this.numbers.subarray(0, this.length);
    if (this.numbers.length > 4 * this.length + LEAST_LENGTH) this.numbers = new Float64Array(LEAST_LENGTH);
    this.length = 0;
    return written;
  }

  /** Removes the first `count` numbers, and returns them in a buffer of their own. */
  cut(count: number): Float64Array {
    const head = this.numbers.slice(0, count);
    this.numbers.copyWithin(0, count, this.length);
    this.length -= count;
    return head;
  }
}
