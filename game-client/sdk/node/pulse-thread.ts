import { Worker } from "node:worker_threads";
import type { UplinkOrder } from "../orders.ts";
import { PULSE_MS, STOPPED_MS, withoutSuspension } from "../profiler/suspension.ts";

/** Does what `startPulse` does, but writes to shared memory, which the game's thread can read without waiting. */
const SOURCE = `
  const noted = require("node:worker_threads").workerData;
  const now = () => Number(process.hrtime.bigint()) / 1e6;
  noted[0] = now();
  setInterval(() => {
    const nowMs = now();
    if (nowMs - noted[0] >= ${STOPPED_MS}) noted.set([noted[0], nowMs], 1);
    noted[0] = nowMs;
  }, ${PULSE_MS});`;

/** One thread serves every twin of the process. It starts with the first frames, and does not keep Node running. */
let noted: Float64Array | undefined;

function startThread(): Float64Array {
  // If no thread runs, these stay NaN, and no time counts as suspended.
  const shared = new Float64Array(new SharedArrayBuffer(24)).fill(Number.NaN);
  try {
    new Worker(SOURCE, { eval: true, workerData: shared, execArgv: [], env: {} })
      .on("error", () => shared.fill(Number.NaN))
      .unref();
  } catch {
    // Node's permission model may forbid threads.
  }
  return shared;
}

export function pausedWhereSuspended(order: UplinkOrder): UplinkOrder {
  if (order.type !== "frames") return order;
  noted ??= startThread();
  const [lastMs = 0, stoppedAtMs = 0, resumedAtMs = 0] = noted;
  return withoutSuspension(order, { lastMs, stoppedAtMs, resumedAtMs }, Number(process.hrtime.bigint()) / 1e6);
}
