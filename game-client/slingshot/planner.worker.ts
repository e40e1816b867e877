import "../engine/page/no-eval.ts";
import type { Impulse, Run } from "./rules/schemas.ts";
import { chooseShot } from "./rules/search.ts";
import { loadPhysics } from "./rules/world.ts";

export interface Plan {
  id: number;
  impulse: Impulse;
  ms: number;
}

const loaded = loadPhysics();

addEventListener("message", ({ data: { id, run } }: MessageEvent<{ id: number; run: Run }>) => {
  const plan = (): void => {
    const startMs = performance.now();
    postMessage({ id, impulse: chooseShot(run), ms: performance.now() - startMs } satisfies Plan);
  };
  // The page hears of a thrown error, but not of a rejected promise.
  loaded.then(plan).catch(reportError);
});
