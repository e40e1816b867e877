import type { IClientPublishOptions } from "mqtt";
import type { Properties } from "../../shared/protocol/message.ts";

/**
 * A message's properties as MQTT.js takes them. User properties go as a list of one-key objects, since a single object
 * would reorder names that repeat or are numbers. mqtt-packet accepts that, although its types do not say so.
 */
export function clientProperties(properties?: Properties): IClientPublishOptions["properties"] {
  if (!properties) return undefined;
  const { correlationData, userProperties, ...others } = properties;
  return {
    ...others,
    correlationData: correlationData && Buffer.from(correlationData),
    userProperties: userProperties?.map(([name, value]) => ({ [name]: value })) as Record<string, string> | undefined,
  };
}
