import type { z } from "zod";
import type { JsonObject } from "../protocol/fields.ts";
import type { Bulk } from "../protocol/head.ts";
import type { Qos } from "../protocol/message.ts";
import type { PayloadOptions } from "../protocol/payload.ts";

/** How a kind is published. The console accepts any kind at any QoS, retained or not. */
export interface Delivery {
  qos: Qos;
  retain: boolean;
}

/** What a kind's reader is built from. */
export interface ReaderTools {
  /** Makes a function that parses by the schema, and throws `UnreadableError`. */
  read<T>(schema: z.ZodType<T>): (json: JsonObject) => T;
  /** The recorder reads every message, and does without the parts that only a view needs. */
  inFull: boolean;
}

/** Where a value stands in session time. */
export interface Placing {
  /** False if it means nothing without the messages before it. By default true. */
  standsAlone?: boolean;
  /** The times of a batch's values. By default it has one, at the message's time. */
  times?: ArrayLike<number>;
}

/** All that the console, the dashboard and the SDK need to know of one kind of `up` message. */
export interface Kind<Value = unknown> extends Delivery {
  /** For a kind whose payload is not just JSON: the fields that its reader is given. Throws `UnreadableError`. */
  unwrap?(payload: Uint8Array, options: PayloadOptions): JsonObject;
  reader(tools: ReaderTools): (json: JsonObject) => Value;
  /** Its packed form may have a head, which is all that the recorder needs. */
  bulk?: Bulk;
  /**
   * A value without what only a view needs. It has the same place and assets, and a profile's frames and pauses. Only a
   * kind that has this is read on the console's other threads, which send it back.
   */
  outline?(value: Value): Value;
  /** `t` is the message's time as the console resolved it. */
  place?(value: Value, t: number): Placing;
  /**
   * A `latest` value holds until the next, so retention keeps the last one. A `stream` holds changes between
   * keyframes, and is useless from a lost message to the next keyframe. `events` are a list, and each stands alone.
   * A `keyed` message changes only the keys that it names, so of earlier ones only each key's last is needed.
   * `files` belong to the game and not to a moment, so they are in no feed, window or timeline.
   */
  flow: "latest" | "stream" | "events" | "keyed" | "files";
  /** The keys that a value of a `keyed` kind names. */
  keys?(value: Value): string[];
  /** The longest that a message has any effect. Nothing older is needed, even if nothing since stands alone. */
  lastsMs?: number;
  /** A clip also holds the messages from before it that still apply at its start. */
  inForceAtClipStart: boolean;
  /** A batch may be stamped later than its values, so a clip also holds the batch across its end. */
  stampedLate?: true;
  /** `detail` is the bulk of the bytes. It is the first to go from a full store, and from a full outbox. */
  tier: "detail" | "outline";
  /** After an outage the SDK sends the current value of these kinds first, the lowest rank first. */
  resendRank?: number;
  /** The game writes the payload itself, so the SDK tells its maker if the console could not read it. */
  writtenByGame?: true;
  /** Its payloads are compressed by their own format, so the store does not try again. */
  compressed?: true;
  /** A twin can be drawn from it. */
  drawn?: true;
  /** The names of the assets that a value mentions. */
  assets?(value: Value): string[];
  /** What is wrong with a value that can be shown all the same. It is listed under problems. */
  flaw?(value: NoInfer<Value>): string | undefined;
}

/** Only infers the value's type from the reader. */
export const kind = <Value>(descriptor: Kind<Value>): Kind<Value> => descriptor;
