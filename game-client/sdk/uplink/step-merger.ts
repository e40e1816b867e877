import { BODY_STRIDE, type BodyDetails, type BodyIdentity } from "../../../shared/kinds/physics/body-frame.ts";
import { MAX_SLOTS } from "../../../shared/kinds/physics/packed-physics.ts";
import type { SourceFrame } from "../../../shared/kinds/physics/physics-packer.ts";
import { type Contact, lensSchema } from "../../../shared/kinds/physics.ts";
import { lookSchema } from "../../../shared/world/looks.ts";
import { readBodies } from "../body-tape.ts";
import { toName } from "../names.ts";
import { MOVE_STRIDE, type PlainStep, type RecordedStep, type WorldChanges } from "../recorded-steps.ts";
import type { LossCause } from "../twin.ts";
import { MirroredWorld } from "./mirrored-world.ts";

/**
 * While a mirror's steps come at least this often, a plain step waits for the next of them, so that both show one
 * moment.
 */
const MIRROR_LEADS_MS = 100;

const toId = (id: unknown): string | number => (Number.isFinite(id) ? (id as number) : toName(id));
const toOptionalName = (name: unknown): string | undefined => (name || name === 0 ? toName(name) : undefined);

// Makes ids and names valid. One that the console cannot read would cost every step up to the next keyframe.

const readableIdentity = ({ id, shape, label, parent }: BodyIdentity): BodyIdentity => ({
  id: toId(id),
  shape: toOptionalName(shape),
  label: toOptionalName(label),
  parent: parent == null || parent === "" ? undefined : toId(parent),
});

const readableDetails = (details: BodyDetails | undefined): BodyDetails | undefined =>
  details && {
    color: toOptionalName(details.color),
    state: details.state,
    morphs: details.morphs?.map((weight) => (Number.isFinite(weight) ? weight : 0)),
    lens: details.lens && (lensSchema.safeParse(details.lens).data ?? {}),
  };

/** Merges the steps from `twin.physics` and those from a mirror into one world. */
export class StepMerger {
  readonly #lose: (cause: LossCause, count: number) => void;
  #plain: Pick<SourceFrame, "step" | "roster" | "values" | "details"> = {
    roster: [],
    values: new Float64Array(),
    details: [],
  };
  #contacts: Contact[] = [];
  #mirrored?: MirroredWorld;
  #mirroredT = -Infinity;
  #merged?: { plain: unknown; mirrored: unknown; roster: BodyIdentity[] };

  constructor(lose: (cause: LossCause, count: number) => void) {
    this.#lose = lose;
  }

  /** Call this when the game's thread has lost a batch. It will then send all details again. */
  forgetDetails(): void {
    this.#plain.details = [];
  }

  frames(steps: RecordedStep[], numbers: Float64Array): SourceFrame[] {
    const frames: SourceFrame[] = [];
    let at = 0;
    for (const step of steps) {
      const t = Math.round(step.t * 1000) / 1000;
      if ("changes" in step) {
        this.#takeChanges(step.changes, numbers.subarray(at));
        at += step.changes.moves * MOVE_STRIDE;
        this.#mirroredT = t;
      } else {
        at += this.#takePlain(step, numbers.subarray(at));
        if (t - this.#mirroredT <= MIRROR_LEADS_MS) continue;
      }
      frames.push({ t, contacts: this.#contacts, ...this.#world() });
      this.#contacts = [];
    }
    return frames;
  }

  /** Returns how many of `numbers` the step used. */
  #takePlain(step: PlainStep, numbers: Float64Array): number {
    const roster = step.roster?.map(readableIdentity) ?? this.#plain.roster;
    const details = step.details ? this.#plain.details.slice() : (this.#plain.details as BodyDetails[]);
    for (const [index, given] of step.details ?? []) details[index] = readableDetails(given);
    const { values, length } = readBodies(numbers, roster.length);
    this.#plain = { step: step.step, roster, details, values };
    for (const contact of step.contacts) {
      if (typeof contact.a === "string") contact.a = toName(contact.a);
      if (typeof contact.b === "string") contact.b = toName(contact.b);
      this.#contacts.push(contact);
    }
    return length;
  }

  #takeChanges(changes: WorldChanges, numbers: Float64Array): void {
    for (const change of changes.bodies) change[1] &&= readableIdentity(change[1]);
    for (const change of changes.details) change[1] = readableDetails(change[1]);
    for (const change of changes.looks) {
      if (!change[1]) continue;
      change[1] = lookSchema.safeParse(change[1]).data;
      if (!change[1]) this.#lose("unreadable", 1);
    }
    this.#mirrored ??= new MirroredWorld();
    this.#mirrored.apply(changes, numbers);
  }

  #world(): Omit<SourceFrame, "t" | "contacts"> {
    const plain = this.#plain;
    if (!this.#mirrored) return { ...plain, looks: [] };
    const { bodies, looks } = this.#mirrored;
    if (this.#merged?.plain !== plain.roster || this.#merged.mirrored !== bodies) {
      const roster = [...bodies.map(({ identity }) => identity), ...plain.roster];
      if (roster.length > MAX_SLOTS) this.#lose("overLimit", 1);
      this.#merged = { plain: plain.roster, mirrored: bodies, roster: roster.slice(0, MAX_SLOTS) };
    }
    const { roster } = this.#merged;
    const values = new Float64Array(roster.length * BODY_STRIDE);
    for (const [slot, body] of bodies.entries()) values.set(body.values, slot * BODY_STRIDE);
    values.set(plain.values.subarray(0, values.length - bodies.length * BODY_STRIDE), bodies.length * BODY_STRIDE);
    const details = bodies.map((body) => body.details).concat(plain.details);
    return { step: plain.step, roster, values, details, looks, digits: bodies.map((body) => body.digits) };
  }
}
