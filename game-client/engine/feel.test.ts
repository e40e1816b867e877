import { expect, test } from "vitest";
import { FloatingNumbers } from "./floating-numbers.ts";
import { type Effect, Particles } from "./particles.ts";
import { Actor, Tweens } from "./tweens.ts";

const EMBER: Effect = { look: "glow", count: 3, speed: 1, size: 1, lifeMs: 10_000 };
const ROCKET: Effect = { look: "spark", count: 2, speed: 1, size: 1, lifeMs: 20, onEnd: EMBER };

function tweenAll(reducedMotion: boolean) {
  const tweens = new Tweens(() => reducedMotion);
  const actor = new Actor();
  tweens.move(actor, 8, 0, 100, "snappy");
  tweens.scale(actor, 2, 100, "linear");
  tweens.fade(actor, 0, 100);
  tweens.punch(actor, 1, 100);
  tweens.shake(actor, 1, 1, 100);
  tweens.update(50);
  return { tweens, actor };
}

test("tweens ease, add up on one actor, and end exactly", () => {
  const { tweens, actor } = tweenAll(false);
  expect(actor).toMatchObject({ x: 7, scale: 1.5 });
  expect(actor.alpha).toBeCloseTo(0.5);
  expect(actor.punch * actor.shakeX * actor.shakeY).not.toBeCloseTo(0, 4);
  tweens.finish();
  expect(actor).toMatchObject({ x: 8, scale: 2, alpha: 0 });
  expect(Math.hypot(actor.punch, actor.shakeX, actor.shakeY)).toBe(0);
  expect(tweens.busy).toBe(false);
});

test("with reduced motion things are in place at once, only fades take time, and there are no particles", () => {
  const { actor } = tweenAll(true);
  expect(actor).toMatchObject({ x: 8, scale: 2, punch: 0, shakeX: 0, shakeY: 0 });
  expect(actor.alpha).toBeCloseTo(0.5);
  const particles = new Particles(() => true);
  particles.emit(EMBER, 0, 0, 0);
  expect(particles.count).toBe(0);
});

test("a particle bursts into its sub-emitter when it ends", () => {
  const particles = new Particles(() => false);
  particles.emit(ROCKET, 0, 0, 0);
  expect(particles.count).toBe(2);
  particles.step();
  expect(particles.count).toBe(6);
});

test("pools never grow, and empty as their items end", () => {
  const particles = new Particles(() => false);
  const numbers = new FloatingNumbers(() => false);
  for (let i = 0; i < 1000; i++) {
    particles.emit(EMBER, 0, 0, 0);
    numbers.show("1", 0, 0, 1, 0);
  }
  expect([particles.count, numbers.count]).toEqual([600, 32]);
  for (let i = 0; i < 500; i++) particles.step();
  numbers.update(1000);
  expect([particles.count, numbers.count]).toEqual([0, 0]);
});
