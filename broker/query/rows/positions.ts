import { secondOf } from "../../../shared/analysis/summary.ts";
import type { BodyFrame } from "../../../shared/kinds/physics/body-frame.ts";
import { groupBy } from "../../../shared/protocol/group-by.ts";
import type { PayloadOptions } from "../../../shared/protocol/payload.ts";
import { entryOf } from "../../../shared/timeline/entry.ts";
import { Timeline } from "../../../shared/timeline/timeline.ts";
import { levelPlaces } from "../../../shared/world/level-place.ts";
import { Placement, Standing } from "../../../shared/world/placement.ts";
import { worldOf } from "../../../shared/world/world-steps.ts";
import type { BlockRecord } from "../../store/block.ts";
import type { Span } from "../../store/changes.ts";
import { inTrackOrder } from "../../store/worker/reads/track-order.ts";
import { type Cell, numberCell } from "./cells.ts";

/** A level may name thousands of walls, which cost the recording nothing while they stand still. */
export const MAX_SAMPLED_BODIES = 50;
/** Payloads are held up to this size, and then decoded together. */
const HELD_BYTES = 1024 * 1024;
const STEPS_PER_UNIT = 10_000;

const placement = new Placement();

/** The slots of the labelled bodies that are shown. Of too many, those with the rarest labels, and then the outermost. */
function sampledSlots({ roster }: BodyFrame): number[] {
  const { standings, parents } = placement;
  const slots = [...roster.keys()].filter((slot) => roster[slot]?.label && standings[slot] === Standing.shown);
  if (slots.length <= MAX_SAMPLED_BODIES) return slots;
  const depthOf = (slot: number): number => {
    let depth = 0;
    for (let at = parents[slot] ?? -1; at >= 0 && depth < MAX_SAMPLED_BODIES; at = parents[at] ?? -1) depth++;
    return depth;
  };
  return [...groupBy(slots, (slot) => roster[slot]?.label?.replace(/\d+/g, "")).values()]
    .flatMap((alike) => alike.map((slot) => ({ slot, alike: alike.length, depth: depthOf(slot) })))
    .sort((a, b) => a.alike - b.alike || a.depth - b.depth || a.slot - b.slot)
    .slice(0, MAX_SAMPLED_BODIES)
    .map(({ slot }) => slot);
}

/** Takes the window of a span, and gives where each labelled body is in the world at the first step of each second. */
export class PositionSampler {
  readonly #path: string;
  readonly #span: Span;
  readonly #options: PayloadOptions;
  readonly #onRow: (cells: Cell[]) => void;
  readonly #sampled = new Set<number>();
  #held: BlockRecord[] = [];
  #addedBytes = 0;

  constructor(path: string, span: Span, options: PayloadOptions, onRow: (cells: Cell[]) => void) {
    this.#path = path;
    this.#span = span;
    this.#options = options;
    this.#onRow = onRow;
  }

  isOf(path: string, { fromT }: Span): boolean {
    return path === this.#path && fromT === this.#span.fromT;
  }

  add(records: BlockRecord[]): void {
    for (const record of records) {
      this.#held.push(record);
      this.#addedBytes += record.bytes;
    }
    if (this.#addedBytes < HELD_BYTES) return;
    this.finish();
    // What is yet to come goes on from the last keyframe.
    this.#held = this.#held.slice(this.#held.findLastIndex((record) => record.standsAlone));
    this.#addedBytes = 0;
  }

  finish(): void {
    const held = this.#held.sort(inTrackOrder);
    const timeline = new Timeline();
    let coveredSecond: number | undefined;
    for (const [i, record] of held.entries()) {
      // A plain step is a whole world, and all but one of each second need not be read.
      const isNeeded = secondOf(record.toT) !== coveredSecond || held[i + 1]?.standsAlone === false;
      if (!isNeeded && secondOf(record.fromT) === coveredSecond) continue;
      if (record.standsAlone) coveredSecond = secondOf(record.toT);
      const entry = entryOf(record.toMessage(), this.#options);
      if (entry) timeline.add(entry);
    }
    for (const step of worldOf(timeline).walk(this.#span.fromT, this.#span.toT)) {
      if (this.#sampled.has(secondOf(step.t))) continue;
      this.#sampled.add(secondOf(step.t));
      this.#sample(step);
    }
  }

  #sample(step: BodyFrame): void {
    if (!step.roster.some(({ label }) => label)) return;
    const placeOf = levelPlaces(step, placement.place({ step }));
    for (const slot of sampledSlots(step)) {
      const place = placeOf(slot).map((at) => Math.round(at * STEPS_PER_UNIT) / STEPS_PER_UNIT);
      this.#onRow([step.t, String(step.roster[slot]?.id), step.roster[slot]?.label, ...place.map(numberCell)]);
    }
  }
}
