import { botOptions, type DeviceOptions } from "../engine/connection.ts";
import { Slingshot } from "./game.ts";
import { planInFrames } from "./planner.ts";
import { loadPhysics } from "./rules/world.ts";

/** The game itself with autoplay on, so it obeys every config value and command that a page does. */
export async function startBot(deviceOptions: DeviceOptions): Promise<Slingshot> {
  await loadPhysics();
  const game = new Slingshot({ ...botOptions, ...deviceOptions }, planInFrames);
  game.computer.autoplay = true;
  return game;
}
