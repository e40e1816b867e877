/** The gap between neighbouring keys, so that others can be put between them later. */
const GAP = 1024;

/** The indexes of a longest increasing subsequence of the keys, ignoring NaN. */
function longestRise(keys: readonly number[]): number[] {
  const ends: number[] = [];
  const before = new Int32Array(keys.length);
  for (let i = 0; i < keys.length; i++) {
    const key = keys[i] as number;
    if (Number.isNaN(key)) continue;
    let high = ends.length;
    let low = key > (keys[ends[high - 1] ?? i] as number) ? high : 0;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((keys[ends[middle] as number] as number) < key) low = middle + 1;
      else high = middle;
    }
    before[i] = ends[low - 1] ?? -1;
    ends[low] = i;
  }
  for (let i = ends.length - 1; i > 0; i--) ends[i - 1] = before[ends[i] as number] as number;
  return ends;
}

/** Makes a list of integers increasing, in place, while changing few of them. NaN marks an item without a key yet. */
export function makeRise(keys: number[]): void {
  let last = -1;
  for (const next of [...longestRise(keys), keys.length]) {
    const count = next - last - 1;
    const [low, high] = [keys[last], keys[next]];
    const gap = low === undefined || high === undefined ? GAP : Math.min(GAP, Math.floor((high - low) / (count + 1)));
    // If the keys do not fit before `next`, move that one too. The more keys have to move, the wider their gaps.
    if (count > 0 && gap < Math.min(count, GAP / 2)) continue;
    const start = low ?? (high === undefined ? 0 : high - gap * (count + 1));
    for (let i = 1; i <= count; i++) keys[last + i] = start + gap * i;
    last = next;
  }
}
