import { assetLimits } from "../../../../shared/assets/limits.ts";
import type { Wanted } from "../../../../shared/protocol/asset-forms.ts";
import type { UplinkNotice, UplinkOrder } from "../../orders.ts";
import type { LossCause } from "../../twin.ts";
import type { Refusal } from "../publisher.ts";
import type { Parcel } from "../sender.ts";
import type { Shelf } from "../storage.ts";
import type { Wire } from "../wire.ts";
import { Deadlines } from "./deadlines.ts";
import { type Art, type ArtBounds, HeldArt } from "./held-art.ts";
import { Offers } from "./offers.ts";
import { Pending } from "./pending.ts";
import { Uploads } from "./uploads.ts";

/**
 * How long to wait for the console's answer to an offer. Behind another broker it may be down, so the art is then sent
 * anyway.
 */
const ANSWER_MS = 3000;
const ASK_AGAIN_MS = { first: 15_000, most: 600_000 };
/**
 * MQTT 3.1.1 refuses a message only by closing. After this many closes in a row, art pauses so that live data can flow.
 */
const REST = { afterFailures: 5, ms: 120_000 };
/** Limits `#askedFor`. The game resends only the assets that it still uses, so the other names would pile up. */
const MOST_ASKED_FOR = 10_000;

export interface ArtHost {
  session: string;
  shelf?: Shelf;
  bounds: ArtBounds;
  gzip(bytes: Uint8Array): Uint8Array;
  notify(notice: UplinkNotice): void;
  lose(cause: LossCause): void;
  /** Tells the sender that there may be something new to send. */
  wake(): void;
  progressed(): void;
}

/** Offers each asset, uploads those that are wanted, and holds each until the console has it. */
export class ArtUplink {
  readonly #host: ArtHost;
  readonly #held: HeldArt;
  readonly #offers: Offers;
  readonly #uploads: Uploads;
  readonly #restored: Promise<void>;
  /** For each asset, the timer that acts if the console does not answer. */
  readonly #deadlines: Deadlines<Art>;
  /** The assets that a flush waits for. */
  readonly #pending = new Pending<Art>();
  /** Assets that were refused, which the game is not asked for again. */
  readonly #refused = new Set<string>();
  readonly #askedFor = new Set<string>();
  #wire?: Pick<Wire, "listen">;
  /**
   * Only a game with art subscribes to `wanted`, as some brokers end a connection over a subscription that they deny.
   */
  #hasArt = false;
  #subscription?: "made" | "denied";
  #askAgainMs = ASK_AGAIN_MS.first;
  #failures = 0;
  #resting?: ReturnType<typeof setTimeout>;
  /** The broker has refused art on this connection. */
  #isBarred = false;

