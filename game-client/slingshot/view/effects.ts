import { FloatingNumbers } from "../../engine/floating-numbers.ts";
import type { System } from "../../engine/loop.ts";
import { reducedMotion } from "../../engine/page/dom.ts";
import { type Effect, Particles } from "../../engine/particles.ts";
import type { Tweens } from "../../engine/tweens.ts";
import type { Hit, Piece } from "../rules/turn.ts";
import { kinds, sideOf } from "../rules/units.ts";
import type { Camera } from "./camera.ts";
import { type Figure, GOLD } from "./figure.ts";

const EMBER: Effect = { look: "glow", count: 2, speed: 1.5, size: 0.14, lifeMs: 500 };
const DUST: Effect = { look: "spark", count: 5, speed: 5, size: 0.07, lifeMs: 300 };
const SPARKS: Effect = { look: "spark", count: 14, speed: 11, size: 0.11, lifeMs: 420 };
const SHARDS: Effect = { look: "chip", count: 18, speed: 10, size: 0.26, lifeMs: 650, onEnd: EMBER };
const WAVE: Effect = { look: "ring", count: 1, speed: 0, size: 1.3, lifeMs: 450 };
const BLAST: Effect = { look: "ring", count: 2, speed: 0, size: 2.8, lifeMs: 700 };
const TRAIL: Effect = { look: "glow", count: 1, speed: 0.3, size: 0.4, lifeMs: 380 };

const TRAILS_FROM_SPEED_SQUARED = 16;
const HIT_STOP_MS = { perDamage: 3, most: 90, buff: 140 };
const SLOW_MOTION = { scale: 0.3, ms: 380 };

/** What a hit looks and feels like. The rules have dealt with it already, and nothing here reaches back to them. */
export class Effects implements System {
  readonly particles = new Particles(reducedMotion);
  readonly numbers = new FloatingNumbers(reducedMotion);
  readonly #tweens: Tweens;
  readonly #camera: Camera;
  #stopMs = 0;
  #slowMs = 0;

  constructor(tweens: Tweens, camera: Camera) {
    this.#tweens = tweens;
    this.#camera = camera;
  }

  launch(figure: Figure): void {
    this.#tweens.punch(figure, -0.3);
    this.particles.emit(WAVE, figure.x, figure.y, kinds[figure.piece.unit.kind].color);
  }

  trail({ position, velocity, unit }: Piece): void {
    if (unit.hp === 0 || velocity.x ** 2 + velocity.y ** 2 < TRAILS_FROM_SPEED_SQUARED) return;
    this.particles.emit(TRAIL, position.x, position.y, kinds[unit.kind].color);
  }

  hit({ piece, point, impulse, wounds, buffed }: Hit, figureOf: (piece: Piece) => Figure): void {
    this.particles.emit(wounds.length > 0 ? SPARKS : DUST, point.x, point.y, 0xffe2b0);
    this.#tweens.punch(figureOf(piece), -Math.min(0.25, impulse / 80));
    for (const { victim, damage } of wounds) this.#wound(figureOf(victim), damage);
    if (!buffed) return;
    this.particles.emit(BLAST, buffed.position.x, buffed.position.y, GOLD);
    this.particles.emit(SPARKS, buffed.position.x, buffed.position.y, GOLD);
    this.#tweens.punch(figureOf(buffed), 0.5, 420);
    this.#camera.visit(buffed.position);
    this.#stopMs = HIT_STOP_MS.buff;
  }

  timeScale(): number {
    if (this.#stopMs > 0) return 0;
    return this.#slowMs > 0 ? SLOW_MOTION.scale : 1;
  }

  physics(): void {
    this.particles.step();
  }

  update(frameMs: number): void {
    if (this.#stopMs > 0) this.#stopMs -= frameMs;
    else if (this.#slowMs > 0) this.#slowMs -= frameMs;
    this.numbers.update(frameMs);
  }

  #wound(figure: Figure, damage: number): void {
    const { unit, position } = figure.piece;
    const { color } = kinds[unit.kind];
    const em = 0.5 + Math.min(0.5, damage / 60);
    this.numbers.show(`-${damage}`, position.x, position.y, em, sideOf(unit) === "player" ? 0xff8d9e : 0xffffff);
    this.particles.emit(WAVE, position.x, position.y, color);
    this.#camera.shake(damage);
    this.#stopMs = Math.max(this.#stopMs, Math.min(HIT_STOP_MS.most, damage * HIT_STOP_MS.perDamage));
    figure.flash.alpha = reducedMotion() ? 0 : 0.9;
    this.#tweens.fade(figure.flash, 0, 260);
    if (unit.hp > 0) return;
    this.#tweens.fade(figure, 0, 240);
    this.#tweens.scale(figure, 1.6, 240, "snappy");
    this.particles.emit(SHARDS, position.x, position.y, color);
    this.particles.emit(BLAST, position.x, position.y, color);
    this.#slowMs = SLOW_MOTION.ms;
  }
}
