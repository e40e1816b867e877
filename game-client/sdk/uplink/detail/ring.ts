import { kinds, type UpKind } from "../../../../shared/protocol/registry.ts";
import type { Encoded, Unnumbered } from "../outgoing.ts";
import { Queue } from "../queue.ts";

/** A held asset has nothing to encode, because the art uplink sends it. */
export type Held = Unnumbered<(() => Encoded) | undefined>;

/** A message that stands alone, and the messages that cannot be read without it. */
interface Group {
  messages: Held[];
  bytes: number;
  /** When the first was made, by the ring's clock. */
  atMs: number;
}

/** The last seconds of each kind of detail, within a bound on their bytes. A stream always begins with a keyframe. */
export class Ring {
  readonly #maxBytes: number;
  readonly #groups = new Map<UpKind, Queue<Group>>();
  readonly #newest = new Map<UpKind, Group>();
  readonly #broken: Set<UpKind>;
  #bytes = 0;
  #wholeFromT: number;

  /**
   * When a stream loses its last keyframe, its kind is added to `broken`. Add no more of that kind until the next
   * keyframe.
   */
  constructor(maxBytes: number, fromT: number, broken: Set<UpKind>) {
    this.#broken = broken;
    this.#maxBytes = maxBytes;
    this.#wholeFromT = fromT;
  }

  /** The session time from which the ring has dropped nothing. */
  get wholeFromT(): number {
    return this.#broken.size > 0 ? Infinity : this.#wholeFromT;
  }

  add(message: Held, atMs: number): void {
    const { kind, standsAlone, bytes, t } = message;
    if (this.#groups.get(kind)?.length === 0 && kinds[kind].flow === "stream")
      this.#wholeFromT = Math.max(this.#wholeFromT, t);
    let group = standsAlone ? undefined : this.#newest.get(kind);
    if (!group) {
      group = { messages: [], bytes: 0, atMs };
      if (!this.#groups.has(kind)) this.#groups.set(kind, new Queue());
      this.#groups.get(kind)?.push(group);
      this.#newest.set(kind, group);
    }
    group.messages.push(message);
    group.bytes += bytes;
    this.#bytes += bytes;
    while (this.#bytes > this.#maxBytes) this.#drop(this.#nextToGo());
  }

  /** Drops the groups that are not needed to show the time from `atMs` on, by the ring's clock. */
  keepFrom(atMs: number): void {
    for (const [kind, groups] of this.#groups) {
      const { flow, lastsMs = 0 } = kinds[kind];
      // A stream's value holds until the next group begins.
      const endOfFirst = (): number => groups.at(flow === "stream" ? 1 : 0)?.atMs ?? Infinity;
      while (endOfFirst() + lastsMs < atMs) this.#drop(kind);
    }
  }

  /** Each kind's groups, oldest first. */
  contents(): Held[][][] {
    return Array.from(this.#groups.values(), (groups) => groups.take().map(({ messages }) => messages));
  }

  /**
   * The kind whose first group is dropped next: the oldest. A stream's only group goes last, and of those the largest
   * first.
   */
  #nextToGo(): UpKind {
    const firsts = [...this.#groups].flatMap(([kind, { first, length }]) =>
      first ? { ...first, kind, isNeeded: length === 1 && kinds[kind].flow === "stream" } : [],
    );
    const spare = firsts.filter(({ isNeeded }) => !isNeeded);
    if (spare.length > 0) return spare.reduce((a, b) => (b.atMs < a.atMs ? b : a)).kind;
    return firsts.reduce((a, b) => (b.bytes > a.bytes ? b : a)).kind;
  }

  #drop(kind: UpKind): void {
    const groups = this.#groups.get(kind);
    const group = groups?.shift();
    if (!groups || !group) return;
    this.#bytes -= group.bytes;
    const isStream = kinds[kind].flow === "stream";
    if (isStream && groups.length === 0) this.#broken.add(kind);
    const lastLacking = isStream ? groups.first?.messages[0] : group.messages[0];
    this.#wholeFromT = Math.max(this.#wholeFromT, lastLacking?.t ?? 0);
  }
}
