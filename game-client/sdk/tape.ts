/** Numbers that are written on the game's thread. It allocates only when it grows or is cut. */
export class Tape {
  numbers = new Float64Array(256);
  length = 0;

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

  /** Removes the first `count` numbers, and returns them in a buffer of their own. */
  cut(count: number): Float64Array<ArrayBuffer> {
    const head = this.numbers.slice(0, count);
    this.numbers.copyWithin(0, count, this.length);
    this.length -= count;
    return head;
  }
}
