import { type PropertiesJson, propertiesJsonSchema } from "../../../shared/protocol/properties.ts";
import { base64OfHex, HEX_RULE, hexOfBase64 } from "./hex.ts";

/** Properties as they stand in the form. An empty field means that the property is not sent. */
export interface TypedProperties {
  contentType: string;
  responseTopic: string;
  correlation: string;
  correlationIsHex: boolean;
  expirySeconds: string;
  isText: boolean;
  user: [name: string, value: string][];
}

export type PropertyFaults = Partial<Record<keyof TypedProperties, string>>;

const fieldOf: Record<keyof PropertiesJson, keyof TypedProperties> = {
  contentType: "contentType",
  responseTopic: "responseTopic",
  correlationData: "correlation",
  correlationDataBase64: "correlation",
  messageExpiryInterval: "expirySeconds",
  payloadFormatIndicator: "isText",
  userProperties: "user",
};

export const typedProperties = (json: PropertiesJson = {}): TypedProperties => ({
  contentType: json.contentType ?? "",
  responseTopic: json.responseTopic ?? "",
  correlation: json.correlationDataBase64 ? hexOfBase64(json.correlationDataBase64) : (json.correlationData ?? ""),
  correlationIsHex: !!json.correlationDataBase64,
  expirySeconds: String(json.messageExpiryInterval ?? ""),
  isText: !!json.payloadFormatIndicator,
  user: json.userProperties ?? [],
});

export function readTypedProperties(typed: TypedProperties): { properties?: PropertiesJson; faults: PropertyFaults } {
  const { correlation, correlationIsHex } = typed;
  const [expiry, base64] = [typed.expirySeconds.trim(), correlationIsHex ? base64OfHex(correlation) : ""];
  const user = typed.user.filter(([name, value]) => name || value);
  const properties: PropertiesJson = {
    payloadFormatIndicator: typed.isText || undefined,
    messageExpiryInterval: expiry ? Number(/^\d+$/.exec(expiry)?.[0]) : undefined,
    contentType: typed.contentType || undefined,
    responseTopic: typed.responseTopic || undefined,
    correlationData: (!correlationIsHex && correlation) || undefined,
    correlationDataBase64: base64 || undefined,
    userProperties: user.length > 0 ? user : undefined,
  };
  const faults: PropertyFaults = base64 === undefined ? { correlation: HEX_RULE } : {};
  for (const { path, message } of propertiesJsonSchema.safeParse(properties).error?.issues ?? []) {
    const field = fieldOf[path[0] as keyof PropertiesJson];
    faults[field] = field === "expirySeconds" ? "Give whole seconds, up to 4294967295" : `This ${message}`;
  }
  return {
    properties: Object.values(properties).some((value) => value !== undefined) ? properties : undefined,
    faults,
  };
}
