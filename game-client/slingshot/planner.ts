import type { Impulse, Run } from "./rules/schemas.ts";
import { searchShots } from "./rules/search.ts";

/** Starts the search for a shot without holding up a frame. The game asks the result once a frame until it has one. */
export type Planner = (run: Run) => () => Impulse | undefined;

/** Tries one shot in each frame. It is for bots, which would otherwise need a thread each. */
export const planInFrames: Planner = (run) => {
  const search = searchShots(run);
  return () => search.next().value ?? undefined;
};
