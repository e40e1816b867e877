import { type Load, topicOf, withClients } from "./flood.ts";
import { eventPayloads } from "./payloads.ts";

/**
 * Publishes at a steady rate, and resolves to each delivery's delay in milliseconds. A delay counts from when the
 * generator sent the message, whatever the broker has acknowledged by then, so a pause of the broker shows in full.
 */
export function pace(url: string, load: Load, perSecond: number, durationMs: number): Promise<number[]> {
  const payloads = eventPayloads(load.payloadBytes);
  const total = (perSecond * durationMs) / 1000;
  return withClients(url, load, (publishers, subscribers) => {
    return new Promise((resolve) => {
      const delaysMs: number[] = [];
      for (const subscriber of subscribers) {
        subscriber.onMessage = (bytes, start) => {
          if (delaysMs.push(performance.now() - bytes.readDoubleLE(start)) === total * subscribers.length) {
            resolve(delaysMs);
          }
        };
      }
      const startMs = performance.now();
      let sent = 0;
      const timer = setInterval(() => {
        const nowMs = performance.now();
        for (; sent < Math.min(total, ((nowMs - startMs) * perSecond) / 1000); sent++) {
          const payload = payloads[sent % payloads.length] as Buffer;
          payload.writeDoubleLE(nowMs);
          const i = sent % publishers.length;
          publishers[i]?.publish({ topic: topicOf(load, i), payload, qos: load.qos, retain: false });
        }
        if (sent >= total) clearInterval(timer);
      }, 1);
    });
  });
}