  constructor(host: ArtHost) {
    this.#host = host;
    this.#deadlines = new Deadlines(host.wake);
    this.#held = new HeldArt(host.shelf, host.bounds, {
      released: ({ name }) => host.notify({ type: "asset-taken", name }),
      evicted: (art) => this.#end(art, art.delivered ? undefined : "outboxFull"),
      problem: (message) => host.notify({ type: "problem", message }),
    });
    this.#offers = new Offers({
      isHeld: (art) => this.#held.get(art.name) === art,
      wake: host.wake,
      arrived: (offered, delayMs) => {
        this.#uploads.measure(delayMs);
        for (const art of offered) if (!this.#deadlines.has(art)) this.#awaitAnswer(art);
      },
    });
    this.#uploads = new Uploads({
      ...host,
      load: (art) => this.#held.load(art),
      progressed: () => {
        this.#failures = 0;
        host.progressed();
      },
      sent: (art) => this.#sent(art),
      missing: (art) => this.#end(art),
    });
    this.#restored = this.#held.restore(host.session).then((left) => {
      for (const art of left) this.#begin(art);
    });
  }

  /** How many assets neither the console nor its broker has. */
  get unsent(): number {
    return this.#held.all.filter((art) => !art.delivered).length;
  }

  take({ name, t, bytes, passing = false }: Extract<UplinkOrder, { type: "asset" }>): void {
    const { session, notify } = this.#host;
    const art = { name, session, t: Math.floor(t), size: bytes.length, passing, askedFor: this.#askedFor.delete(name) };
    const known = this.#held.get(name);
    const isOversized = art.size > assetLimits.maxBytes;
    if (isOversized) this.#refuse(art, `it has ${art.size} bytes, and the limit is ${assetLimits.maxBytes}`);
    if (isOversized || known?.session === session) notify({ type: "asset-taken", name });
    else {
      this.#end(known);
      this.#begin(art);
      this.#held.add(art, bytes, !this.#wire);
    }
  }

  /** Each connection offers everything again, as it may lead to another console. */
  setWire(wire?: Pick<Wire, "listen">): void {
    const wasCutOff = !this.#isBarred && (this.#uploads.inFlight || this.#offers.inFlight);
    if (wasCutOff && ++this.#failures >= REST.afterFailures) this.#rest();
    this.#isBarred = false;
    this.#reset(wire);
    for (const art of wire ? this.#held.all : []) this.#offers.add(art);
    this.#subscribe();
  }

  hear({ have = [], want = [], refused = [] }: Wanted): void {
    for (const art of have.map((name) => this.#held.get(name))) if (!art?.askedFor || art.delivered) this.#end(art);
    for (const { name, cause } of refused) this.#refuse(this.#held.get(name), cause);
    const names: string[] = [];
    for (const name of want) {
      const art = this.#held.get(name);
      // This may be a late answer to an old offer, sent before the parts arrived, so wait before uploading again.
      if (art?.delivered) this.#deadlines.set(art, ANSWER_MS, () => this.#upload(art));
      else if (art) this.#upload(art);
      else if (!this.#refused.has(name)) names.push(name);
    }
    if (this.#askedFor.size > MOST_ASKED_FOR) this.#askedFor.clear();
    for (const name of names) this.#askedFor.add(name);
    if (names.length > 0) this.#host.notify({ type: "assets-wanted", names });
    this.#host.wake();
  }

  /** The next offer or part. The sender asks for it when it has room to spare. */
  next(): Parcel | undefined {
    return this.#resting || this.#isBarred ? undefined : (this.#offers.next() ?? this.#uploads.next());
  }

  refused({ reason }: Refusal): void {
    this.#isBarred = true;
    this.#giveWay(`The broker refuses art (${reason})`);
  }

  /** Resolves when every asset held now has reached the console or its broker, or cannot be sent. */
  async flushed(): Promise<void> {
    await this.#restored;
    if (!this.#resting && !this.#isBarred) await this.#pending.gone();
  }

  save(): void {
    this.#held.save();
  }

  async close(): Promise<void> {
    await this.#restored;
    this.#reset();
    clearTimeout(this.#resting);
    await this.#held.close();
  }

  #reset(wire?: Pick<Wire, "listen">): void {
    this.#offers.reset();
    this.#uploads.reset();
    this.#deadlines.cancelAll();
    [this.#wire, this.#subscription, this.#askAgainMs] = [wire, undefined, ASK_AGAIN_MS.first];
  }

  /** Reports that art cannot be sent for now. The art is kept, but no flush waits for it. */
  #giveWay(cause: string): void {
    const message = `${cause}, so art waits. The broker must take 65 kB on its asset topic.`;
    this.#host.notify({ type: "problem", message });
    for (const art of this.#held.all) this.#pending.delete(art);
  }

  #rest(): void {
    this.#giveWay("The connection ends whenever art is sent");
    this.#resting = setTimeout(() => {
      this.#resting = undefined;
      this.#host.wake();
    }, REST.ms);
  }

  #begin(art: Art): void {
    this.#hasArt = true;
    this.#pending.add(art);
    if (this.#wire) this.#offers.add(art);
    this.#subscribe();
  }

  #subscribe(): void {
    if (!this.#wire || !this.#hasArt || this.#subscription) return;
    this.#subscription = "made";
    this.#wire.listen("wanted", () => {
      this.#subscription = "denied";
    });
  }

  #awaitAnswer(art: Art): void {
    const waitMs = this.#askAgainMs;
    if (!art.delivered)
      this.#deadlines.set(art, this.#subscription === "denied" ? 0 : ANSWER_MS, () => this.#upload(art));
    else if (this.#pending.has(art)) this.#sent(art);
    else {
      this.#deadlines.set(art, waitMs, () => {
        this.#askAgainMs = Math.min(2 * waitMs, ASK_AGAIN_MS.most);
        this.#offers.add(art);
      });
    }
  }

  #upload(art: Art): void {
    this.#deadlines.cancel(art);
    art.delivered = false;
    this.#uploads.add(art);
  }

  #sent(art: Art): void {
    const isDenied = this.#subscription === "denied";
    art.delivered = true;
    this.#deadlines.set(art, isDenied ? 0 : ANSWER_MS, () => {
      // Let go of it if no answer can come, or if it is only in memory, where it would block the game's other art.
      if (isDenied || !this.#held.outlivesRun(art)) return this.#end(art);
      this.#pending.delete(art);
      this.#offers.add(art);
    });
  }

  #refuse(art: Art | undefined, cause: string): void {
    if (!art) return;
    this.#refused.add(art.name);
    this.#host.notify({ type: "problem", message: `A model or image is drawn as a box in the twin: ${cause}.` });
    this.#end(art, "overLimit");
  }

  #end(art?: Art, loss?: LossCause): void {
    if (!art) return;
    this.#deadlines.cancel(art);
    this.#uploads.remove(art);
    this.#held.remove(art);
    this.#pending.delete(art);
    if (loss) this.#host.lose(loss);
    this.#host.progressed();
  }
}
