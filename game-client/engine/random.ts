import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plusFromState } from "pure-rand/generator/xoroshiro128plus";

/** Gives numbers from 0 up to, but not including, 1. */
export type Random = () => number;

/**
 * One of a seed's many streams. Rules open a stream for each decision (the seed and the turn, say), so that a game
 * has no generator state to save and a referee can take it up at any turn.
 */
export function randomStream(seed: number, stream: number): Random {
  const generator = xoroshiro128plusFromState([Math.imul(seed, 0x9e3779b1), Math.imul(stream, 0x85ebca6b), seed, 1]);
  // Neighbouring states give alike numbers at first.
  generator.jump();
  return () => uniformFloat64(generator);
}

export const newSeed = (): number => Math.floor(Math.random() * 2 ** 31);

export function pick<T>(items: readonly T[], random: Random): T {
  const item = items[Math.floor(random() * items.length)];
  if (item === undefined) throw new RangeError("There is nothing to pick from.");
  return item;
}
