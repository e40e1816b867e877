import { defaultQuanta, pixelQuanta } from "../../../shared/kinds/physics/packed-physics.ts";
import { PhysicsPacker } from "../../../shared/kinds/physics/physics-packer.ts";
import { packProfile } from "../../../shared/kinds/profile/pack-profile.ts";
import type { Profile } from "../../../shared/kinds/profile.ts";
import { type Bulk, gzipWithHead, headEnd, withBulkLast } from "../../../shared/protocol/head.ts";
import { protocolLimits } from "../../../shared/protocol/limits.ts";
import { kinds, type UpKind } from "../../../shared/protocol/registry.ts";
import { type UplinkOrder, ZONE_STRIDE, ZoneField } from "../orders.ts";
import type { PlainStep } from "../recorded-steps.ts";
import type { LossCause } from "../twin.ts";
import type { Encoded, Unnumbered } from "./outgoing.ts";
import type { Settings } from "./settings.ts";
import { StepMerger } from "./step-merger.ts";

type OrderOf<Type> = Extract<UplinkOrder, { type: Type }>;

/** Messages up to this size are by default not gzipped, so that any MQTT tool can show them. */
const PLAIN_UP_TO_BYTES = 16 * 1024;
/** Below this, gzip's header costs more than it saves. */
const DETAIL_PLAIN_UP_TO_BYTES = 128;

const utf8 = new TextEncoder();
const roundUs = (ms: number): number => Math.round(ms * 1000) / 1000;

/**
 * Adds the envelope to `json`, which must be an object, and gzips the result if it is large. The envelope goes last, so
 * that it wins over a game's field of the same name. In a packed batch it goes first, as part of the head.
 */
export function encodeJson(
  { session, seq, t }: { session: string; seq: number; t: number },
  kind: UpKind,
  json: string,
  gzip: (bytes: Uint8Array) => Uint8Array,
  plainUpToBytes = PLAIN_UP_TO_BYTES,
): Encoded {
  const envelope = `"session":"${session}","seq":${seq},"t":${roundUs(t)}`;
  const { bulk } = kinds[kind];
  const headChars = bulk ? headCharsOf(json, bulk) : 0;
  const head = headChars > 0 ? `{${envelope},${json.slice(1, headChars)}` : "";
  const fields = json === "{}" ? "{" : `${json.slice(0, -1)},`;
  const bytes = utf8.encode(head ? head + json.slice(headChars) : `${fields}${envelope}}`);
  if (bytes.length <= plainUpToBytes) return { kind, payload: bytes, standsAlone: true };
  const packed = head ? gzipWithHead(bytes, utf8.encode(head).length, gzip) : gzip(bytes);
  return { kind, payload: packed.length < bytes.length ? packed : bytes, standsAlone: true };
}

/** How many characters come before the bulk, or 0 if there is no bulk. */
function headCharsOf(json: string, bulk: Bulk): number {
  const at = json.indexOf(headEnd(bulk));
  return at < 0 ? 0 : at + headEnd(bulk).length;
}

const batchJson = (kind: "physics" | "profile" | "zones", batch: object): string =>
  JSON.stringify(withBulkLast(batch, kinds[kind].bulk as Bulk));

/** Makes the payloads of one session: packed, numbered and compressed. */
export class Encoder {
  readonly #session: string;
  readonly #gzip: (bytes: Uint8Array) => Uint8Array;
  readonly #lose: (cause: LossCause, count: number) => void;
  readonly #seqs = new Map<UpKind, number>();
  #packer: PhysicsPacker;
  /** True if the game chose its own quanta, or if those for pixels are already in use. */
  #keepsQuanta: boolean;
  readonly #merger: StepMerger;

  constructor(
    { session, quanta }: Pick<Settings, "session" | "quanta">,
    gzip: (bytes: Uint8Array) => Uint8Array,
    lose: (cause: LossCause, count: number) => void,
  ) {
    this.#session = session;
    this.#gzip = gzip;
    this.#lose = lose;
    this.#merger = new StepMerger(lose);
    this.#packer = new PhysicsPacker(quanta);
    this.#keepsQuanta = JSON.stringify(quanta) !== JSON.stringify(defaultQuanta);
  }

  /** Leaves a gap for messages that were lost before they came here. Physics goes on from a keyframe. */
  skip(kind: UpKind, count: number): void {
    this.#seqs.set(kind, (this.#seqs.get(kind) ?? 0) + count);
    if (kind !== "physics") return;
    this.#packer.restart();
    this.#merger.forgetDetails();
  }

