import { botOptions, type Link } from "../engine/link.ts";
import { Slingshot } from "./game.ts";
import { planInFrames } from "./planner.ts";
import { loadPhysics } from "./rules/world.ts";

/** The game itself with autoplay on, so it obeys every config value and command that a page does. */
export async function startBot(link: Link): Promise<Slingshot> {
  await loadPhysics();
  const game = new Slingshot({ ...botOptions, ...link }, planInFrames);
  game.computer.autoplay = true;
  return game;
}
