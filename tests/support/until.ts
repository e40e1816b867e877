import { setTimeout } from "node:timers/promises";

const MAX_WAIT_MS = 40_000;

/** Waits on a condition, where neither runner's `expect.poll` can be had: in benchmarks, and in code that they share. */
export async function until(what: string, condition: () => unknown): Promise<void> {
  const deadlineMs = performance.now() + MAX_WAIT_MS;
  while (!(await condition())) {
    if (performance.now() > deadlineMs) throw new Error(`Gave up waiting for ${what}.`);
    await setTimeout(10);
  }
}
