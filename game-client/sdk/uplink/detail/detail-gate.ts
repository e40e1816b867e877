import type { Detail, DetailMode } from "../../../../shared/kinds/detail.ts";
import type { UpKind } from "../../../../shared/protocol/registry.ts";
import { REPORT_EVENT } from "../../../../shared/protocol/report.ts";
import type { UplinkOrder } from "../../orders.ts";
import type { Encoder } from "../encoder.ts";
import type { Encoded } from "../outgoing.ts";
import { Queue } from "../queue.ts";
import { Hitches } from "./hitches.ts";
import { type Held, Ring } from "./ring.ts";
import { Summaries, spanOf } from "./summaries.ts";

/** How much detail is held: the 10 s that the manual promises, plus the batches that were under way. */
const BEFORE_MS = 12_000;
const AFTER_MS = 3000;
/** A freeze advances the ring's clock by at most this, so that it does not push out the seconds that led to it. */
const LONGEST_TICK_MS = 1000;
const RING_BYTES = 32 * 1024 * 1024;
/** In Node the uplink shares the game's thread, and compressing a whole ring at once would be a hitch. */
const SLICE_MS = 2;

function isIncident(order: UplinkOrder): boolean {
  if (order.type !== "json" || order.kind !== "event") return order.type === "incident";
  const { name, level } = JSON.parse(order.json);
  return level === "error" || name === REPORT_EVENT;
}

/**
 * Sends detail while it is wanted. Otherwise it holds the last seconds in a ring, and sends only summaries of the
 * frames.
 */
export class DetailGate {
  mode: DetailMode = "full";
  readonly #encoder: Encoder;
  readonly #send: (message: Encoded, isBacklog?: boolean) => void;
  readonly #summaries: Summaries;
  readonly #hitches = new Hitches();
  /** Present only while detail is being held. */
  #ring?: Ring;
  readonly #broken = new Set<UpKind>();
  /** Messages that have left the ring and have their `seq`, but are not yet encoded and in the outbox. */
  readonly #owed = new Queue<() => Encoded>();
  #timer?: ReturnType<typeof setTimeout>;
  #watchedUntilMs = -Infinity;
  #incidentUntilT = -Infinity;
  #lastT = 0;
  #clockMs = 0;
  /**
   * The length of a batch of frames. The ring holds that much more, since a hitch is seen only when its batch comes.
   */
  #batchMs = 0;

  constructor(encoder: Encoder, send: (message: Encoded, isBacklog?: boolean) => void) {
    this.#encoder = encoder;
    this.#send = send;
    this.#summaries = new Summaries((summary, t) => this.#sendNow(encoder.profile("profile", summary, t)));
  }

  get isHolding(): boolean {
    return this.#ring !== undefined;
  }

  hear({ mode, watchedMs = 0 }: Detail): void {
    this.mode = mode;
    this.#watchedUntilMs = watchedMs > 0 ? performance.now() + watchedMs : -Infinity;
    this.#settle();
  }

  /** Call this with each order, before the order is carried out. */
  notice(order: UplinkOrder): void {
    this.#clockMs += Math.min(LONGEST_TICK_MS, Math.max(0, order.t - this.#lastT));
    this.#lastT = Math.max(this.#lastT, order.t);
    if (this.mode === "full") return;
    const hasHitch = order.type === "frames" && this.#hitches.areAmong(order.frames);
    if (hasHitch || isIncident(order)) this.#incidentUntilT = this.#lastT + AFTER_MS;
    this.#settle();
    this.#ring?.keepFrom(this.#clockMs - BEFORE_MS - this.#batchMs);
    // A rollout must be able to tell the frames before a config from those after it.
    if (order.type === "json" && order.kind === "reported") this.#summaries.flush();
  }

  pass(message: Held): void {
    if (message.standsAlone) this.#broken.delete(message.kind);
    if (this.#broken.has(message.kind)) return;
    if (this.#ring) this.#ring.add(message, this.#clockMs);
    else this.#sendNow(message);
    if (this.#broken.has("physics")) this.#encoder.restartStreams();
  }

  passFrames(order: Extract<UplinkOrder, { type: "frames" }>): void {
    if (!this.#ring) {
      this.#send(this.#encoder.frames(order));
      return;
    }
    const profile = this.#encoder.toProfile(order);
    const { frames } = profile;
    this.#batchMs = spanOf(frames);
    if (frames.length > 0) this.pass(this.#encoder.profile("zones", { frames }));
    this.#summaries.add(profile, order.t);
  }

  connected(): void {
    this.#summaries.sendNextAtOnce();
  }

  /** Puts the summaries and all released messages into the outbox. What is in the ring stays there. */
  flush(): void {
    this.#summaries.flush();
    this.#payOwed(Infinity);
  }

  #settle(): void {
    const isWanted =
      this.mode === "full" || performance.now() < this.#watchedUntilMs || this.#lastT < this.#incidentUntilT;
    if (isWanted && this.#ring) this.#release(this.#ring);
    else if (!isWanted && !this.#ring) {
      this.#ring = new Ring(RING_BYTES, this.#lastT, this.#broken);
      this.#summaries.sendNextAtOnce();
      this.#sayHolding(true, this.#lastT);
    }
  }

  /** Empties the ring. The newest group of each kind is sent live, and the older ones as backlog. */
  #release(ring: Ring): void {
    this.#ring = undefined;
    this.#summaries.flush();
    for (const groups of ring.contents()) {
      const numbered = groups.map((messages) => messages.flatMap((message) => message.number() ?? []));
      for (const encode of numbered.pop() ?? []) this.#send(encode());
      for (const encode of numbered.flat()) this.#owed.push(encode);
    }
    this.#sayHolding(false, Math.min(ring.wholeFromT, this.#lastT));
    // A keyframe names all art in use, so the console will ask for any that the ring has dropped.
    this.#encoder.restartStreams();
    this.#payOwed(SLICE_MS);
  }

  #payOwed(withinMs: number): void {
    clearTimeout(this.#timer);
    const untilMs = performance.now() + withinMs;
    for (let encode = this.#owed.shift(); encode; encode = this.#owed.shift()) {
      this.#send(encode(), true);
      if (performance.now() >= untilMs) break;
    }
    if (this.#owed.length > 0) this.#timer = setTimeout(() => this.#payOwed(SLICE_MS));
  }

  #sayHolding(holding: boolean, t: number): void {
    this.#send(this.#encoder.json("holding", t, JSON.stringify({ holding })));
  }

  #sendNow(message: Held): void {
    const encode = message.number();
    if (encode) this.#send(encode());
  }
}
