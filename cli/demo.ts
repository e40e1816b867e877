import type { Command } from "commander";
import { startDemoBots } from "./bots.ts";
import { withExamples } from "./help.ts";
import { serve } from "./serve.ts";
import { type ServeFlags, withServeFlags } from "./serve-options.ts";

export function define(command: Command): void {
  withExamples(withServeFlags(command), "demo", "demo --port 4801 --mqtt-port 1884").action((flags: ServeFlags) =>
    serve(flags, async (running) => startDemoBots(await running.openLocalDoor("demo bots"))),
  );
}
