import { CONSOLE_PREFIX } from "../../shared/protocol/topics.ts";
import type { Grant } from "../access/grant.ts";
import { refusals } from "./refusals.ts";
import { Reason, type Refusal } from "./wire/reasons.ts";

const MAX_TOPIC_BYTES = 65_535;
/** Aedes' limit for what clients publish. */
export const MAX_TOPIC_LEVELS = 100;

export const SHARE_PREFIX = "$share/";
/** The start of a shared subscription, up to its filter (MQTT 5, 4.8.2). */
const SHARED = /^\$share\/[^/+#]+\/(?=.)/s;

export const isShared = (filter: string): boolean => SHARED.test(filter);

/** The filter that topics are matched against: that of a shared subscription comes after its group. */
export const unshared = (filter: string): string => filter.replace(SHARED, "");

export function isTopic(topic: string): boolean {
  if (topic.length === 0 || /[#+\0]/.test(topic)) return false;
  if (topic.length < MAX_TOPIC_LEVELS) return true;
  return Buffer.byteLength(topic) <= MAX_TOPIC_BYTES && topic.split("/").length <= MAX_TOPIC_LEVELS;
}

/** Refuses a topic that is invalid, or that is reserved for the console's own feed. */
export function topicRefusal(topic: string): Refusal | undefined {
  if (!isTopic(topic)) return { code: Reason.topicNameInvalid, message: refusals.badTopic(topic) };
  if (!topic.startsWith(CONSOLE_PREFIX)) return undefined;
  return { code: Reason.notAuthorized, message: refusals.reservedTopic(topic) };
}

/**
 * Whether a grant allows a subscription. A viewer may not join a shared one, which takes messages from other members.
 */
export const mayJoin = (grant: Grant, filter: string): boolean =>
  grant.maySubscribe(unshared(filter)) && !(grant.role === "viewer" && isShared(filter));
