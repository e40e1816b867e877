import type { Qos } from "../../../shared/protocol/message.ts";
import type { PublishWriter, Sending } from "../wire/publish-writer.ts";
import { aged, copyToKeep, hasExpired, type Kept, keptBytes, type Now } from "./kept-message.ts";

/**
 * The window for a client that asks for no smaller one. It is wide enough for any rate, and far below the 65,535 ids.
 */
const MAX_IN_FLIGHT = 10_000;
const MAX_MESSAGE_ID = 65_535;

/** What a delivery keeps of the subscriptions that it is for. */
export interface Matched {
  identifiers?: number[];
  /** The filter of a shared subscription. */
  share?: string;
}

/** A message on its way to one client. It is given its `messageId` when it is first sent. */
export interface Delivery extends Sending, Matched {
  /** Its place in the client's queue. */
  order: number;
  /** Dropped once it will not be sent again: at PUBREC, or on sending in a clean session. */
  message?: Kept;
  bytes: number;
  /** The commit that stores the message, which the delivery waits for. This field is not saved. */
  commit?: Promise<void>;
}

/** Where a persistent session keeps its deliveries at QoS 1 and 2. */
export interface DeliveryStore {
  put(delivery: Delivery): void;
  delete(delivery: Delivery): void;
  committed(): Promise<void>;
}

/** What a delivery counts as, against the limits. */
export const deliveryBytes = (message: Kept, { identifiers, share }: Matched): number =>
  keptBytes(message) + 4 * (identifiers?.length ?? 0) + (share?.length ?? 0);

/** Whether a delivery has expired. One whose sending has begun never does [MQTT-3.3.2-5]. */
const isStale = ({ message, messageId }: Delivery, now: Now): boolean =>
  messageId === undefined && message !== undefined && hasExpired(message, now);

/** The one queue of live, retained and offline messages for a client. It is sent as fast as the client reads. */
export class Outbox {
  /** The size of all that is waiting or unacknowledged. */
  bytes = 0;
  readonly #now: Now;
  readonly #saved?: DeliveryStore;
  readonly #inFlight = new Map<number, Delivery>();
  /** The waiting deliveries, from index `#next` on. Those that were sent on an earlier connection come first. */
  #waiting: (Delivery | undefined)[] = [];
  #next = 0;
  #writer?: PublishWriter;
  #window = 0;
  #lastOrder = 0;
  #lastMessageId = 0;
  /** Whether it has ever held a message that expires. */
  #mayExpire = false;

  constructor(now: Now, saved?: DeliveryStore) {
    this.#now = now;
    this.#saved = saved;
  }

  get length(): number {
    return this.#inFlight.size + this.#waiting.length - this.#next;
  }

  /** Whether a message that is added now would be sent at once. */
  get isReady(): boolean {
    return this.#next === this.#waiting.length && this.#hasRoom();
  }

  /** Takes back a saved delivery. They must come in their order. */
  restore(delivery: Delivery): void {
    this.#lastOrder = delivery.order;
    this.bytes += delivery.bytes;
    this.#wait(delivery);
  }

  /** `commit` is the one that stores the message; without one it is sent as soon as it can be. */
  add(message: Kept, qos: Qos, retain: boolean, matched: Matched, commit?: Promise<void>): void {
    const { identifiers, share } = matched;
    const writer = this.isReady ? this.#writer : undefined;
    const delivery: Delivery = {
      order: ++this.#lastOrder,
      message: writer && !this.#saved && !share ? message : copyToKeep(message),
      qos,
      retain,
      bytes: deliveryBytes(message, matched),
      messageId: undefined,
      identifiers,
      share,
      commit,
    };
    this.bytes += delivery.bytes;
    if (writer) return void this.#send(delivery, writer);
    this.#wait(delivery);
    if (qos > 0) this.#saved?.put(delivery);
  }

