import { expect, it } from "vitest";
import type { CommandRecord } from "../../../shared/api/commands.ts";
import { controlLimits } from "../../../shared/config/limits.ts";
import { modelStore } from "../../../tests/support/model-store.ts";
import { CommandLog } from "./command-log.ts";

const queued = (id: string): CommandRecord => ({
  ...{ id, batch: id, game: "g", device: id, name: "restart", args: {}, by: "local" },
  ...{ state: "queued", createdAt: 0, expiresAt: 1 },
});

it("a full log drops its oldest ended command, on disk too, and never an open one", async () => {
  const store = modelStore();
  const log = await CommandLog.load(store);
  const full = log.add(Array.from({ length: controlLimits.maxCommands }, (_, i) => queued(`c${i}`)));
  expect(() => log.add([queued("refused")])).toThrow(/at most 20000 open commands/);

  for (const logged of full.slice(1, 3)) log.update(logged, { state: "done" });
  log.add([queued("new")]);
  const kept = (from: CommandLog) => ["c0", "c1", "c2", "new", "refused"].filter((id) => from.get(id));
  expect(kept(log)).toEqual(["c0", "c2", "new"]);

  const reloaded = await CommandLog.load(store);
  expect(kept(reloaded)).toEqual(["c0", "c2", "new"]);
  reloaded.add([queued("next")]);
  expect(kept(reloaded)).toEqual(["c0", "new"]);
});
