import { Duplex } from "node:stream";
import { type IClientOptions, type IConnackPacket, MqttClient, ReasonCodes } from "mqtt";
import { describeReason } from "../../../shared/protocol/broker-terms.ts";
import { Output } from "../wire/output.ts";
import type { Opened } from "./open-transport.ts";
import { SizeFilter } from "./size-filter.ts";

const KEEP_ALIVE_SECONDS = 10;
const CONNACK_TIMEOUT_MS = 10_000;

/** MQTT 3.1.1 or 5. */
export type Version = 4 | 5;

export interface DialOptions extends IClientOptions {
  protocolVersion: Version;
  maxPacketBytes: number;
  /** Called with the bytes of whole packets, before the client reads them. */
  onPackets?(bytes: Buffer): void;
}

/** One connection to the other broker. It never reconnects or resends; the link dials anew. */
export interface UpstreamConnection {
  client: MqttClient;
  version: Version;
  /** Holds back the client's acknowledgements. */
  output: Output;
  /** The broker's answer to the login, whether it accepts or refuses. */
  connack?: IConnackPacket;
  /** Rejects if the connection ends first. */
  connected: Promise<void>;
  /** Rejects, with the cause, when the connection ends. */
  ended: Promise<never>;
  hangUp(): void;
}

export const reasonOf = (code: number | undefined, packet?: object): string =>
  describeReason(ReasonCodes[code as keyof typeof ReasonCodes], packet);

export function dial(
  { transport, failed }: Opened,
  { maxPacketBytes, onPackets, ...options }: DialOptions,
): UpstreamConnection {
  let end = (_cause: Error): void => {};
  const ended = new Promise<never>((_resolve, reject) => {
    end = reject;
  });
  void failed.then(end);
  const output = new Output(transport);
  const stream = new Duplex({
    read: () => transport.resume(),
    write(bytes: Buffer, _encoding, done) {
      output.write(bytes);
      done();
    },
    final(done) {
      output.end();
      done();
    },
    destroy(error, done) {
      transport.destroy();
      done(error);
    },
  });
  // Deferred, so that the client first reads a DISCONNECT that came behind other packets.
  const close = (): void => void setImmediate(() => stream.destroy());
  const sizes = new SizeFilter(maxPacketBytes, options.protocolVersion);
  const data = (bytes: Buffer): void => {
    try {
      for (const packets of sizes.pass(bytes)) {
        onPackets?.(packets);
        if (!stream.push(packets)) transport.pause();
      }
    } catch (error) {
      end(error as Error);
      stream.destroy();
    }
  };
  transport.listen({ data, end: close, close });

  const client = new MqttClient(() => stream, {
    keepalive: KEEP_ALIVE_SECONDS,
    connectTimeout: CONNACK_TIMEOUT_MS,
    reconnectPeriod: 0,
    resubscribe: false,
    log: () => {},
    ...options,
  });
  client.on("error", end).on("close", () => end(new Error("the broker closed the connection")));
  client.on("packetreceive", (packet) => {
    if (packet.cmd === "disconnect") end(new Error(`the broker disconnected: ${reasonOf(packet.reasonCode, packet)}`));
    if (packet.cmd !== "connack") return;
    connection.connack = packet;
    const code = packet.reasonCode ?? packet.returnCode;
    if (code) end(new Error(`the broker refused the login: ${reasonOf(code, packet)}`));
  });
  const connection: UpstreamConnection = {
    client,
    version: options.protocolVersion,
    output,
    connected: Promise.race([new Promise<void>((resolve) => client.once("connect", () => resolve())), ended]),
    ended,
    hangUp() {
      client.end(true);
      stream.destroy();
    },
  };
  return connection;
}
