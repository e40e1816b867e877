import type { UpKind } from "../../../shared/protocol/registry.ts";
import { holds, overlap, type Span } from "../span.ts";

/** Kinds that are loaded together, and how much of them is held on each side of the cursor. */
export class Lane {
  readonly kinds: UpKind[];
  /** The span that should be in memory. Live entries are kept if they fall before its end. */
  wanted: Span = { from: 0, to: Infinity };
  /** The part of `wanted` that is fully loaded. */
  held?: Span;
  /** The part of `wanted` that is being loaded. */
  coming?: Span;
  readonly #reachMs: number;

  constructor(kinds: UpKind[], reachMs: number) {
    this.kinds = kinds;
    this.#reachMs = reachMs;
  }

  /** Centres the wanted span on `t`. `aheadMs` is the least to hold after it, and is Infinity when live. */
  focus(t: number, aheadMs: number): void {
    this.wanted = { from: Math.max(0, t - this.#reachMs), to: t + Math.max(this.#reachMs, aheadMs) };
    this.held = overlap(this.held, this.wanted);
    this.coming = overlap(this.coming, this.wanted);
  }

  /** The span to load next. A side of the cursor is loaded once less than half of what it wants is held. */
  lacking(t: number): Span | undefined {
    const { held, wanted } = this;
    if (!held) return undefined;
    const lacksAhead = held.to < (t + wanted.to) / 2;
    const lacksBehind = held.from > (wanted.from === 0 ? 0 : (t + wanted.from) / 2);
    if (!lacksAhead && !lacksBehind) return undefined;
    return { from: lacksBehind ? wanted.from : held.to, to: lacksAhead ? wanted.to : held.from };
  }

  arrived(): void {
    const { held, coming } = this;
    if (!coming) return;
    const joins = held && (holds(held, coming.from) || holds(coming, held.from));
    this.held = joins ? { from: Math.min(held.from, coming.from), to: Math.max(held.to, coming.to) } : coming;
    this.coming = undefined;
  }
}
