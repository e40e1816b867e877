import { groupBy } from "../../../shared/protocol/group-by.ts";

/** For each name, the positions at which it first differs from some other name with the same start. */
export function partings(names: readonly string[]): Map<string, number[]> {
  const places = new Map<string, number[]>();
  function part(alike: string[], at: number, found: number[]): void {
    if (alike.length === 1) return void places.set(alike[0] ?? "", found);
    const branches = groupBy(alike, (name) => name[at]);
    for (const branch of branches.values()) part(branch, at + 1, branches.size > 1 ? [...found, at] : found);
  }
  part([...new Set(names)], 0, []);
  return places;
}

/** A text's width, in average characters. */
const widthOf = (text: string): number => text.length + (text.match(/[mwMW…]/g)?.length ?? 0) / 2;

/**
 * Shortens a name to `most` characters. It keeps the characters at `places` first, then the rest of their words, and
 * then the nearest words.
 */
export function shorten(name: string, places: readonly number[], most: number): string {
  if (widthOf(name) <= most) return name;
  const anchors = (places.length > 0 ? places : [0]).map((place) => Math.min(place, name.length - 1));
  const distance = (i: number): number =>
    Math.min(...anchors.map((place) => (i < place ? place - i : 1.5 * (i - place))));
  const nearness = (word: number[]): number => Math.min(...word.map(distance));
  const words = [...name.matchAll(/[^-_]+[-_]*|[-_]+/g)]
    .map(({ index, 0: word }) => Array.from(word, (_, i) => index + i))
    .sort((a, b) => nearness(a) - nearness(b));
  const letters = words.filter((word) => nearness(word) === 0).flat();

  const write = (kept: ReadonlySet<number>): string =>
    Array.from(name, (char, i) => (kept.has(i) ? char : "…"))
      .join("")
      .replace(/[-_]?…+[-_…]*/g, "…");
  let kept = new Set<number>();
  for (const more of [...letters.sort((a, b) => distance(a) - distance(b)).map((i) => [i]), ...words]) {
    const tried = new Set([...kept, ...more]);
    if (widthOf(write(tried)) <= most) kept = tried;
  }
  return write(kept);
}
