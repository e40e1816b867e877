import type { Command } from "commander";
import { startDemoBots } from "./bots.ts";
import { withExamples } from "./console-client.ts";
import { serve } from "./serve.ts";
import { type ServeFlags, withServeFlags } from "./serve-options.ts";

export function addDemo(program: Command): void {
  const command = program.command("demo").description("serve, with bots that play both games");
  withExamples(withServeFlags(command), "demo", "demo --port 4801 --mqtt-port 1884").action((flags: ServeFlags) =>
    serve(flags, async (running) => startDemoBots(await running.openLocalDoor("demo bots"))),
  );
}
