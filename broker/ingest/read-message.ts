import { z } from "zod";
import { headFlaw, readHead } from "../../shared/protocol/head.ts";
import type { Publish } from "../../shared/protocol/message.ts";
import { type PayloadOptions, UnreadableError, unlessUnreadable } from "../../shared/protocol/payload.ts";
import {
  isUpKind,
  kinds,
  readUp,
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
  const { bulk, flaw } = kinds[kind];
  const head = bulk && readHead(payload, bulk, options);
  const outline =
    head && skipsBulk?.(message) && unlessUnreadable(() => readUp(kind, bulk.emptied(head), compiledReaders));
  if (outline) return { sender, payload: outline, fault: flaw?.(outline.value) };
  try {
    const json = unwrapUp(kind, payload, options);
    const read = readUp(kind, json, compiledReaders);
    return { sender, payload: read, fault: (head && headFlaw(head, json, bulk)) ?? flaw?.(read.value) };
  } catch (error) {
    if (!(error instanceof UnreadableError)) throw error;
    return {
      sender,
      fault: `Unreadable ${kind} payload: ${error.message}. It is recorded as bytes; correct the sender.`,
    };
  }
}
