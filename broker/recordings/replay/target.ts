import { randomBytes } from "node:crypto";
import { Socket } from "node:net";
import type { IClientOptions, IConnackPacket, MqttClient } from "mqtt";
import { describeReason, termsOf, turnsDownVersion5 } from "../../../shared/protocol/broker-terms.ts";
import type { Publish, Qos } from "../../../shared/protocol/message.ts";
import { REPLAY_CLIENT_PREFIX } from "../../ingest/replay-client.ts";
import { clientProperties } from "../../mqtt/client-properties.ts";
import { asBuffer } from "../bytes.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const NO_PROPERTIES = "The broker does not speak MQTT 5, so messages were sent without their properties";

/** The broker that a replay publishes on. */
export interface Target {
  /** Without credentials. */
  name: string;
  /** Whether it keeps the order of messages whatever their QoS. */
  keepsOrder: boolean;
  /** The most messages that it lets be unacknowledged at once. */
  maxInFlight?: number;
  /** What it could not take of the messages so far. */
  losses?: Set<string>;
  /** How long to wait before the first message. */
  leadInMs?: number;
  /** Resolves once the broker has the message, as far as its QoS tells. */
  publish(publish: Publish): Promise<void>;
  /** Resolves to the cause if the connection is lost. */
  lost?: Promise<Error>;
  /** Sends what is still on its way, unless `abandon` is set. */
  close?(abandon: boolean): Promise<void>;
}

export interface Login {
  username?: string;
  password?: string;
  /** A PEM file's content. */
  ca?: string;
}

export const newClientId = (): string => `${REPLAY_CLIENT_PREFIX}${randomBytes(3).toString("hex")}`;

/** MQTT.js is CommonJS, so its chunk of the build has only a default export. */
const loadMqtt = async () => (await import("mqtt")).default;

async function logIn(url: string, options: IClientOptions): Promise<{ client: MqttClient; connack?: IConnackPacket }> {
  const { connect, ReasonCodes } = await loadMqtt();
  const client = connect(url, options);
  let connack: IConnackPacket | undefined;
  client.on("packetreceive", (packet) => {
    if (packet.cmd === "connack") connack = packet;
  });
  const failure = await new Promise<Error | undefined>((resolve) => {
    client.once("connect", () => resolve(undefined));
    client.on("error", resolve).once("close", () => resolve(new Error("it hung up")));
  });
  const triesOlder = options.protocolVersion === 5 && turnsDownVersion5(connack);
  if (!failure && !triesOlder) return { client, connack };
  client.end(true);
  if (triesOlder) return logIn(url, { ...options, protocolVersion: 4 });
  const code = (connack?.reasonCode ?? connack?.returnCode) as keyof typeof ReasonCodes | undefined;
  throw code ? new Error(`Connection refused: ${describeReason(ReasonCodes[code], connack)}`) : failure;
}

/** Connects once and never again: after a lost connection, nobody knows which messages arrived. */
export async function connectTarget(url: string, login: Login = {}, clientId = newClientId()): Promise<Target> {
  const address = URL.canParse(url) ? new URL(url) : undefined;
  if (!address?.hostname || !/^(mqtt|ws)s?:$/.test(address.protocol)) {
    throw new Error("The broker's address must be a URL such as mqtt://127.0.0.1:1883, or mqtts://, ws:// or wss://.");
  }
  const name = `${address.protocol}//${address.host}${address.pathname}`;
  const { ReasonCodes } = await loadMqtt();
  const reasonOf = (packet: { reasonCode?: number }): string =>
    describeReason(ReasonCodes[packet.reasonCode as keyof typeof ReasonCodes], packet);
  const { client, connack } = await logIn(url, {
    ...login,
    clientId,
    protocolVersion: 5,
    reconnectPeriod: 0,
    connectTimeout: CONNECT_TIMEOUT_MS,
    // Filling that cache would delay the first messages by tens of milliseconds.
    writeCache: false,
  }).catch((error: Error & { code?: string }) => {
    const remedy = /certificate/.test(error.message)
      ? "To trust a private certificate, give its authority with --ca or NODE_EXTRA_CA_CERTS."
      : "Check the address and credentials; a shared console takes an operator's token as password (--token).";
    throw new Error(`Cannot connect to ${name} (${error.message || error.code}). ${remedy}`);
  });
  if (client.stream instanceof Socket) client.stream.setNoDelay(true);
  // Each message that waits for the socket to drain listens to it.
  client.stream.setMaxListeners(0);
  let cause = "it hung up";
  client.on("error", (error) => {
    cause = error.message;
  });
  client.on("disconnect", (packet) => {
    cause = reasonOf(packet);
  });
  const remedy = "It may have stopped, or may refuse this client a topic, a QoS or a size.";
  const { maxQos } = termsOf(connack);
  const losses = new Set<string>();
  return {
    name,
    keepsOrder: false,
    maxInFlight: connack?.properties?.receiveMaximum,
    losses,
    lost: new Promise((resolve) => {
      client.once("close", () => resolve(new Error(`The connection to ${name} was lost (${cause}). ${remedy}`)));
    }),
    publish({ topic, qos, retain, payload, properties }) {
      if (qos > maxQos) losses.add(`The broker allows only QoS ${maxQos}, so messages were sent with that`);
      if (properties && client.options.protocolVersion !== 5) losses.add(NO_PROPERTIES);
      const options = { qos: Math.min(qos, maxQos) as Qos, retain, properties: clientProperties(properties) };
      return new Promise((resolve, reject) => {
        client.publish(topic, asBuffer(payload), options, (error, answer) => {
          if (!error) return resolve();
          const reason = answer && "reasonCode" in answer ? reasonOf(answer) : error.message;
          reject(new Error(`${name} did not take a message on ${topic} (${reason}).`));
        });
      });
    },
    close: (abandon) => client.endAsync(abandon),
  };
}
