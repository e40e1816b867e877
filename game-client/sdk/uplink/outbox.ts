import { kinds, kindsWhere, type UpKind } from "../../../shared/protocol/registry.ts";
import { Backlog, type OnBundle } from "./backlog.ts";
import { type Encoded, isDetail, type Outgoing } from "./outgoing.ts";
import type { Refusal } from "./publisher.ts";
import { Queue } from "./queue.ts";

/** What a message costs beside its payload, roughly. */
const OVERHEAD_BYTES = 128;
/** This many unsent batches of detail, about three seconds' worth, mean that the network is slower than the game. */
const MAX_LIVE_DETAIL = 32;
/** The kinds that make up the current state, in the order in which they are resent after `status`. */
const STATE_KINDS = kindsWhere((kind) => kind.resendRank !== undefined).sort(
  (a, b) => (kinds[a].resendRank ?? 0) - (kinds[b].resendRank ?? 0),
);

const costOf = (message: Encoded): number => message.payload.length + OVERHEAD_BYTES;
const laneOf = (message: Encoded) => (isDetail(message) ? "detail" : "essential");
const lanes = ["essential", "detail"] as const;

/**
 * `dropped` means removed to make room. `refused` means too large for the broker, unless a `Refusal` gives another
 * cause.
 */
export type Fate = "sent" | "dropped" | "refused";

export interface OutboxEvents {
  added(message: Outgoing): void;
  removed(message: Outgoing, why: Fate, refusal?: Refusal): void;
  bundled?: OnBundle;
}

/** Decides what is sent next, and what is dropped when there is no room. */
export class Outbox {
  readonly #maxBytes: number;
  readonly #events: OutboxEvents;
  readonly #live = { essential: new Queue<Outgoing>(), detail: new Queue<Outgoing>() };
  #backlog: Record<(typeof lanes)[number], Backlog>;
  readonly #state = new Map<UpKind, Outgoing>();
  /** The serials of the messages that are waiting or in flight. */
  readonly #serials = new Set<number>();
  readonly #waiters = new Queue<{ upToSerial: number; resolve(): void }>();
  #oldestSerial = 1;
  #lastSerial = 0;
  #bytes = 0;
  /** The serial of each stream's last keyframe. */
  readonly #keyframeSerials = new Map<UpKind, number>();
  #inOutage = false;

  constructor(maxBytes: number, events: OutboxEvents) {
    this.#maxBytes = maxBytes;
    this.#events = events;
    this.#backlog = this.#newBacklog();
  }

  get size(): number {
    return this.#serials.size;
  }

