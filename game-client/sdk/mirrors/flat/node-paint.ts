import { paintFields } from "../../../../shared/world/paint.ts";
import type { WorldWriter } from "../world-writer.ts";

const FIELDS = Object.values(paintFields);
export const USUAL_PAINT = Float64Array.from(FIELDS, ({ usual }) => usual);
const STEPS_PER_UNIT = Float64Array.from(FIELDS, ({ stepsPerUnit }) => stepsPerUnit);
/** Up to this value, the integer that is sent and the difference of two such integers are exact. */
const MAX_VALUE = 1e11;

/** The paint of one body. The sets of fields are bit masks. */
export class NodePaint {
  readonly #values = Array.from(USUAL_PAINT);
  #unusual = 0;
  #given = 0;
  #changed = 0;

  get isUsual(): boolean {
    return this.#unusual === 0;
  }

  set(field: number, given: number): void {
    if (!(Math.abs(given) < MAX_VALUE)) return;
    const scale = STEPS_PER_UNIT[field] as number;
    const value = Math.round(given * scale) / scale;
    if (value === USUAL_PAINT[field]) return;
    this.#given |= 1 << field;
    if (value === this.#values[field]) return;
    this.#values[field] = value;
    this.#changed |= 1 << field;
  }

  /** Sends the changes of one walk. A field that was not set in it goes back to its usual value. */
  send(writer: WorldWriter, handle: number): void {
    for (let left = this.#changed | (this.#unusual & ~this.#given); left !== 0; left &= left - 1) {
      const field = 31 - Math.clz32(left & -left);
      if (!(this.#given & (1 << field))) this.#values[field] = USUAL_PAINT[field] as number;
      writer.paint(handle, field, this.#values[field] as number);
    }
    this.#unusual = this.#given;
    this.#given = 0;
    this.#changed = 0;
  }
}
