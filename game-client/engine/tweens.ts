import { Easing, Tween } from "@tweenjs/tween.js";

export const eases = {
  linear: Easing.Linear.None,
  smooth: Easing.Sinusoidal.InOut,
  snappy: Easing.Cubic.Out,
  overshoot: Easing.Back.Out,
  bounce: Easing.Bounce.Out,
};
export type Ease = keyof typeof eases;

/** What tweens act on. Punch and shake have fields of their own, so that they add to a scale or a move. */
export class Actor {
  x = 0;
  y = 0;
  scale = 1;
  alpha = 1;
  punch = 0;
  shakeX = 0;
  shakeY = 0;
}

/** Tweens on the frame's clock. With reduced motion, moves and scales end at once, and nothing punches or shakes. */
export class Tweens {
  readonly #running = new Set<Tween>();
  readonly #reducedMotion: () => boolean;
  #nowMs = 0;

  constructor(reducedMotion: () => boolean) {
    this.#reducedMotion = reducedMotion;
  }

  get busy(): boolean {
    return this.#running.size > 0;
  }

  move(actor: Actor, x: number, y: number, ms: number, ease: Ease = "snappy"): Tween {
    return this.#start(actor, { x, y }, this.#reducedMotion() ? 0 : ms, ease);
  }

  scale(actor: Actor, scale: number, ms: number, ease: Ease = "overshoot"): Tween {
    return this.#start(actor, { scale }, this.#reducedMotion() ? 0 : ms, ease);
  }

  fade(actor: Actor, alpha: number, ms: number): Tween {
    return this.#start(actor, { alpha }, ms, "smooth");
  }

  /** Swells by `strength` of its size and springs back. */
  punch(actor: Actor, strength: number, ms = 260): void {
    this.#dieAway(ms, (left) => {
      actor.punch = strength * left * Math.sin((1 - left) * 2.5 * Math.PI);
    });
  }

  shake(actor: Actor, reachX: number, reachY: number, ms = 300): void {
    this.#dieAway(ms, (left) => {
      actor.shakeX = reachX * left * Math.sin((1 - left) * 19);
      actor.shakeY = reachY * left * Math.sin((1 - left) * 23);
    });
  }

  update(frameMs: number): void {
    this.#nowMs += frameMs;
    for (const tween of this.#running) if (!tween.update(this.#nowMs)) this.#running.delete(tween);
  }

  /** Jumps to every end. A hidden page has no frames, so its tweens would otherwise pile up. */
  finish(): void {
    while (this.busy) this.update(60_000);
  }

  #dieAway(ms: number, apply: (left: number) => void): void {
    if (this.#reducedMotion()) return;
    this.#start({ left: 1 }, { left: 0 }, ms, "linear").onUpdate(({ left }) => apply(left));
  }

  #start<T extends object>(object: T, to: Partial<T>, ms: number, ease: Ease): Tween<T> {
    const tween = new Tween(object).to(to, ms).easing(eases[ease]).start(this.#nowMs);
    this.#running.add(tween);
    return tween;
  }
}
