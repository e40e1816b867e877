import { z } from "zod";

const MAX_TOPIC_BYTES = 65_535;
const encoder = new TextEncoder();

/** Whether a message may be published under this name (MQTT 3.1.1, section 4.7.3). */
export const isTopicName = (topic: string): boolean =>
  topic !== "" &&
  !/[#+\0\p{Surrogate}]/u.test(topic) &&
  (topic.length * 3 <= MAX_TOPIC_BYTES || encoder.encode(topic).length <= MAX_TOPIC_BYTES);

export const TOPIC_RULE = "must be 1 to 65,535 bytes without +, # or NUL";
export const topicNameSchema = z.string().refine(isTopicName, TOPIC_RULE);
