import type { BodyFrame } from "../../../../shared/kinds/physics/body-frame.ts";
import type { BodyId } from "../../../../shared/kinds/physics.ts";
import { Placement, Standing } from "../../../../shared/world/placement.ts";
import { sortOf } from "./body-names.ts";

/** The parents and children of one step's bodies, in arrays by slot. -1 means none. */
export class Family {
  readonly step: BodyFrame;
  readonly parents: Int32Array;
  readonly childCounts: Int32Array;
  /** The number of bodies that are present. */
  readonly count: number = 0;
  readonly #standings: Uint8Array;
  readonly #firstChildren: Int32Array;
  readonly #nextSiblings: Int32Array;
  readonly #firstRoot: number = -1;

  /** Pass a `placement` to reuse its arrays. */
  constructor(step: BodyFrame, placement = new Placement()) {
    const { length } = step.roster;
    placement.place({ step });
    this.step = step;
    this.parents = placement.parents.slice(0, length);
    this.#standings = placement.standings.slice(0, length);
    this.childCounts = new Int32Array(length);
    this.#firstChildren = new Int32Array(length).fill(-1);
    this.#nextSiblings = new Int32Array(length);
    for (let slot = length - 1; slot >= 0; slot--) {
      if (this.#standings[slot] === Standing.absent) continue;
      const parent = this.parents[slot] as number;
      this.count++;
      this.#nextSiblings[slot] = parent < 0 ? this.#firstRoot : (this.#firstChildren[parent] as number);
      if (parent < 0) this.#firstRoot = slot;
      else {
        this.#firstChildren[parent] = slot;
        this.childCounts[parent] = (this.childCounts[parent] as number) + 1;
      }
    }
  }

  isHidden(slot: number): boolean {
    return this.#standings[slot] === Standing.hidden;
  }

  /** The rows of the tree, from the top. There is no recursion, since a chain may be as long as the roster. */
  rows(isOpen: (id: BodyId) => boolean): Rows {
    const rows: Rows = { slots: [], depths: [] };
    let depth = 0;
    for (let slot = this.#firstRoot; slot >= 0; ) {
      rows.slots.push(slot);
      rows.depths.push(depth);
      if (this.childCounts[slot] && isOpen(this.step.roster[slot]?.id ?? "")) {
        slot = this.#firstChildren[slot] as number;
        depth++;
        continue;
      }
      for (; depth > 0 && this.#nextSiblings[slot] === -1; depth--) slot = this.parents[slot] as number;
      slot = this.#nextSiblings[slot] as number;
    }
    return rows;
  }

  /** A flat list of the bodies whose label, id, sort or `state` keys contain every word. */
  find(words: string[]): Rows {
    const { step } = this;
    const slots = this.rows(() => true).slots.filter((slot) => {
      const { label = "", id } = step.roster[slot] ?? {};
      const state = step.details[slot]?.state;
      return hasWords(`${label} ${id} ${sortOf(step, slot).name} ${state ? Object.keys(state).join(" ") : ""}`, words);
    });
    return { slots, depths: [] };
  }
}

export interface Rows {
  slots: number[];
  depths: number[];
}

export const wordsOf = (search: string): string[] => search.toLowerCase().split(/\s+/).filter(Boolean);

export function hasWords(text: string, words: string[]): boolean {
  const lower = text.toLowerCase();
  return words.every((word) => lower.includes(word));
}
