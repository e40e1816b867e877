import { gammaln } from "simple-statistics";

/** The regularised incomplete beta function, by the continued fraction of DLMF 8.17.22. */
function incompleteBeta(x: number, a: number, b: number): number {
  if (x <= 0) return 0;
  // The fraction converges quickly only below this point.
  if (x > (a + 1) / (a + b + 2)) return 1 - incompleteBeta(1 - x, b, a);
  let tail = 0;
  for (let m = 100 + Math.ceil(Math.sqrt(Math.max(a, b))); m >= 0; m--) {
    const odd = -((a + m) * (a + b + m) * x) / ((a + 2 * m) * (a + 2 * m + 1));
    tail = odd / (1 + tail);
    if (m > 0) tail = (m * (b - m) * x) / ((a + 2 * m - 1) * (a + 2 * m)) / (1 + tail);
  }
  const logFront = a * Math.log(x) + b * Math.log1p(-x) + gammaln(a + b) - gammaln(a) - gammaln(b);
  return Math.exp(logFront) / a / (1 + tail);
}

/** The chance that a ratio of two variances with these degrees of freedom is at least `ratio` (Fisher's F). */
export const varianceRatioChance = (ratio: number, above: number, below: number): number =>
  incompleteBeta(below / (below + above * ratio), below / 2, above / 2);

/** How many standard errors a two-sided interval reaches to each side, by Student's t distribution. */
export function criticalT(confidence: number, freedom: number): number {
  let low = 0;
  let high = Math.PI / 2;
  // Bisects an angle, whose tangent covers every t.
  for (let step = 0; step < 50; step++) {
    const middle = (low + high) / 2;
    if (varianceRatioChance(Math.tan(middle) ** 2, 1, freedom) > 1 - confidence) low = middle;
    else high = middle;
  }
  return Math.tan(low);
}