  /** Starts sending, first what an earlier connection left unacknowledged [MQTT-4.4.0-1]. */
  attach(writer: PublishWriter): void {
    this.#writer = writer;
    this.#window = Math.min(MAX_IN_FLIGHT, writer.terms.receiveMaximum);
    writer.output.onRoom = () => this.#pump();
    // The ids and releases from an earlier connection may not be on disk yet.
    if (this.#saved && this.length > 0) writer.output.holdUntil(this.#saved.committed());
    this.#pump();
  }

  detach(): void {
    this.#writer = undefined;
    this.#waiting = this.#list();
    this.#next = 0;
    this.#inFlight.clear();
    this.#take(({ qos }) => qos === 0);
  }

  clear(): void {
    this.#writer = undefined;
    this.#take(() => true);
  }

  /** Removes and returns those of shared subscriptions that pass the test. */
  takeShared(test: (delivery: Delivery) => boolean): Delivery[] {
    return this.#take((delivery) => delivery.share !== undefined && test(delivery));
  }

  /** Returns the bytes that this freed. */
  dropExpired(): number {
    const before = this.bytes;
    if (this.#mayExpire) this.#take((delivery) => isStale(delivery, this.#now));
    return before - this.bytes;
  }

  /** Call this at PUBREC. The PUBREL waits for the commit, so that no restart can send the message again. */
  release(messageId: number): void {
    const delivery = this.#inFlight.get(messageId) ?? this.#waiting[this.#resendIndex(messageId)];
    if (delivery) delivery.message = undefined;
    if (delivery && this.#saved) {
      this.#saved.put(delivery);
      this.#writer?.output.holdUntil(this.#saved.committed());
    }
    this.#writer?.pubrel(messageId);
  }

  /** Call this at PUBACK, at PUBCOMP, or at a PUBREC that refuses. */
  finish(messageId: number): void {
    let delivery = this.#inFlight.get(messageId);
    if (!this.#inFlight.delete(messageId)) {
      const index = this.#resendIndex(messageId);
      if (index >= 0) [delivery] = this.#waiting.splice(index, 1);
    }
    if (!delivery) return;
    this.#forget(delivery);
    // Refilling a wide window in large steps keeps the writes and commits few.
    if (this.#inFlight.size < MAX_IN_FLIGHT / 2) this.#pump();
  }

  #list(): Delivery[] {
    return [...this.#inFlight.values(), ...this.#waiting.filter((delivery) => delivery !== undefined)];
  }

  #wait(delivery: Delivery): void {
    this.#waiting.push(delivery);
    this.#mayExpire ||= delivery.message?.expiresAt !== undefined;
  }

  #take(test: (delivery: Delivery) => boolean): Delivery[] {
    const taken = new Set(this.#list().filter(test));
    if (taken.size === 0) return [];
    this.#waiting = this.#waiting.filter((delivery) => delivery && !taken.has(delivery));
    this.#next = 0;
    for (const delivery of taken) {
      this.#inFlight.delete(delivery.messageId ?? 0);
      this.#forget(delivery);
    }
    return [...taken];
  }

  #forget(delivery: Delivery): void {
    this.bytes -= delivery.bytes;
    if (delivery.qos > 0) this.#saved?.delete(delivery);
  }

  /** A client may acknowledge what it got on an earlier connection before that is sent again. */
  #resendIndex(messageId: number): number {
    for (let i = this.#next; this.#waiting[i]?.messageId !== undefined; i++) {
      if (this.#waiting[i]?.messageId === messageId) return i;
    }
    return -1;
  }

  #hasRoom(): boolean {
    return this.#inFlight.size < this.#window && this.#writer?.output.full === false;
  }

  #pump(): void {
    const writer = this.#writer;
    if (!writer || this.#next === this.#waiting.length) return;
    for (let delivery = this.#waiting[this.#next]; delivery && this.#hasRoom(); delivery = this.#waiting[this.#next]) {
      this.#waiting[this.#next++] = undefined;
      if (isStale(delivery, this.#now)) this.#forget(delivery);
      else this.#send(delivery, writer);
    }
    if (this.#next > this.#waiting.length / 2) {
      this.#waiting = this.#waiting.slice(this.#next);
      this.#next = 0;
    }
  }

  #send(delivery: Delivery, writer: PublishWriter): void {
    const { message, qos } = delivery;
    const again = delivery.messageId !== undefined;
    let { commit } = delivery;
    delivery.commit = undefined;
    if (qos > 0 && !again) {
      do this.#lastMessageId = (this.#lastMessageId % MAX_MESSAGE_ID) + 1;
      while (this.#inFlight.has(this.#lastMessageId));
      delivery.messageId = this.#lastMessageId;
      this.#saved?.put(delivery);
      commit = this.#saved?.committed() ?? commit;
    }
    if (commit) writer.output.holdUntil(commit);
    const { messageId = 0 } = delivery;
    if (!message) writer.pubrel(messageId);
    const sent = !message || writer.publish(aged(message, this.#now), delivery, again);
    if (sent && qos > 0) this.#inFlight.set(messageId, delivery);
    else this.#forget(delivery);
    // A shared delivery keeps its message, which goes to another member if this one never acknowledges it.
    if (!this.#saved && !delivery.share) delivery.message = undefined;
  }
}
