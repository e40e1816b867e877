import type { Look } from "../../../shared/world/looks.ts";
import type { WorldWriter } from "./world-writer.ts";

/** A look that no body uses is kept this long, since the next bullet is likely to use it. */
const SPARE_MS = 3000;
/** A look that changed within this time is read in full in every step. */
const RESTLESS_MS = 1500;
/** Of the other looks, how many get a `glance` in each step, and how many are read in full. */
const GLANCES = 600;
const FULL_LOOKS = 8;

type Unnamed<L> = L extends unknown ? Omit<L, "name"> : never;

/** How to read one look from the game's objects. */
export interface LookSource {
  /** What the inspector calls it. */
  kind: string;
  /** `use` gives the name of another look that this one needs. */
  describe(use: (other: LiveLook) => string): Unnamed<Look>;
  /** A number that is cheap to compute, and changes with the likeliest changes. Others wait for a full read. */
  glance?(): number;
  /** Check this look in every step, however many there are: by `glance`, or else by reading it. */
  urgent?: boolean;
  /** It never changes, so it is read once. */
  isFixed?: boolean;
  /** The look is unlikely to be used again, so it is removed as soon as no body uses it. */
  isFleeting?: boolean;
}

export interface LiveLook {
  /** The look's kind and number, such as "Setting 3". */
  readonly name: string;
  readonly number: number;
  readonly slot: number;
  readonly key: unknown;
  readonly source: LookSource;
  users: number;
  needs: LiveLook[];
  json: string;
  glanced: number;
  isExpected: boolean;
  /** Its index in the list of all looks. */
  index: number;
}

/** The looks that a mirror's bodies have now. It finds their changes at a bounded cost for each step. */
export class LiveLooks {
  readonly #writer: WorldWriter;
  readonly #byKey = new Map<unknown, LiveLook>();
  readonly #all: LiveLook[] = [];
  readonly #urgent = new Set<LiveLook>();
  /** The time at which each restless look last changed, and since which each spare look has been unused. */
  readonly #restless = new Map<LiveLook, number>();
  readonly #spare = new Map<LiveLook, number>();
  readonly #stale = new Set<LiveLook>();
  #named = 0;
  #nextGlance = 0;
  #nextFull = 0;
  #t: number;

  constructor(writer: WorldWriter, t: number) {
    this.#t = t;
    this.#writer = writer;
  }

  get size(): number {
    return this.#all.length;
  }

  get hasStale(): boolean {
    return this.#stale.size > 0;
  }

  /** Returns the look for a key, and makes it if there is none. It lasts as long as something holds it. */
  of(key: unknown, sourceOf: () => LookSource): LiveLook {
    let look = this.#byKey.get(key);
    if (look) return look;
    const source = sourceOf();
    const [name, slot] = [`${source.kind} ${++this.#named}`, this.#writer.takeLookSlot()];
    look = {
      name,
      number: this.#named,
      slot,
      key,
      source,
      users: 0,
      needs: [],
      json: "",
      glanced: 0,
      isExpected: false,
      index: this.#all.length,
    };
    this.#all.push(look);
    this.#byKey.set(key, look);
    this.#spare.set(look, this.#t);
    if (source.urgent) this.#urgent.add(look);
    this.#read(look);
    return look;
  }

  /** False once the look has been removed because nothing used it. */
  has(look: LiveLook): boolean {
    return this.#all[look.index] === look;
  }

  hold(look: LiveLook | undefined): void {
    if (look && look.users++ === 0) this.#spare.delete(look);
  }

  release(look: LiveLook | undefined): void {
    if (!look || --look.users > 0) return;
    if (look.source.isFleeting) this.#remove(look);
    else this.#spare.set(look, this.#t);
  }

  /** Has a key's look read in the next step, as when its art has been encoded. */
  refresh(key: unknown): void {
    const look = this.#byKey.get(key);
    if (look) this.#stale.add(look);
    // This change is expected, so it must not make the look count as restless.
    if (look) look.isExpected = true;
  }

  /** Sends what has changed. With `inFull` it reads looks in full while `hasTime` allows. Returns how many it read. */
  update(t: number, hasTime: () => boolean, inFull: boolean): number {
    const isNewFrame = t !== this.#t;
    this.#t = t;
    const all = this.#all;
    for (const look of this.#urgent) {
      if (look.source.glance) this.#glanceAt(look);
      else this.#read(look);
    }
    for (const [look, changedT] of isNewFrame ? this.#restless : []) {
      if (t - changedT > RESTLESS_MS) this.#restless.delete(look);
      else this.#stale.add(look);
    }
    for (let left = Math.min(GLANCES, all.length); left > 0; left--) {
      this.#glanceAt(all[this.#nextGlance++ % all.length] as LiveLook);
    }
    // Stale looks that do not fit into this step come first in the next.
    for (const look of this.#stale) {
      this.#stale.delete(look);
      this.#check(look);
      if (!hasTime()) break;
    }
    let read = 0;
    for (; read < all.length && (read < FULL_LOOKS || (inFull && hasTime())); read++) {
      this.#check(all[this.#nextFull++ % all.length] as LiveLook);
    }
    for (const [look, sinceT] of this.#spare) {
      if (t - sinceT < SPARE_MS || !hasTime()) break;
      this.#remove(look);
    }
    return read;
  }

  #glanceAt(look: LiveLook): void {
    const { glance } = look.source;
    if (glance && !Object.is(glance(), look.glanced)) this.#stale.add(look);
  }

  #check(look: LiveLook): void {
    if (look.source.isFixed) return;
    const { glanced, isExpected } = look;
    look.isExpected = false;
    // A look need not be read in every step if its glance shows the change, and all looks get a glance in each step.
    const isSeen = (): boolean => look.glanced !== glanced && this.#all.length <= GLANCES;
    if (this.#read(look) && !isExpected && !isSeen()) this.#restless.set(look, this.#t);
  }

  /** Returns whether it has changed. */
  #read(look: LiveLook): boolean {
    const needs: LiveLook[] = [];
    const described = look.source.describe((other) => {
      needs.push(other);
      return other.name;
    });
    look.glanced = look.source.glance?.() ?? 0;
    const json = look.source.isFixed ? "fixed" : JSON.stringify(described);
    if (json === look.json) return false;
    for (const other of needs) this.hold(other);
    for (const other of look.needs) this.release(other);
    Object.assign(look, { json, needs });
    this.#writer.look(look.slot, { name: look.name, ...described } as Look);
    return true;
  }

  #remove(look: LiveLook): void {
    for (const set of [this.#spare, this.#restless, this.#urgent, this.#stale]) set.delete(look);
    this.#byKey.delete(look.key);
    const last = this.#all.pop() as LiveLook;
    if (last !== look) this.#all[look.index] = Object.assign(last, { index: look.index });
    for (const other of look.needs) this.release(other);
    this.#writer.look(look.slot, undefined);
  }
}
