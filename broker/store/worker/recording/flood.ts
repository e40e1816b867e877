/** Compressing this many bytes a second takes a sixth of a core. */
const FLOOD_BYTES = 24 * 1024 * 1024;
const PERIOD_MS = 1000;

/** Tells whether large payloads are coming faster than it pays to compress them. */
export class Flood {
  #periodEnd = 0;
  #bytes = 0;
  #end = 0;

  isOn(now = performance.now()): boolean {
    return now < this.#end;
  }

  count(bytes: number, now = performance.now()): void {
    if (now >= this.#periodEnd) [this.#periodEnd, this.#bytes] = [now + PERIOD_MS, 0];
    this.#bytes += bytes;
    if (this.#bytes >= FLOOD_BYTES) this.#end = this.#periodEnd + PERIOD_MS;
  }
}