  /** Resolves when every message that is in the outbox now has been sent, dropped or refused. */
  async emptied(): Promise<void> {
    if (this.size > 0)
      await new Promise<void>((resolve) => this.#waiters.push({ upToSerial: this.#lastSerial, resolve }));
  }

  /** `isOld` means that a newer message of this kind was added before it. It then goes as backlog. */
  add(encoded: Encoded, isOld = false): void {
    const message = { ...encoded, serial: ++this.#lastSerial, backlog: this.#inOutage || isOld, failures: 0 };
    const { flow } = kinds[message.kind];
    if (flow === "latest") this.#state.set(message.kind, message);
    if (flow === "stream" && message.standsAlone && !isOld) this.#keyframeSerials.set(message.kind, message.serial);
    if (isDetail(message) && message.standsAlone && this.#live.detail.length >= MAX_LIVE_DETAIL) {
      for (const old of this.#live.detail.take((one) => !this.#isSinceKeyframe(one))) this.#enqueue(old, true);
    }
    this.#count(message);
    this.#enqueue(message, message.backlog);
    this.#makeRoom();
  }

  /** Takes in what earlier runs left, oldest first. */
  restore(messages: Iterable<Outgoing>): void {
    const own = this.#backlog;
    this.#backlog = this.#newBacklog();
    for (const message of messages) {
      this.#count(message);
      this.#enqueue(message, true);
    }
    for (const lane of lanes) this.#backlog[lane].append(own[lane]);
    this.#makeRoom();
  }

  /** Call this when the connection is lost. Everything becomes backlog, including the messages that were in flight. */
  beginOutage(unacknowledged: Outgoing[]): void {
    if (this.#inOutage) return;
    this.#inOutage = true;
    for (const lane of lanes) {
      const messages = [...unacknowledged.filter((message) => laneOf(message) === lane), ...this.#live[lane].take()];
      for (const message of messages) message.backlog = true;
      this.#backlog[lane].merge(messages);
    }
  }

  /**
   * Call this on connecting. The current state goes first, even if it was sent before, since this may be another
   * broker.
   */
  endOutage(): void {
    if (!this.#inOutage) return;
    this.#inOutage = false;
    const unsent = this.#backlog.essential.takeRecent((message) => this.#state.get(message.kind) === message);
    for (const kind of STATE_KINDS) {
      const message = this.#state.get(kind);
      if (message && unsent.includes(message)) this.#enqueue(message, false);
      else if (message) this.add(message);
    }
    for (const message of this.#backlog.detail.takeRecent((one) => this.#isSinceKeyframe(one)))
      this.#enqueue(message, false);
  }

  nextLive(): Outgoing | undefined {
    return this.#live.essential.shift() ?? this.#live.detail.shift();
  }

  nextBacklog(): Outgoing | undefined {
    return this.#backlog.essential.shift() ?? this.#backlog.detail.shift();
  }

  /** Forgets a message that is already out of its queue, and reports what became of it. */
  remove(message: Outgoing, why: Fate, refusal?: Refusal): void {
    this.#serials.delete(message.serial);
    this.#bytes -= costOf(message);
    if (why === "refused" && this.#state.get(message.kind) === message) this.#state.delete(message.kind);
    this.#events.removed(message, why, refusal);
    while (this.#oldestSerial <= this.#lastSerial && !this.#serials.has(this.#oldestSerial)) this.#oldestSerial++;
    while ((this.#waiters.first?.upToSerial ?? Infinity) < this.#oldestSerial) this.#waiters.shift()?.resolve();
  }

  /** Whether the message is needed to rebuild its stream's current value. */
  #isSinceKeyframe({ kind, serial }: Outgoing): boolean {
    return serial >= (this.#keyframeSerials.get(kind) ?? Infinity);
  }

  #count(message: Outgoing): void {
    this.#serials.add(message.serial);
    this.#oldestSerial = Math.min(this.#oldestSerial, message.serial);
    this.#bytes += costOf(message);
    this.#events.added(message);
  }

  #enqueue(message: Outgoing, backlog: boolean): void {
    message.backlog = backlog;
    (backlog ? this.#backlog : this.#live)[laneOf(message)].push(message);
  }

  #newBacklog() {
    return { essential: new Backlog(this.#events.bundled), detail: new Backlog(this.#events.bundled) };
  }

  /** Never takes the current state: nothing might follow it, and the twin would stay wrong with no gap to show that. */
  #takeOldestLive(): Outgoing | undefined {
    let isFound = false;
    const isOld = (message: Outgoing): boolean => (isFound = this.#state.get(message.kind) !== message);
    return this.#live.essential.take(isOld, () => isFound)[0];
  }

  #makeRoom(): void {
    while (this.#bytes > this.#maxBytes) {
      const detail = this.#backlog.detail.length > 0 ? this.#backlog.detail : this.#live.detail;
      const victim = detail.shift() ?? this.#backlog.essential.shift() ?? this.#takeOldestLive();
      if (!victim) return;
      this.remove(victim, "dropped");
      // The batches up to the next keyframe could not be read, so they go too and count as lost.
      if (kinds[victim.kind].flow !== "stream") continue;
      const follows = (next: Outgoing): boolean => next.kind === victim.kind;
      for (const orphan of detail.take(follows, (next) => follows(next) && next.standsAlone)) {
        this.remove(orphan, "dropped");
      }
    }
  }
}
