import type { Publish, Qos } from "../../../shared/protocol/message.ts";
import type { Output } from "../wire/output.ts";
import { copyToKeep, keptBytes } from "./kept-message.ts";

/** MQTT 3.1.1 lets a client state no window. This one is wide enough for any rate, and far below the 65,535 ids. */
const MAX_IN_FLIGHT = 10_000;
const MAX_MESSAGE_ID = 65_535;

/** A message on its way to one client. */
export interface Delivery {
  /** Its place in the client's queue. */
  order: number;
  /** Dropped once it will not be sent again: at PUBREC, or on sending in a clean session. */
  message?: Publish;
  qos: Qos;
  retain: boolean;
  bytes: number;
  /** Given when it is first sent. */
  messageId?: number;
}

/** Where a persistent session keeps its deliveries at QoS 1 and 2. */
export interface DeliveryStore {
  put(delivery: Delivery): void;
  delete(delivery: Delivery): void;
}

/**
 * All that one client is sent: live, retained and queued messages, in one line, at the pace at which it reads.
 * Aedes sends these by three ways that overtake one another, and drops a message that was overtaken (aedes#994).
 */
export class Outbox {
  /** Of all that is waiting or unacknowledged. */
  bytes = 0;
  readonly #committed: () => Promise<void>;
  readonly #saved?: DeliveryStore;
  readonly #inFlight = new Map<number, Delivery>();
  /** From `#next` on. Those that were sent on an earlier connection come first. */
  #waiting: (Delivery | undefined)[] = [];
  #next = 0;
  #output?: Output;
  #lastOrder = 0;
  #lastMessageId = 0;

  constructor(committed: () => Promise<void>, saved?: DeliveryStore) {
    this.#committed = committed;
    this.#saved = saved;
  }

  get length(): number {
    return this.#inFlight.size + this.#waiting.length - this.#next;
  }

  list(): Delivery[] {
    return [...this.#inFlight.values(), ...this.#waiting.filter((delivery) => delivery !== undefined)];
  }

  /** Takes back a saved delivery. They must come in their order. */
  restore(delivery: Delivery): void {
    this.#lastOrder = delivery.order;
    this.bytes += delivery.bytes;
    this.#waiting.push(delivery);
  }

  /** `commit` is the one that stores the message; without one it is sent as soon as it can be. */
  add(message: Publish, qos: Qos, retain: boolean, commit?: Promise<void>): void {
    const output = this.#next === this.#waiting.length && this.#hasRoom() ? this.#output : undefined;
    const kept = output && !this.#saved ? message : copyToKeep(message);
    const bytes = keptBytes(message);
    const delivery: Delivery = { order: ++this.#lastOrder, message: kept, qos, retain, bytes, messageId: undefined };
    this.bytes += bytes;
    if (output) {
      const wait = this.#number(delivery) ? this.#committed() : commit;
      if (wait) output.holdUntil(wait);
      this.#send(delivery, output, false);
    } else {
      this.#waiting.push(delivery);
      if (qos > 0) this.#saved?.put(delivery);
    }
  }

  /** Starts sending, first what an earlier connection left unacknowledged [MQTT-4.4.0-1]. */
  attach(output: Output): void {
    this.#output = output;
    output.onRoom = () => this.#pump();
    this.#pump();
  }

  detach(): void {
    const kept = this.list().filter(({ qos }) => qos > 0);
    this.#output = undefined;
    this.#inFlight.clear();
    this.#waiting = kept;
    this.#next = 0;
    this.bytes = kept.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  clear(): void {
    for (const delivery of this.list()) this.#saved?.delete(delivery);
    this.#inFlight.clear();
    this.#waiting = [];
    this.#next = this.bytes = 0;
  }

  assign(delivery: Delivery, messageId: number): void {
    delivery.messageId = messageId;
    this.#saved?.put(delivery);
  }

  /** At PUBREC. The PUBREL waits until no restart can send the message again. */
  release(messageId: number): void {
    const delivery = this.#inFlight.get(messageId) ?? this.#waiting[this.#resendIndex(messageId)];
    if (!delivery || !this.#saved) return;
    delivery.message = undefined;
    this.#saved.put(delivery);
    this.#output?.holdUntil(this.#committed());
  }

  /** At PUBACK or PUBCOMP. */
  finish(messageId: number): Delivery | undefined {
    let delivery = this.#inFlight.get(messageId);
    if (!this.#inFlight.delete(messageId)) {
      const index = this.#resendIndex(messageId);
      if (index >= 0) [delivery] = this.#waiting.splice(index, 1);
    }
    if (!delivery) return undefined;
    this.bytes -= delivery.bytes;
    this.#saved?.delete(delivery);
    // Refilling in large steps keeps the writes and commits few.
    if (this.#inFlight.size < MAX_IN_FLIGHT / 2) this.#pump();
    return delivery;
  }

  /** A client may acknowledge what it got on an earlier connection before that is sent again. */
  #resendIndex(messageId: number): number {
    for (let i = this.#next; this.#waiting[i]?.messageId !== undefined; i++) {
      if (this.#waiting[i]?.messageId === messageId) return i;
    }
    return -1;
  }

  #hasRoom(): boolean {
    return this.#inFlight.size < MAX_IN_FLIGHT && this.#output?.full === false;
  }

  #pump(): void {
    const output = this.#output;
    if (!output || this.#next === this.#waiting.length) return;
    let held = false;
    for (let delivery = this.#waiting[this.#next]; delivery && this.#hasRoom(); delivery = this.#waiting[this.#next]) {
      this.#waiting[this.#next++] = undefined;
      const again = delivery.messageId !== undefined;
      const saved = this.#number(delivery);
      if (saved || !held) output.holdUntil(this.#committed());
      held = true;
      this.#send(delivery, output, again);
    }
    if (this.#next > this.#waiting.length / 2) {
      this.#waiting = this.#waiting.slice(this.#next);
      this.#next = 0;
    }
  }

  /** Gives a delivery its id if it needs one, and returns whether that wrote to the store. */
  #number(delivery: Delivery): boolean {
    if (delivery.qos === 0 || delivery.messageId !== undefined) return false;
    do this.#lastMessageId = (this.#lastMessageId % MAX_MESSAGE_ID) + 1;
    while (this.#inFlight.has(this.#lastMessageId));
    this.assign(delivery, this.#lastMessageId);
    return this.#saved !== undefined;
  }

  #send(delivery: Delivery, output: Output, again: boolean): void {
    const { message, qos, retain, messageId = 0 } = delivery;
    if (message) output.publish(message, qos, retain, messageId, again);
    else output.pubrel(messageId);
    if (qos === 0) this.bytes -= delivery.bytes;
    else this.#inFlight.set(messageId, delivery);
    if (!this.#saved) delivery.message = undefined;
  }
}
