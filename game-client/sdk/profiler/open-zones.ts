/** A zone of a thread beside the main one. */
export interface OpenZone {
  name: string;
  startT: number;
  endT: number;
  /** An `end()` could have meant this zone or another open one, so its end time may be wrong. */
  guessed?: true;
  /** Absent once it has ended. */
  openIn?: OpenZones;
  parent?: OpenZone;
  children: Set<OpenZone>;
}

/** The open zones of one thread. They may end in any order, and a zone that outlasts its parent becomes a root. */
export class OpenZones {
  /** How many zones have begun and have not yet been returned by `end`. */
  count = 0;
  /** In order of start. */
  readonly #open: OpenZone[] = [];

  get last(): OpenZone | undefined {
    return this.#open.at(-1);
  }

  get hasSeveral(): boolean {
    return this.#open.length > 1;
  }

  /** Marks every open zone. It can stop at the first marked one, since all older zones were marked with that. */
  markGuessed(): void {
    for (let i = this.#open.length - 1, zone = this.last; zone && !zone.guessed; zone = this.#open[--i]) {
      zone.guessed = true;
    }
  }

  /** The earliest open zone of that name, since jobs of one kind tend to end in the order in which they began. */
  named(name: string): OpenZone | undefined {
    return this.#open.find((zone) => zone.name === name);
  }

  begin(name: string, t: number): OpenZone {
    const zone = { name, startT: t, endT: t, openIn: this, parent: this.last, children: new Set<OpenZone>() };
    zone.parent?.children.add(zone);
    this.#open.push(zone);
    this.count++;
    return zone;
  }

  /** Ends a zone. If it is a root, returns it and all zones inside it, parents first. Otherwise returns none. */
  end(zone: OpenZone, t: number): (OpenZone & { depth: number })[] {
    if (!zone.openIn) return [];
    zone.openIn = undefined;
    const at = this.#open.lastIndexOf(zone);
    this.#open.splice(at, 1);
    zone.endT = t;
    const outlasting = this.#open[at];
    if (outlasting && zone.children.delete(outlasting)) outlasting.parent = undefined;
    if (zone.parent) return [];

    const ended = [];
    for (const next = [{ ...zone, depth: 0 }]; next.length > 0; ) {
      const one = next.pop() as (typeof next)[number];
      ended.push(one);
      for (const child of [...one.children].reverse()) next.push({ ...child, depth: one.depth + 1 });
    }
    this.count -= ended.length;
    return ended;
  }
}
