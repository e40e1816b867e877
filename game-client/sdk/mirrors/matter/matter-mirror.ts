import { FlatColliders } from "../flat/colliders.ts";
import { MIRROR_PHASE, type MirrorHost, type RunningMirror } from "../mirror-host.ts";
import { listen, MatterReader } from "./matter-reader.ts";
import type { MatterEngine, MatterMirrorOptions } from "./matter-types.ts";

/** Sends an engine's world after each of its updates. */
export function mirrorMatter(host: MirrorHost, engine: MatterEngine, options?: MatterMirrorOptions): RunningMirror {
  if (!Array.isArray(Object(engine?.world).bodies)) throw new TypeError("it takes a Matter.Engine");
  const [colliders, reader] = [new FlatColliders(host), new MatterReader(engine, options)];
  const [step, own] = [host.phases?.named("Matter step"), host.phases?.named(MIRROR_PHASE)];
  const send = host.channel.guard("mirrorMatter()", () => {
    step?.end();
    own?.begin();
    reader.read(colliders);
    colliders.send();
    own?.end();
  });
  const stops = [
    reader.stop,
    listen(engine, "beforeUpdate", () => step?.begin(), true),
    listen(engine, "afterUpdate", send),
  ];
  // If this code loaded late, the engine has already run, so send its world now.
  if (Object(engine.timing).timestamp > 0) send();
  return {
    hear() {},
    settle: async () => colliders.flush(),
    stop() {
      for (const stop of stops) stop();
    },
  };
}
