import type { ConnectOptions, Twin } from "playtwin/sdk";
import { z } from "zod";
import type { Loop } from "./loop.ts";

/** Where a game connects and as whom. A page reads it from its address, and a bot from the command line. */
export type DeviceOptions = Omit<ConnectOptions, "game" | "config" | "onConfig" | "commands">;

/** What a page or a bot runs. */
export interface ConnectedGame {
  twin: Pick<Twin, "close">;
  loop: Loop;
}

export const frameCapSchema = z
  .int()
  .min(0)
  .max(240)
  .default(0)
  .describe("Most frames a second; 0 follows the display");

/** Many bots share a process, so none may claim its errors or its heap, and none leaves files behind. */
export const botOptions = { storage: false, captureErrors: false, autoProfile: false, profileBatchMs: 1000 };
