import { protocolLimits } from "../../../shared/protocol/limits.ts";
import { toName } from "../names.ts";
import { type Channel, ZONE_STRIDE, ZoneField } from "../orders.ts";
import { Tape } from "../tape.ts";

/** Over the frames of one batch. It bounds a game that marks zones and never ends a frame. */
const MAX_ZONES = 200_000;

/** Nested zones in the order of their start. Opening and closing one allocates nothing. */
export class ZoneTape {
  count = 0;
  /** How many zones are open. */
  depth = 0;
  readonly #channel: Channel;
  readonly #tape = new Tape();
  /** Names are looked up only when the tape is cut, so made-up names cannot fill a table. */
  readonly #names: string[] = [];
  /** Where each open zone stands, or -1 for one that was left out. */
  readonly #open = new Int32Array(protocolLimits.maxZoneDepth + 1);

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /** Returns where the zone stands, or -1 past a limit. */
  add(name: string, thread: number, depth: number, startT: number, endT: number): number {
    if (this.count === MAX_ZONES || depth > protocolLimits.maxZoneDepth) {
      this.#channel.lose("overLimit", "Zones are left out: they nest too deeply, or a batch of frames has too many.");
      return -1;
    }
    const at = this.#tape.extend(ZONE_STRIDE);
    const { numbers } = this.#tape;
    this.#names[this.count++] = name;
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

  /** Ends what the game left open, so that the fault stays within one frame. */
  endAll(t: number): void {
    if (this.depth === 0) return;
    const name = this.#names[(this.#open[0] ?? 0) / ZONE_STRIDE];
    this.#channel.problem(`Zone "${name}" was still open when its frame ended: a profiler.end() is missing.`);
    while (this.depth > 0) this.end(t);
  }

  /** Empties this tape into another, as zones of `thread`. No zone may be open. */
  moveTo(target: ZoneTape | undefined, thread: number): void {
    const { numbers } = this.#tape;
    for (let z = 0, at = 0; z < this.count; z++, at += ZONE_STRIDE) {
      const depth = numbers[at + ZoneField.depth] ?? 0;
      const startT = numbers[at + ZoneField.startT] ?? 0;
      target?.add(this.#names[z] ?? "", thread, depth, startT, numbers[at + ZoneField.endT] ?? 0);
    }
    this.count = 0;
    this.#tape.length = 0;
  }

  /** Removes the first `count` zones, which must have ended. */
  cut(count: number): { names: string[]; numbers: Float64Array<ArrayBuffer> } {
    const numbers = this.#tape.cut(count * ZONE_STRIDE);
    const indexes = new Map<string, number>();
    for (let z = 0; z < count; z++) {
      const name = this.#names[z] ?? "";
      let index = indexes.get(name);
      if (index === undefined) {
        index = indexes.size;
        indexes.set(name, index);
      }
      numbers[z * ZONE_STRIDE + ZoneField.name] = index;
    }
    this.#names.copyWithin(0, count, this.count);
    this.count -= count;
    for (let depth = 0; depth < this.depth; depth++) this.#open[depth] = (this.#open[depth] ?? 0) - numbers.length;
    return { names: [...indexes.keys()].map(toName), numbers };
  }
}
