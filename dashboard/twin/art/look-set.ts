import type { BodyFrame } from "../../../shared/kinds/physics/body-frame.ts";
import type { Timeline } from "../../../shared/timeline/timeline.ts";
import { assetsOfLook } from "../../../shared/world/look-assets.ts";
import type { Look, LookOf } from "../../../shared/world/looks.ts";

const lacksArt = (look: Look): boolean =>
  (look.type === "geometry" || (look.type === "texture" && !look.values.blank)) && assetsOfLook(look).length === 0;

/** The looks of the step on the screen, by name. It tells which have changed. */
export class LookSet {
  setting?: LookOf<"setting">;
  readonly #byName = new Map<string, Look>();
  readonly #lackingArt = new Set<string>();
  /** For a look that does not name its assets yet, the same look from a later step that does. See `lookAhead`. */
  readonly #ahead = new Map<string, Look>();
  #looks: BodyFrame["looks"] = [];
  #lookedAhead = "";

  get<Type extends Look["type"]>(name: string | undefined, type: Type): LookOf<Type> | undefined {
    const look = this.#ahead.get(name ?? "") ?? this.#byName.get(name ?? "");
    return look?.type === type ? (look as LookOf<Type>) : undefined;
  }

  has(name: string): boolean {
    return this.#byName.has(name);
  }

  get size(): number {
    return this.#byName.size;
  }

  /** Takes a step's looks, and returns the names of those that are new, different or gone. */
  update(looks: BodyFrame["looks"]): string[] {
    const before = this.#looks;
    if (looks === before) return [];
    this.#looks = looks;
    const gone = new Map<string, Look>();
    const come: Look[] = [];
    for (let slot = 0; slot < Math.max(looks.length, before.length); slot++) {
      const [old, look] = [before[slot], looks[slot]];
      if (old === look) continue;
      if (old) gone.set(old.name, old);
      if (look) come.push(look);
    }
    // A keyframe repeats every look as a new object, so compare their contents.
    const changed = come.filter((look) => {
      const old = gone.get(look.name);
      gone.delete(look.name);
      return !old || JSON.stringify(old) !== JSON.stringify(look);
    });
    for (const { name } of [...gone.values(), ...changed]) {
      for (const held of [this.#byName, this.#lackingArt, this.#ahead]) held.delete(name);
      if (this.setting?.name === name) this.setting = undefined;
    }
    for (const look of changed) {
      this.#byName.set(look.name, look);
      if (lacksArt(look)) this.#lackingArt.add(look.name);
      if (look.type === "setting") this.setting = look;
    }
    return [...gone.keys(), ...changed.map(({ name }) => name)];
  }

  /**
   * A device names an asset only once it has encoded it, a little after the game first shows it. So playback takes the
   * name from later steps. Returns the names of the looks that were completed.
   */
  lookAhead(timeline: Timeline, t: number): string[] {
    const state = `${timeline.version} ${this.#lackingArt.size}`;
    if (this.#lackingArt.size === 0 || state === this.#lookedAhead) return [];
    this.#lookedAhead = state;
    const completed: string[] = [];
    for (const { value } of timeline.range("physics", t)) {
      for (const { look } of "packed" in value ? (value.looks ?? []) : []) {
        if (!look || lacksArt(look) || !this.#lackingArt.delete(look.name)) continue;
        this.#ahead.set(look.name, look);
        completed.push(look.name);
      }
    }
    return completed;
  }
}
