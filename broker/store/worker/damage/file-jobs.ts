import { dirname } from "node:path";
import type { FileJob } from "../../worker-protocol.ts";
import { succeed } from "../sqlite/home.ts";
import { findDamage, repairStore } from "./repair.ts";

/** Returns what is damaged or lost. */
export function runFileJob(job: FileJob): string[] {
  if ("check" in job) return [findDamage(job.check) ?? []].flat();
  return repairStore(job.repair, job.to, (copy, losses) => {
    // Also tell the operator what the console wrote off while it ran.
    losses.push(...copy.all<{ loss: string }>("SELECT loss FROM damage WHERE loss NOT NULL").map(({ loss }) => loss));
    copy.run("DELETE FROM damage");
    succeed(copy, dirname(job.repair));
  });
}
