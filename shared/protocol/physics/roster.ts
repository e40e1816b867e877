import type { BodyIdentity } from "./body-frame.ts";

/** Gives bodies their slots from one keyframe to the next. A body whose shape or label changes takes a new one. */
export class Roster {
  readonly members: BodyIdentity[] = [];
  readonly #slotsByIdentity = new Map<string, number[]>();
  #last?: { bodies: readonly BodyIdentity[]; slots: Uint32Array };

  /** The slot of each body. Bodies with one identity each get their own. */
  slotsOf(bodies: readonly BodyIdentity[]): Uint32Array {
    if (bodies === this.#last?.bodies) return this.#last.slots;
    const taken = new Map<number[], number>();
    const slots = Uint32Array.from(bodies, (body) => {
      const key = JSON.stringify([body.id, body.shape, body.label]);
      const known = this.#slotsByIdentity.get(key) ?? [];
      const nth = taken.get(known) ?? 0;
      if (nth === known.length) {
        known.push(this.members.push(body) - 1);
        this.#slotsByIdentity.set(key, known);
      }
      taken.set(known, nth + 1);
      return known[nth] ?? 0;
    });
    this.#last = { bodies, slots };
    return slots;
  }
}
