import "./no-eval.ts";
import { connectLink } from "./mqtt-link.ts";
import { PageQueue } from "./page-queue.ts";
import type { ToWorker } from "./worker-messages.ts";

// A worker's timers are not throttled in a hidden tab, so MQTT.js needs no second worker for its keep-alive.
const link = connectLink(`${location.origin.replace(/^http/, "ws")}/mqtt`, { timerVariant: "native" });
const queue = new PageQueue((batch) => postMessage(batch));
const unsubscribes = new Map<number, () => void>();

link.onConnected((connected) => queue.push({ type: "connected", connected }));

addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  if (data.type === "taken") queue.taken();
  if (data.type === "subscribe") {
    const { id, filter } = data;
    const unsubscribe = link.subscribe(
      filter,
      // The payload is a view, and posting it would clone the whole buffer behind it.
      (topic, payload) => queue.push({ type: "message", id, topic, payload: new Uint8Array(payload) }),
      () => queue.push({ type: "ready", id }),
    );
    unsubscribes.set(id, unsubscribe);
  }
  if (data.type === "unsubscribe") {
    unsubscribes.get(data.id)?.();
    unsubscribes.delete(data.id);
  }
});
