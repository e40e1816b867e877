import { LRUCache } from "lru-cache";
import { type BodyFrame, toBodyFrame } from "../../../../shared/kinds/physics/body-frame.ts";
import type { PackedPhysics } from "../../../../shared/kinds/physics/packed-physics.ts";
import { unpackPhysics } from "../../../../shared/kinds/physics/physics-unpacker.ts";
import { placeFrames } from "../../../../shared/kinds/profile/frame-batch.ts";
import { unwrapAsset } from "../../../../shared/protocol/asset-forms.ts";
import type { JsonObject } from "../../../../shared/protocol/fields.ts";
import type { Message } from "../../../../shared/protocol/message.ts";
import { isGzip, type PayloadOptions, readPayload, UnreadableError } from "../../../../shared/protocol/payload.ts";
import { isUpKind, readUp, unwrapUp } from "../../../../shared/protocol/registry.ts";
import { type DeviceKey, devicePath, parseTopic } from "../../../../shared/protocol/topics.ts";
import { schemaOf } from "./json-schema.ts";
import { FRAME_SAMPLE, framesOf, STEP_SAMPLE, stepOf } from "./plots.ts";
import { ArtFiles } from "./scene/art/art-files.ts";
import { boardEntities } from "./scene/board.ts";
import { sceneView, WorldViews } from "./scene/world-views.ts";
import { screenViews } from "./screen-views.ts";
import type { View } from "./view.ts";

/** The most sessions to remember, and the most physics batches to keep for decoding the batch after them. */
const MAX_REMEMBERED = 2000;
/** The most bodies in all the steps that are buffered before they are written. */
const MAX_HELD_BODIES = 1_000_000;
const DECODED_KINDS = new Set(["profile", "physics", "scene", "board"]);

export interface Decoded {
  /** The payload, if it is a JSON object, gzipped or not. */
  json?: JsonObject;
  /** What a viewer cannot read from the payload as it is. They are made as they are read. */
  views?: Iterable<View>;
}

interface SessionView {
  /** The Unix time of `t` = 0, from the message that was least delayed. */
  origin: number;
  world: WorldViews;
}

function plotOf({ topic }: Message, sample: JsonObject, values: View["values"]): View {
  return { topic: `decoded/${topic}`, schema: () => [`decoded/${topic}`, schemaOf(sample)], values };
}

/** Turns the messages of one export into what a viewer plots and draws: every frame, and a step of each batch. */
export class Decoder {
  readonly #options: PayloadOptions;
  readonly #sessions = new LRUCache<string, SessionView>({ max: MAX_REMEMBERED });
  /** By session and the `seq` of the batch that continues from it. */
  readonly #lastSteps = new LRUCache<string, BodyFrame>({ max: MAX_REMEMBERED });
  readonly #files = new ArtFiles();
  readonly #holding = new Set<WorldViews>();
  #heldBodies = 0;

  constructor(options: PayloadOptions) {
    this.#options = options;
  }

  decode(message: Message): Decoded {
    const { payload, time } = message;
    // A failed parse is slow, and most payloads that are not JSON show it at once.
    if (message.session === undefined && payload[0] !== 0x7b && !isGzip(payload)) return {};
    let json: JsonObject | undefined;
    try {
      if (message.topic.endsWith("/asset") && parseTopic(message.topic)) this.#keepAsset(payload);
      if (message.t !== undefined && message.topic.endsWith("/screen")) return this.#picture(message, message.t);
      json = readPayload(payload, this.#options);
      const { plot, drawn } = this.#telemetry(message, json);
      const plotted = plot ?? (isGzip(payload) ? plotOf(message, json, [{ time, value: json }]) : undefined);
      return { json, views: (drawn || plotted) && this.#views(drawn, plotted) };
    } catch (error) {
      if (error instanceof UnreadableError) return { json };
      throw error;
    }
  }

  /** What the worlds have held back. */
  *flush(): Iterable<View> {
    for (const world of this.#holding) yield* world.flush();
    this.#holding.clear();
    this.#heldBodies = 0;
  }

  *#views(drawn: Iterable<View> = [], plot?: View): Iterable<View> {
    yield* drawn;
    if (plot) yield plot;
    if (this.#heldBodies > MAX_HELD_BODIES || this.#holding.size > MAX_REMEMBERED) yield* this.flush();
  }

  #keepAsset(payload: Uint8Array): void {
    const up = readUp("asset", unwrapAsset(payload, this.#options));
    if (up.kind === "asset") this.#files.add(up.value);
  }

  #picture(message: Message, t: number): Decoded {
    const parts = parseTopic(message.topic);
    const up = readUp("screen", unwrapUp("screen", message.payload, this.#options));
    if (!parts || up.kind !== "screen") return {};
    return { views: screenViews(devicePath(parts), this.#sessionOf(parts, message).timeOf(t), up.value) };
  }

  #sessionOf(parts: DeviceKey, { session: name, time }: Message) {
    const path = `${devicePath(parts)}/${name}`;
    const session = this.#sessions.get(path) ?? {
      origin: Infinity,
      world: new WorldViews(devicePath(parts), this.#files),
    };
    this.#sessions.set(path, session);
    /** `lastT` is that of the message's last value. */
    const timeOf = (valueT: number, lastT = valueT): number => {
      session.origin = Math.min(session.origin, time - lastT);
      return Math.max(0, session.origin + valueT);
    };
    return { path, world: session.world, timeOf };
  }

  #telemetry(message: Message, json: JsonObject): { plot?: View; drawn?: Iterable<View> } {
    const { topic, t } = message;
    const parts = t === undefined ? undefined : parseTopic(topic);
    if (t === undefined || !parts || !isUpKind(parts.kind) || !DECODED_KINDS.has(parts.kind)) return {};
    const up = readUp(parts.kind, json);
    const { path, world, timeOf } = this.#sessionOf(parts, message);

    if (up.kind === "profile") {
      placeFrames(up.value, t);
      const frames = framesOf(up.value);
      const values = frames.map((value) => ({ time: timeOf(value.t, frames.at(-1)?.t), value }));
      return { plot: plotOf(message, FRAME_SAMPLE, values) };
    }
    if (up.kind === "board") {
      return { drawn: [sceneView(devicePath(parts), "board", timeOf(t), boardEntities(up.value))] };
    }
    this.#holding.add(world);
    if (up.kind === "scene") return { drawn: world.addScene(timeOf(t), up.value) };
    if (up.kind !== "physics") return {};
    const step = "packed" in up.value ? this.#lastStep(path, up.seq ?? 0, up.value, t) : toBodyFrame(up.value, t);
    if (!step) return { plot: plotOf(message, STEP_SAMPLE, []) };
    const at = timeOf(step.t);
    this.#heldBodies += 1 + step.roster.length;
    return {
      drawn: world.addStep(at, step),
      plot: "packed" in up.value ? plotOf(message, STEP_SAMPLE, [{ time: at, value: stepOf(step) }]) : undefined,
    };
  }

  #lastStep(session: string, seq: number, batch: PackedPhysics, t: number): BodyFrame | undefined {
    const before = this.#lastSteps.get(`${session}/${seq}`);
    this.#lastSteps.delete(`${session}/${seq}`);
    if (!batch.key && !before) return undefined;
    const last = unpackPhysics(batch, t, batch.key ? undefined : before).at(-1);
    if (last) this.#lastSteps.set(`${session}/${seq + 1}`, last);
    return last;
  }
}