  /**
   * Makes the next physics a keyframe. After an outage the console may be another one, or may lack the last keyframe.
   */
  restartStreams(): void {
    this.#packer.restart();
  }

  get nextSeqs(): Partial<Record<UpKind, number>> {
    return Object.fromEntries(this.#seqs);
  }

  json(kind: UpKind, t: number, json: string, plainUpToBytes = PLAIN_UP_TO_BYTES): Encoded {
    return encodeJson(this.#nextEnvelope(kind, t), kind, json, this.#gzip, plainUpToBytes);
  }

  unnumbered(kind: UpKind, t: number, json: string, plainUpToBytes: number, standsAlone = true): Unnumbered {
    const number = () => {
      const envelope = this.#nextEnvelope(kind, t);
      return () => ({ ...encodeJson(envelope, kind, json, this.#gzip, plainUpToBytes), standsAlone });
    };
    return { kind, t, bytes: json.length, standsAlone, number };
  }

  steps({ steps, numbers }: OrderOf<"steps">): Unnumbered[] {
    const frames = this.#merger.frames(steps, numbers);
    const unshown = steps.find((step): step is PlainStep => "unshown" in step && Boolean(step.unshown))?.unshown;
    if (!this.#keepsQuanta && steps.some(({ inPixels }) => inPixels))
      [this.#packer, this.#keepsQuanta] = [new PhysicsPacker(pixelQuanta), true];
    const nonFiniteBefore = this.#packer.nonFinite;
    const payloads = this.#packer.pack(frames);
    if (this.#packer.nonFinite > nonFiniteBefore) this.#lose("nonFinite", this.#packer.nonFinite - nonFiniteBefore);
    return payloads.map(({ t, ...payload }) => {
      const standsAlone = !("packed" in payload) || payload.key === true;
      const json = batchJson("physics", { ...payload, unshown });
      return this.unnumbered("physics", t, json, DETAIL_PLAIN_UP_TO_BYTES, standsAlone);
    });
  }

  toProfile(order: OrderOf<"frames">): Profile {
    return { ...toProfile(order, () => this.#lose("overLimit", 1)), code: order.code };
  }

  frames(order: OrderOf<"frames">): Encoded {
    return this.profile("profile", this.toProfile(order), order.t).number()();
  }

  /** `nowT` is the time of a batch with neither frames nor pauses. */
  profile(kind: "profile" | "zones", profile: Profile, nowT = 0): Unnumbered {
    const { t, ...packed } = packProfile(profile, profile.pauses?.[0]?.t ?? nowT, () => this.#lose("nonFinite", 1));
    return this.unnumbered(kind, t, batchJson(kind, packed), DETAIL_PLAIN_UP_TO_BYTES);
  }

  #nextEnvelope(kind: UpKind, t: number): { session: string; seq: number; t: number } {
    const seq = this.#seqs.get(kind) ?? 0;
    this.#seqs.set(kind, seq + 1);
    return { session: this.#session, seq, t };
  }
}

function toProfile({ frames, pauses, names, threads, numbers }: OrderOf<"frames">, onExcess: () => void): Profile {
  // Each name costs a value in every frame of the batch, so the limit holds before they are packed.
  const counted = new Set<string>();
  const hasRoom = ([name]: [string, number]): boolean => {
    if (counted.size < protocolLimits.maxCounters) counted.add(name);
    if (!counted.has(name)) onExcess();
    return counted.has(name);
  };
  let at = 0;
  const field = (offset: number): number => numbers[at + offset] ?? 0;
  return {
    frames: frames.map(({ zones: count, counters, ...frame }) => {
      const zones = [];
      for (; zones.length < count; at += ZONE_STRIDE) {
        // Rounding the ends, not the length, keeps each child inside its parent.
        const startT = roundUs(field(ZoneField.startT));
        zones.push({
          name: names[field(ZoneField.name)] ?? "",
          thread: threads[field(ZoneField.thread)],
          depth: field(ZoneField.depth),
          start: startT - frame.t,
          ms: roundUs(field(ZoneField.endT)) - startT,
        });
      }
      return { ...frame, zones, counters: Object.fromEntries([...counters].filter(hasRoom)) };
    }),
    pauses: pauses.map((pause) => ({ ...pause, t: roundUs(pause.t), ms: roundUs(pause.ms) })),
  };
}
