import type { BlurFilter, Container, Filter } from "pixi.js";
import { Paint } from "../../../../shared/world/paint.ts";
import type { FlatNode } from "../flat/flat-node.ts";
import { recolor } from "../flat/recolor.ts";

/** The standard deviation of PixiJS's five-tap blur kernel, in taps. */
const KERNEL_DEVIATION = 1.29;

const uniformsOf = (filter: Filter, group: string): Record<string, unknown> | undefined =>
  filter.resources[group]?.uniforms;

function blurOf(filter: Filter): number | undefined {
  const { blurXFilter: x, blurYFilter: y } = filter as Filter &
    Partial<Pick<BlurFilter, "blurXFilter" | "blurYFilter">>;
  if (!x || !y) return undefined;
  // Older releases share the strength among the passes.
  const share = x.legacy === false ? 1 : 1 / Math.sqrt(x.passes);
  return ((Math.abs(x.strength) + Math.abs(y.strength)) / 2) * share * KERNEL_DEVIATION;
}

export const filtersOf = ({ filters }: Container): Filter[] => [filters ?? []].flat().filter(({ enabled }) => enabled);

/** Whether the twin can apply this filter itself: a blur, a colour matrix or an alpha. */
export const isKnownFilter = (filter: Filter): boolean =>
  blurOf(filter) !== undefined ||
  Boolean(uniformsOf(filter, "colorMatrixUniforms") ?? uniformsOf(filter, "alphaUniforms"));

/** Paints the filters that the twin knows, and returns their combined alpha. */
export function paintFilters(node: FlatNode, filters: Filter[]): number {
  let [alpha, variance] = [1, 0];
  let matrix: number[] | undefined;
  for (const filter of filters) {
    variance += (blurOf(filter) ?? 0) ** 2;
    alpha *= Number(uniformsOf(filter, "alphaUniforms")?.uAlpha ?? 1);
    const { uColorMatrix, uAlpha } = uniformsOf(filter, "colorMatrixUniforms") ?? {};
    if (!uColorMatrix) continue;
    const share = Number(uAlpha);
    const own = Array.from(uColorMatrix as number[], (weight, i) => weight * share + (i % 6 === 0 ? 1 - share : 0));
    const before = matrix;
    matrix = own.map((weight, i) => {
      const [row, column] = [i - (i % 5), i % 5];
      const sum = (total: number, k: number): number => total + (own[row + k] ?? 0) * (before?.[k * 5 + column] ?? 0);
      return before ? [0, 1, 2, 3].reduce(sum, column === 4 ? weight : 0) : weight;
    });
  }
  node.paint(Paint.blur, Math.sqrt(variance));
  if (matrix) recolor(node, matrix);
  return alpha;
}
