import type { Outbox } from "./outbox.ts";
import type { Outgoing } from "./outgoing.ts";
import type { Refusal } from "./publisher.ts";
import type { Wire } from "./wire.ts";

/** Mosquitto's default allows 20 messages in flight and drops the rest silently. One is left for the heartbeat. */
const WINDOW = { messages: 19, bytes: 256 * 1024 };
/** Backlog leaves room, so that live messages never queue behind much of it. */
const BACKLOG_WINDOW = { messages: 10, bytes: 32 * 1024 };
const BACKLOG_PACE = { messages: 50, perMs: 50 };
/** A broker that answers pings but acknowledges nothing for this long has lost the messages. */
const STALL_MS = 15_000;
const SLOWEST_BYTES_PER_MS = 5;
/** MQTT 3.1.1 refuses a packet only by closing the connection. After this many closes a large one is given up. */
const REFUSAL = { failures: 10, aboveBytes: 64 * 1024 };

/** Art is sent only while fewer messages than this are on their way. */
const ART_WINDOW_MESSAGES = 12;

/** One message of art. The sender does not keep it: after an outage, the art source makes it again. */
export interface Parcel {
  payload: Uint8Array;
  acknowledged(): void;
}

export interface ArtSource {
  next(): Parcel | undefined;
  /** The broker will not take a parcel on this connection. */
  refused(refusal: Refusal): void;
}

/** Publishes the outbox's messages, with a limited number in flight. Art is sent when nothing else waits. */
export class Sender {
  /** Whether the backlog's rate is limited. Off while closing, when there is no live traffic to protect. */
  paced = true;
  readonly #outbox: Outbox;
  readonly #flying = new Set<Outgoing>();
  #flyingBytes = 0;
  readonly #artSource?: ArtSource;
  /** Art in flight is counted separately, so that its bytes never hold up a live message. */
  #art = { messages: 0, bytes: 0 };
  #wire?: Wire;
  #pacedMessages = 0;
  #paceTimer?: ReturnType<typeof setTimeout>;
  #stallTimer?: ReturnType<typeof setTimeout>;
  #progressAt = 0;

  constructor(outbox: Outbox, artSource?: ArtSource) {
    this.#artSource = artSource;
    this.#outbox = outbox;
  }

  attach(wire: Wire): void {
    this.#outbox.endOutage();
    this.#wire = wire;
    this.pump();
  }

  detach(): void {
    clearTimeout(this.#stallTimer);
    this.#stallTimer = undefined;
    this.#wire = undefined;
    const unacknowledged = [...this.#flying];
    this.#flying.clear();
    this.#flyingBytes = 0;
    this.#art = { messages: 0, bytes: 0 };
    const isRefused = ({ failures, payload }: Outgoing): boolean =>
      failures >= REFUSAL.failures && payload.length > REFUSAL.aboveBytes;
    for (const message of unacknowledged) message.failures++;
    this.#outbox.beginOutage(unacknowledged.filter((message) => !isRefused(message)));
    for (const message of unacknowledged.filter(isRefused)) this.#outbox.remove(message, "refused");
  }

  pump(): void {
    while (this.#wire && this.#hasRoom(WINDOW)) {
      const message = this.#outbox.nextLive() ?? this.#nextBacklog();
      if (!message) break;
      this.#watchForStall();
      this.#flying.add(message);
      this.#flyingBytes += message.payload.length;
      this.#wire.publish(message.kind, message.payload, !message.backlog, (refusal) =>
        this.#answered(message, refusal),
      );
    }
    while (this.#wire && this.#hasRoom(WINDOW) && this.#inFlight < ART_WINDOW_MESSAGES) {
      const parcel = this.#artSource?.next();
      if (!parcel) return;
      this.#watchForStall();
      this.#countArt(parcel, 1);
      this.#wire.publish("asset", parcel.payload, false, (refusal) => {
        this.#countArt(parcel, -1);
        this.#progressAt = performance.now();
        if (refusal) this.#artSource?.refused(refusal);
        else parcel.acknowledged();
        this.pump();
      });
    }
  }

  get #inFlight(): number {
    return this.#flying.size + this.#art.messages;
  }

  #countArt({ payload }: Parcel, sign: number): void {
    this.#art.messages += sign;
    this.#art.bytes += sign * payload.length;
  }

  #watchForStall(): void {
    if (this.#inFlight === 0) this.#progressAt = performance.now();
    this.#stallTimer ??= setTimeout(() => this.#checkStall(), STALL_MS);
  }

  #hasRoom(window: typeof WINDOW): boolean {
    return this.#inFlight < window.messages && this.#flyingBytes < window.bytes;
  }

  #nextBacklog(): Outgoing | undefined {
    if (!this.#hasRoom(BACKLOG_WINDOW) || (this.paced && this.#pacedMessages >= BACKLOG_PACE.messages))
      return undefined;
    const message = this.#outbox.nextBacklog();
    if (!message) return undefined;
    this.#pacedMessages++;
    this.#paceTimer ??= setTimeout(() => {
      this.#paceTimer = undefined;
      this.#pacedMessages = 0;
      this.pump();
    }, BACKLOG_PACE.perMs);
    return message;
  }

  #answered(message: Outgoing, refusal?: Refusal): void {
    if (!this.#flying.delete(message)) return;
    this.#flyingBytes -= message.payload.length;
    this.#progressAt = performance.now();
    this.#outbox.remove(message, refusal ? "refused" : "sent", refusal);
    this.pump();
  }

  #checkStall(): void {
    this.#stallTimer = undefined;
    if (this.#inFlight === 0) return;
    const leftMs =
      this.#progressAt + STALL_MS + (this.#flyingBytes + this.#art.bytes) / SLOWEST_BYTES_PER_MS - performance.now();
    if (leftMs > 0) this.#stallTimer = setTimeout(() => this.#checkStall(), leftMs);
    else this.#wire?.end("the broker stopped acknowledging");
  }
}
