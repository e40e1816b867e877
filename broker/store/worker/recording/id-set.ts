const IDS_PER_PAGE = 65_536;

/** A set of message ids that takes a bit for each. */
export class IdSet {
  readonly #pages = new Map<number, Uint8Array>();

  has(id: number): boolean {
    const byte = this.#pages.get(Math.floor(id / IDS_PER_PAGE))?.[(id % IDS_PER_PAGE) >> 3] ?? 0;
    return (byte & (1 << (id % 8))) !== 0;
  }

  /** Returns whether it is new. */
  add(id: number): boolean {
    if (this.has(id)) return false;
    const page = Math.floor(id / IDS_PER_PAGE);
    const bits = this.#pages.get(page) ?? new Uint8Array(IDS_PER_PAGE / 8);
    const at = (id % IDS_PER_PAGE) >> 3;
    bits[at] = (bits[at] ?? 0) | (1 << (id % 8));
    this.#pages.set(page, bits);
    return true;
  }
}
