import { type MqttClient, ReasonCodes } from "mqtt";
import { describeReason, type Terms } from "../../../shared/protocol/broker-terms.ts";
import type { Qos } from "../../../shared/protocol/message.ts";
import { Queue } from "./queue.ts";

const RETRY_MS = 1000;
export const NOT_AUTHORIZED = 0x87;
const PACKET_TOO_LARGE = 0x95;
/** Refusals that a retry cannot change. 0x90 and 0x99 are an invalid topic name and payload format. */
const FINAL_CODES = [NOT_AUTHORIZED, PACKET_TOO_LARGE, 0x90, 0x99];

/** Why the broker will never take a message. */
export interface Refusal {
  code: number;
  reason: string;
}

export const isTooLarge = ({ code }: Refusal): boolean => code === PACKET_TOO_LARGE;

export const reasonOf = (code: number | undefined, packet?: object): string =>
  describeReason(ReasonCodes[code as keyof typeof ReasonCodes], packet);

interface Publication {
  topic: string;
  payload: Uint8Array | string;
  qos: Qos;
  retain: boolean;
  /** Called once the broker has the message, or has refused it for good. */
  done(refusal?: Refusal): void;
}

/** Publishes on one connection within the limits that the broker announced, and retries after a temporary refusal. */
export class Publisher {
  readonly #client: MqttClient;
  readonly #terms: Terms;
  readonly #onPutOff: (reason: string) => void;
  readonly #waiting = new Queue<Publication>();
  readonly #retries = new Set<ReturnType<typeof setTimeout>>();
  #inFlight = 0;
  #stopped = false;

  constructor(client: MqttClient, terms: Terms, onPutOff: (reason: string) => void) {
    this.#client = client;
    this.#terms = terms;
    this.#onPutOff = onPutOff;
  }

  add(publication: Publication): void {
    this.#waiting.push(publication);
    this.#pump();
  }

  stop(): void {
    this.#stopped = true;
    for (const timer of this.#retries) clearTimeout(timer);
  }

  #pump(): void {
    while (!this.#stopped && this.#inFlight < this.#terms.maxInFlight) {
      const publication = this.#waiting.shift();
      if (!publication) return;
      const { topic, payload, qos, retain } = publication;
      const options = { qos: Math.min(qos, this.#terms.maxQos) as Qos, retain: retain && this.#terms.retains };
      this.#inFlight++;
      // MQTT.js takes any Uint8Array, though its types say Buffer.
      this.#client.publish(topic, payload as string, options, (error, answer) =>
        // At QoS 0 this is called synchronously. Without the microtask, a long backlog would be sent by recursion.
        options.qos === 0
          ? queueMicrotask(() => this.#settle(publication, error))
          : this.#settle(publication, error, answer),
      );
    }
  }

  #settle(publication: Publication, error?: Error, answer?: object): void {
    if (this.#stopped) return;
    const code = (answer as { reasonCode?: number } | undefined)?.reasonCode;
    // An error without a reason code is MQTT.js refusing the size, or else means that the connection is ending.
    if (error && !code && !/Maximum Packet Size/.test(error.message)) return;
    this.#inFlight--;
    if (!error) publication.done();
    else if (!code)
      publication.done({ code: PACKET_TOO_LARGE, reason: `it takes ${this.#terms.maxPacketBytes} bytes` });
    else if (FINAL_CODES.includes(code)) publication.done({ code, reason: reasonOf(code, answer) });
    else this.#putOff(publication, reasonOf(code, answer));
    this.#pump();
  }

  /**
   * Retries without the retain flag: a newer message may be retained by then, or the broker may lack room to retain it.
   */
  #putOff(publication: Publication, reason: string): void {
    this.#onPutOff(reason);
    const timer = setTimeout(() => {
      this.#retries.delete(timer);
      this.add({ ...publication, retain: false });
    }, RETRY_MS);
    this.#retries.add(timer);
  }
}
