import { z } from "zod";
import { headFlaw, readHead } from "../../shared/protocol/head.ts";
import type { Publish } from "../../shared/protocol/message.ts";
import { type PayloadOptions, UnreadableError, unlessUnreadable } from "../../shared/protocol/payload.ts";
import {
  isUpKind,
  kinds,
  readUp,
  type UpKind,
  type UpPayload,
  unwrapUp,
  upKinds,
  upReaders,
} from "../../shared/protocol/registry.ts";
import { ID_RULE, isPlaytwinTopic } from "../../shared/protocol/topics.ts";
import { type KnownTopic, knownTopic } from "./known-topics.ts";

const compiledReaders = upReaders((schema) => z.compile(schema), false);

/** What can be read from a message alone, without the messages before it. */
export interface Content {
  /** Given for a well-formed `up` topic. */
  sender?: KnownTopic;
  payload?: UpPayload;
  /** Why a message under Playtwin's root cannot be used, or not all of it, and the remedy. */
  fault?: string;
}

const NOTHING: Content = {};

/**
 * Parses a message. If `skipsBulk` says so, a payload with a head is read by that alone, and its bulk is left empty.
 */
export function readMessage<M extends Publish>(
  message: M,
  options: PayloadOptions,
  skipsBulk?: (message: M) => boolean,
): Content {
  const { topic, payload, retain } = message;
  if (!isPlaytwinTopic(topic)) return NOTHING;
  const sender = knownTopic(topic);
  if (!sender) {
    return { fault: `The topic must be playtwin/v1/up/{game}/{device}/{kind}, and a game or device id ${ID_RULE}.` };
  }
  if (sender.way === "down") return NOTHING;
  // An empty payload only clears a retained message.
  if (payload.length === 0 && retain) return { sender };
  const { kind } = sender;
  if (!isUpKind(kind)) return { sender, fault: `"${kind}" is no kind of telemetry; use one of ${upKinds.join(", ")}.` };
  const skimmed = skipsBulk?.(message) ? readByHead(kind, payload, options, sender) : undefined;
  return skimmed ?? readWhole(kind, payload, options, sender);
}

/** Gives nothing unless the payload has a head that can be read. The value's bulk is empty. */
export function readByHead(
  kind: UpKind,
  payload: Uint8Array,
  options: PayloadOptions,
  sender?: KnownTopic,
): Content | undefined {
  const { bulk, flaw } = kinds[kind];
  const head = bulk && readHead(payload, bulk, options);
  const read = head && unlessUnreadable(() => readUp(kind, bulk.emptied(head), compiledReaders));
  return read && { sender, payload: read, fault: flaw?.(read.value) };
}

export function readWhole(kind: UpKind, payload: Uint8Array, options: PayloadOptions, sender?: KnownTopic): Content {
  const { bulk, flaw } = kinds[kind];
  try {
    const json = unwrapUp(kind, payload, options);
    const read = readUp(kind, json, compiledReaders);
    const head = bulk && readHead(payload, bulk, options);
    return { sender, payload: read, fault: (head && headFlaw(head, json, bulk)) ?? flaw?.(read.value) };
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    return {
      sender,
      fault: `Unreadable ${kind} payload: ${error.message}. It is recorded as bytes; correct the sender.`,
    };
  }
}
