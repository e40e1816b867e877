import type { Command } from "commander";

export function addBots(_program: Command): void {}

/** Starts a few bots for each game, for `playtwin demo`. Resolves to the function that stops them. */
export async function startDemoBots(_target: { url: string; token?: string }): Promise<() => Promise<void>> {
  return async () => {};
}
