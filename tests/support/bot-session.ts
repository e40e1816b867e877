import { bundledGames, type RefereedGame } from "../../game-client/bundled-games.ts";
import type { DeviceOptions } from "../../game-client/engine/connection.ts";
import { pick, randomStream } from "../../game-client/engine/random.ts";

/** Each resolves once the device has received it. */
export interface Operator {
  config(values: Record<string, unknown>): Promise<unknown>;
  command(name: string, args: Record<string, unknown>): Promise<unknown>;
}

const FRAME_MS = 300;
/** About 35 moves, and about 6 turns. */
const FRAMES: Record<RefereedGame, number> = { 2048: 60, slingshot: 170 };
const MEDDLINGS_PER_SESSION = 3;

const meddlings: Record<RefereedGame, ((operator: Operator, chance: number) => Promise<unknown>)[]> = {
  2048: [
    (operator, fourChance) => operator.config({ fourChance }),
    (operator, chance) => operator.config({ size: 2 + Math.floor(chance * 5), winningTile: 16 }),
    (operator) => operator.command("restart", {}),
    (operator) => operator.command("move", { direction: "down" }),
    (operator) => operator.command("setBoard", { cells: [1024, 1024, 0, 0, 2, 0, 0, 0, 4], score: 7 }),
  ],
  slingshot: [
    (operator, chance) => operator.config({ shootPower: 10 + chance * 30, bounce: chance, difficulty: "hard" }),
    (operator, chance) => operator.config({ damping: 0.5 + chance * 2, timeScale: 3, floors: 2 }),
    (operator, chance) => operator.config({ arena: [{ col: 8, row: Math.floor(chance * 10) }] }),
    (operator, chance) => operator.command("restart", { seed: Math.floor(chance * 1000) }),
  ],
};

/** Plays one bot's session on a simulated clock, while an operator changes its config and sends it commands. */
export async function playBotSession(
  game: RefereedGame,
  deviceOptions: DeviceOptions,
  operator: Operator,
  seed: number,
): Promise<string> {
  const random = randomStream(seed, 0);
  let clockMs = 0;
  const { twin, loop } = await (await bundledGames[game].bot()).startBot({ ...deviceOptions, now: () => clockMs });
  for (let frame = 0; frame < FRAMES[game]; frame++) {
    clockMs += FRAME_MS;
    loop.tick(clockMs);
    // A real frame ends with the promises that it resolved.
    await undefined;
    if (random() < MEDDLINGS_PER_SESSION / FRAMES[game]) await pick(meddlings[game], random)(operator, random());
  }
  await twin.close();
  return twin.session;
}
