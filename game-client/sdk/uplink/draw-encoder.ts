import { type DrawStyle, drawLimits, type FlatFrame, numbersOfType } from "../../../shared/drawing/layout.ts";
import { type PackedDraw, packDraw } from "../../../shared/drawing/packed-draw.ts";
import type { UplinkOrder } from "../orders.ts";

const { maxLifetimeMs, frameLifetimeMs, maxItemsPerFrame } = drawLimits;
/** A frame that repeats the one before it is sent only this often. */
const REPEAT_MS = frameLifetimeMs / 2;
/** A lasting item is sent again this often, so that it never expires before its renewal arrives. */
const RENEW_MS = maxLifetimeMs / 2;
/** A game's clock may leap by years. Renewals then cover only this much of the leap. */
const MAX_CATCH_UP_MS = 100 * RENEW_MS;
const CHECK_MS = 1000;

/** An item whose lifetime is longer than the protocol allows in one message. */
interface Lasting {
  style: DrawStyle;
  numbers: number[];
  endT: number;
}

interface Setup {
  quantum: number;
  /** Session time. */
  now(): number;
  send(batch: PackedDraw, t: number): void;
  onExcess(): void;
}

const sameStyle = (a: DrawStyle, b?: DrawStyle): boolean =>
  !a.lifetimeMs && !b?.lifetimeMs && a.type === b?.type && a.color === b.color && a.text === b.text;

/** Packs debug drawing. It leaves out frames that repeat, and resends long-lived items before they expire. */
export class DrawEncoder {
  readonly #setup: Setup;
  #last?: FlatFrame & { numbers: Float64Array };
  #lasting: Lasting[] = [];
  #renewedT = 0;
  /** When the last item that was sent with a lifetime ends. */
  #timedUntilT = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(setup: Setup) {
    this.#setup = setup;
  }

  take({ frames, styles, numbers }: Extract<UplinkOrder, { type: "drawing" }>): void {
    const bounded = styles.map((style) => (isLasting(style) ? { ...style, lifetimeMs: maxLifetimeMs } : style));
    const kept: FlatFrame[] = [];
    let at = 0;
    for (const { t, clear, items } of frames) {
      this.renew(t);
      const from = at;
      if (clear) this.#lasting = [];
      for (const index of items) {
        const style = styles[index] as DrawStyle;
        const end = at + numbersOfType[style.type];
        if (isLasting(style))
          this.#remember({ style, numbers: [...numbers.subarray(at, end)], endT: t + style.lifetimeMs }, t);
        at = end;
      }
      const frame = { t, clear, styles: items.map((i) => bounded[i] as DrawStyle), numbers: numbers.slice(from, at) };
      if (this.#repeats(frame)) continue;
      kept.push(frame);
      this.#last = frame;
    }
    this.#send(kept);
  }

  /** Sends the renewals that are due by a session time. */
  renew(nowT: number): void {
    this.#renewedT = Math.max(this.#renewedT, nowT - MAX_CATCH_UP_MS);
    while (this.#lasting.length > 0 && nowT >= this.#renewedT + RENEW_MS) {
      this.#renewedT += RENEW_MS;
      const t = this.#renewedT;
      const due = this.#lasting.filter(({ endT }) => endT > t);
      const styles = due.map(({ style, endT }) => ({ ...style, lifetimeMs: Math.min(endT - t, maxLifetimeMs) }));
      const numbers = due.flatMap((item) => item.numbers);
      if (due.length > 0) this.#send([{ t, styles, numbers }]);
      this.#lasting = due.filter(({ endT }) => endT > t + maxLifetimeMs);
    }
  }

  close(t: number): void {
    this.renew(t);
    this.#lasting = [];
    clearTimeout(this.#timer);
  }

  #send([first, ...rest]: FlatFrame[]): void {
    if (!first) return;
    // If no earlier item would still show, mark the frame `clear`, so that a seek need not look further back.
    const replacesAll = first.t >= this.#timedUntilT && first.styles.some(({ lifetimeMs }) => !lifetimeMs);
    const frames = [replacesAll ? { ...first, clear: true } : first, ...rest];
    for (const { t, clear, styles } of frames) {
      if (clear) this.#timedUntilT = 0;
      for (const { lifetimeMs = 0 } of styles) this.#timedUntilT = Math.max(this.#timedUntilT, t + lifetimeMs);
    }
    this.#setup.send(packDraw(frames, this.#setup.quantum), first.t);
  }

  #remember(item: Lasting, t: number): void {
    if (this.#lasting.length === 0) this.#renewedT = t;
    if (this.#lasting.length < maxItemsPerFrame) this.#lasting.push(item);
    else this.#setup.onExcess();
    this.#timer ??= setTimeout(this.#check, CHECK_MS);
  }

  /** Renews on a timer, since `take` is not called while the game draws nothing new. */
  readonly #check = (): void => {
    this.renew(this.#setup.now() - CHECK_MS);
    this.#timer = this.#lasting.length > 0 ? setTimeout(this.#check, CHECK_MS) : undefined;
  };

  #repeats({ t, clear, styles, numbers }: FlatFrame): boolean {
    const last = this.#last;
    return (
      last !== undefined &&
      t - last.t < REPEAT_MS &&
      (!clear || last.clear === true) &&
      styles.length === last.styles.length &&
      styles.every((style, i) => sameStyle(style, last.styles[i])) &&
      last.numbers.every((value, i) => value === numbers[i])
    );
  }
}

const isLasting = (style: DrawStyle): style is DrawStyle & { lifetimeMs: number } =>
  (style.lifetimeMs ?? 0) > maxLifetimeMs;
