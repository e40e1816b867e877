import type { MqttClient } from "mqtt";
import type { Publish, Qos } from "../../../shared/protocol/message.ts";
import { lowerQos } from "../router.ts";
import { copyToKeep, keptBytes } from "../state/kept-message.ts";

/** Mosquitto, by default, silently drops QoS 2 messages beyond 20 in flight. */
const MAX_IN_FLIGHT = 20;

/** Publishes on one line, in order, a few messages at a time. */
export class Forwarder {
  /** Of the messages that are waiting or unacknowledged. */
  bytes = 0;
  readonly #client: MqttClient;
  readonly #maxQos: Qos;
  readonly #waiting = new Set<{ message: Publish; committed: boolean }>();
  #inFlight = 0;

  constructor(client: MqttClient, maxQos: Qos) {
    this.#client = client;
    this.#maxQos = maxQos;
  }

  /** How many messages the broker has not acknowledged. */
  get unconfirmed(): number {
    return this.#waiting.size + this.#inFlight;
  }

  add(message: Publish, commit: Promise<void>): void {
    const entry = { message: copyToKeep(message), committed: false };
    this.#waiting.add(entry);
    this.bytes += keptBytes(message);
    void commit.then(() => {
      entry.committed = true;
      this.#pump();
    });
  }

  #pump(): void {
    for (const entry of this.#waiting) {
      if (!entry.committed || this.#inFlight >= MAX_IN_FLIGHT || !this.#client.connected) return;
      const { topic, payload, qos, retain } = entry.message;
      this.#waiting.delete(entry);
      this.#inFlight++;
      const options = { qos: lowerQos(qos, this.#maxQos), retain };
      this.#client.publish(topic, Buffer.from(payload), options, (error) => {
        if (error) return;
        this.#inFlight--;
        this.bytes -= keptBytes(entry.message);
        queueMicrotask(() => this.#pump());
      });
    }
  }
}
