export async function timeMs(action: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await action();
  return performance.now() - startMs;
}

/** Times each action so often, by turns, so that a change in the machine's speed meets them all alike. */
export async function byTurns(rounds: number, actions: ((round: number) => Promise<unknown>)[]): Promise<number[][]> {
  const samples = actions.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [i, action] of actions.entries()) samples[i]?.push(await timeMs(() => action(round)));
  }
  return samples;
}

/** Spreads rounds evenly over 0 to 1, each far from the one before. */
export const scattered = (round: number): number => (round * 0.618_033_988_75) % 1;

export function check(holds: boolean, what: string): void {
  if (!holds) throw new Error(`The benchmark got a wrong answer: ${what}.`);
}
