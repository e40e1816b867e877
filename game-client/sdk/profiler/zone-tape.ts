import { protocolLimits } from "../../../shared/protocol/limits.ts";
import { toName } from "../names.ts";
import { type Channel, ZONE_STRIDE, ZoneField } from "../orders.ts";
import { Tape } from "../tape.ts";

/** The most zones in one batch. It limits a game that marks zones and never ends a frame. */
const MAX_ZONES = 200_000;
/** Past this many names the table is rebuilt, so that names made up at run time cannot grow it without end. */
const MAX_KEPT_NAMES = 512;

/** Nested zones in the order of their start. Opening and closing one allocates nothing. */
export class ZoneTape {
  count = 0;
  /** How many zones were ever added, including those that `cut` has removed. */
  added = 0;
  /** How many zones are open. */
  depth = 0;
  readonly #channel: Channel;
  readonly #tape = new Tape();
  #names: string[] = [];
  readonly #nameIndexes = new Map<string, number>();
  /** Each open zone's position on the tape, or -1 for one that was left out. */
  readonly #open = new Int32Array(protocolLimits.maxZoneDepth + 1);

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /** Returns the zone's position on the tape, or -1 if a limit leaves it out. */
  add(name: string, thread: number, depth: number, startT: number, endT: number): number {
    if (this.count === MAX_ZONES || depth < 0 || depth > protocolLimits.maxZoneDepth) {
      this.#channel.lose(
        "overLimit",
        "Zones are left out: their depth is not 0 to 255, or a batch of frames has too many.",
      );
      return -1;
    }
    const at = this.#tape.extend(ZONE_STRIDE);
    const { numbers } = this.#tape;
    this.count++;
    this.added++;
    numbers[at + ZoneField.name] = this.#nameIndexes.get(name) ?? this.#addName(name);
    numbers[at + ZoneField.thread] = thread;
    numbers[at + ZoneField.depth] = depth;
    numbers[at + ZoneField.startT] = startT;
    numbers[at + ZoneField.endT] = endT;
    return at;
  }

  begin(name: string, t: number): void {
    const depth = this.depth++;
    this.#open[depth] = this.add(name, 0, depth, t, t);
  }

  end(t: number): void {
    if (this.depth === 0) {
      this.#channel.problem("profiler.end() was called with no zone open.");
      return;
    }
    const at = this.#open[--this.depth] ?? -1;
    if (at >= 0) this.#tape.numbers[at + ZoneField.endT] = t;
  }

  /**
   * Adds a parent around the main thread's zones from number `first` on (counted as `added` is), unless one is still
   * open.
   */
  enclose(name: string, first: number, startT: number, endT: number): void {
    const at = (this.count - (this.added - first)) * ZONE_STRIDE;
    if ((this.#open[this.depth - 1] ?? -1) >= at) return;
    const last = this.add(name, 0, this.depth, startT, endT);
    if (last <= at) return;
    const { numbers } = this.#tape;
    const own = numbers.slice(last, last + ZONE_STRIDE);
    numbers.copyWithin(at + ZONE_STRIDE, at, last).set(own, at);
    for (let inner = at + ZONE_STRIDE; inner <= last; inner += ZONE_STRIDE) {
      const depth = (numbers[inner + ZoneField.depth] ?? 0) + (numbers[inner + ZoneField.thread] === 0 ? 1 : 0);
      numbers[inner + ZoneField.depth] = Math.min(depth, protocolLimits.maxZoneDepth);
    }
  }

  /** Ends the zones that the game left open, so that a missing `end()` spoils only one frame. */
  endAll(t: number): void {
    if (this.depth === 0) return;
    const name = this.#nameAt(this.#open[0] ?? 0);
    this.#channel.problem(`Zone "${name}" was still open when its frame ended: a profiler.end() is missing.`);
    while (this.depth > 0) this.end(t);
  }

  /** The latest end of the zones after the first `count`, or -Infinity if there are none. */
  lastEndT(count: number): number {
    let endT = -Infinity;
    for (let at = count * ZONE_STRIDE; at < this.#tape.length; at += ZONE_STRIDE) {
      endT = Math.max(endT, this.#tape.numbers[at + ZoneField.endT] || 0);
    }
    return endT;
  }

  /** Removes the first `count` zones, which must have ended. */
  cut(count: number): { names: string[]; numbers: Float64Array } {
    const numbers = this.#tape.cut(count * ZONE_STRIDE);
    const names = this.#names;
    this.count -= count;
    for (let depth = 0; depth < this.depth; depth++) this.#open[depth] = (this.#open[depth] ?? 0) - numbers.length;
    this.#forgetOldNames();
    return { names, numbers };
  }

  #nameAt(at: number, names = this.#names): string {
    return names[this.#tape.numbers[at + ZoneField.name] ?? 0] ?? "";
  }

  #addName(name: string): number {
    this.#nameIndexes.set(name, this.#names.length);
    return this.#names.push(toName(name)) - 1;
  }

  #forgetOldNames(): void {
    const old = this.#names;
    if (old.length <= MAX_KEPT_NAMES) return;
    this.#names = [];
    this.#nameIndexes.clear();
    for (let at = 0; at < this.#tape.length; at += ZONE_STRIDE) {
      const name = this.#nameAt(at, old);
      this.#tape.numbers[at + ZoneField.name] = this.#nameIndexes.get(name) ?? this.#addName(name);
    }
  }
}
