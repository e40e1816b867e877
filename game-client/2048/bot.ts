import { botOptions, type DeviceOptions } from "../engine/connection.ts";
import { Game2048 } from "./game.ts";

const MOVES_PER_SECOND = 2;

/** The game itself with autoplay on, so it obeys every config value and command that a page does. */
export async function startBot(deviceOptions: DeviceOptions): Promise<Game2048> {
  const game = new Game2048({ ...botOptions, ...deviceOptions });
  game.autoplay(MOVES_PER_SECOND);
  return game;
}
