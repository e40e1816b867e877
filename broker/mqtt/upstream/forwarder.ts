import type { ErrorWithReasonCode, Packet } from "mqtt";
import { type Terms, termsOf } from "../../../shared/protocol/broker-terms.ts";
import type { Publish, Qos } from "../../../shared/protocol/message.ts";
import { clientProperties } from "../client-properties.ts";
import { copyToKeep, keptBytes } from "../state/kept-message.ts";
import { reasonOf, type UpstreamConnection } from "./dial.ts";

/** Publishes on one connection, in order, within the limits that the broker announced. */
export class Forwarder {
  /** The size of the messages that are waiting or unacknowledged. */
  bytes = 0;
  readonly connection: UpstreamConnection;
  readonly #terms: Terms;
  readonly #onRefused: (topic: string, reason: string) => void;
  readonly #waiting = new Set<{ message: Publish; committed: boolean }>();
  #inFlight = 0;

  constructor(connection: UpstreamConnection, maxQos: Qos, onRefused: (topic: string, reason: string) => void) {
    const terms = termsOf(connection.connack);
    this.connection = connection;
    this.#terms = { ...terms, maxQos: Math.min(maxQos, terms.maxQos) as Qos };
    this.#onRefused = onRefused;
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
      if (!entry.committed || this.#inFlight >= this.#terms.maxInFlight || !this.connection.client.connected) return;
      this.#waiting.delete(entry);
      this.#publish(entry.message);
    }
  }

  #publish(message: Publish): void {
    const { client } = this.connection;
    const options = {
      qos: Math.min(message.qos, this.#terms.maxQos) as Qos,
      retain: message.retain && this.#terms.retains,
      properties: clientProperties(message.properties),
    };
    this.#inFlight++;
    client.publish(message.topic, Buffer.from(message.payload), options, (error, answer?: Packet) => {
      if (error && (!client.connected || client.stream.destroyed)) return;
      // An error without an answer is MQTT.js refusing a packet that is larger than the broker allows.
      if (error)
        this.#onRefused(message.topic, answer ? reasonOf((error as ErrorWithReasonCode).code, answer) : error.message);
      this.#inFlight--;
      this.bytes -= keptBytes(message);
      queueMicrotask(() => this.#pump());
    });
  }
}
