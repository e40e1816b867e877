import { lacks } from "../../scripts/programs.ts";
import type { Figure } from "../benchmark.ts";
import { type Contender, playtwin, recordingMosquitto, stockAedes, throughput } from "./contenders.ts";
import type { Load } from "./flood.ts";

export const BASE_LOAD: Load = { payloadBytes: 200, qos: 1, filter: "bench/+/sample", subscribers: 2 };
export const SLOW_DISK = { args: ["--commit-delay-ms", "5"] };

/** Reports one load on Playtwin, with a quick and a slow disk, beside the alternatives. Returns Playtwin's rate. */
export async function compare(
  report: (figure: Figure) => void,
  transport: "tcp" | "ws",
  load: Load,
  goals: { aedes?: number; mosquitto?: number } = {},
): Promise<number> {
  const label = `${transport === "tcp" ? "TCP" : "WebSocket"}, QoS ${load.qos}, ${load.payloadBytes} B`;
  let generatorLoad = 0;
  const measure = async (name: string, broker: Contender): Promise<number> => {
    const result = await throughput(broker, transport, load);
    generatorLoad = Math.max(generatorLoad, result.generatorLoad);
    report({ name: `${label}: ${name}`, value: result.perSecond, unit: "msg/s" });
    return result.perSecond;
  };
  const own = await measure("Playtwin, recording", await playtwin());
  await measure("Playtwin, 5 ms more per commit", await playtwin(SLOW_DISK));
  const aedes = await measure("stock Aedes, storing nothing", await stockAedes());
  report({ name: `${label}: against stock Aedes`, value: own / aedes, unit: "x", atLeast: goals.aedes });
  if (transport === "tcp" && !lacks("mosquitto", "mosquitto-clients")) {
    const mosquitto = await measure("Mosquitto, mosquitto_sub to a file", await recordingMosquitto(load));
    report({ name: `${label}: against Mosquitto`, value: own / mosquitto, unit: "x", atLeast: goals.mosquitto });
  }
  report({ name: `${label}: generator's CPU at most`, value: 100 * generatorLoad, unit: "% of core" });
  return own;
}
