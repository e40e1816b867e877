import type { Sprites } from "./draw/sprites.ts";
import { STEP_MS } from "./loop.ts";
import { Pool } from "./pool.ts";

export interface Effect {
  look: "spark" | "glow" | "ring" | "chip";
  count: number;
  /** Each is the most that a particle gets; the least is half of it. World units, per second for `speed`. */
  speed: number;
  size: number;
  lifeMs: number;
  /** Downward, in world units per second squared. */
  gravity?: number;
  /** The sub-emitter: what each particle bursts into at its end. */
  onEnd?: Effect;
}

const MAX_PARTICLES = 600;
const STEP_S = STEP_MS / 1000;
const SPEED_KEPT_PER_STEP = 0.93;
const NO_EFFECT: Effect = { look: "glow", count: 0, speed: 0, size: 0, lifeMs: 0 };
const halfToAll = (most: number): number => most * (0.5 + Math.random() / 2);

/** Particles move in fixed steps, so hit-stop and slow motion hold them too. With reduced motion there are none. */
export class Particles {
  readonly #pool = new Pool(MAX_PARTICLES, () => {
    return { effect: NO_EFFECT, color: 0, x: 0, y: 0, speedX: 0, speedY: 0, size: 0, ageMs: 0, lifeMs: 0 };
  });
  readonly #reducedMotion: () => boolean;

  constructor(reducedMotion: () => boolean) {
    this.#reducedMotion = reducedMotion;
  }

  get count(): number {
    return this.#pool.size;
  }

  emit(effect: Effect, x: number, y: number, color: number): void {
    if (this.#reducedMotion()) return;
    for (let i = 0; i < effect.count; i++) {
      const particle = this.#pool.take();
      if (!particle) return;
      const angle = Math.random() * 2 * Math.PI;
      const speed = halfToAll(effect.speed);
      particle.effect = effect;
      particle.color = color;
      particle.x = x;
      particle.y = y;
      particle.speedX = Math.cos(angle) * speed;
      particle.speedY = Math.sin(angle) * speed;
      particle.size = halfToAll(effect.size);
      particle.lifeMs = halfToAll(effect.lifeMs);
      particle.ageMs = 0;
    }
  }

  step(): void {
    for (let i = this.#pool.size - 1; i >= 0; i--) {
      const particle = this.#pool.at(i);
      const { gravity = 0, onEnd } = particle.effect;
      particle.speedX *= SPEED_KEPT_PER_STEP;
      particle.speedY = particle.speedY * SPEED_KEPT_PER_STEP - gravity * STEP_S;
      particle.x += particle.speedX * STEP_S;
      particle.y += particle.speedY * STEP_S;
      particle.ageMs += STEP_MS;
      if (particle.ageMs < particle.lifeMs) continue;
      this.#pool.release(i);
      if (onEnd) this.emit(onEnd, particle.x, particle.y, particle.color);
    }
  }

  draw(sprites: Sprites, blend: number): void {
    for (let i = 0; i < this.#pool.size; i++) {
      const { effect, color, x, y, speedX, speedY, size, ageMs, lifeMs } = this.#pool.at(i);
      const left = Math.max(0, 1 - (ageMs + blend * STEP_MS) / lifeMs);
      const angle = effect.look === "chip" ? size * 1000 + left * 9 : Math.atan2(speedY, speedX);
      sprites.at(x + speedX * blend * STEP_S, y + speedY * blend * STEP_S, angle);
      if (effect.look === "chip") sprites.color(color, Math.min(1, left * 3)).box(0, 0, size, size * 0.6, size * 0.15);
      else if (effect.look === "spark") sprites.light(color).box(0, 0, size * (1 + 3 * left), size * left, size);
      else if (effect.look === "glow") sprites.light(color, left * 0.5).disc(0, 0, size * left, size * 0.4);
      else sprites.color(color, left).ring(0, 0, size * (1 - left * left), 0.01 + size * 0.1 * left);
    }
  }
}
