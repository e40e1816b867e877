import type { Qos } from "./message.ts";
import type { UpKind } from "./registry.ts";

/** How each kind is published. The console accepts any kind at any QoS, retained or not. */
export const delivery: Record<UpKind | "config" | "command", { qos: Qos; retain: boolean }> = {
  status: { qos: 1, retain: true },
  manifest: { qos: 1, retain: true },
  board: { qos: 2, retain: true },
  scene: { qos: 1, retain: true },
  physics: { qos: 1, retain: false },
  profile: { qos: 1, retain: false },
  event: { qos: 2, retain: false },
  reported: { qos: 1, retain: true },
  result: { qos: 2, retain: false },
  config: { qos: 1, retain: true },
  command: { qos: 2, retain: false },
};
