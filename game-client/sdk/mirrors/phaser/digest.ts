/** Folds a number into a hash, which cheaply shows that a long list has changed, even by a thousandth. */
export const mixed = (digest: number, value: number): number =>
  Math.imul(digest ^ (digest >>> 15) ^ (value * 1021), 0x2c1b3c6d) + 1;

export function digestOf(values: ArrayLike<unknown>, digest = 0): number {
  let folded = digest;
  for (let i = 0; i < values.length; i++) folded = mixed(folded, Number(values[i]));
  return folded;
}
