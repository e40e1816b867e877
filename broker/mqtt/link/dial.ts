import { connect as connectTcp, isIP } from "node:net";
import { Duplex } from "node:stream";
import { connect as connectTls } from "node:tls";
import { type IClientOptions, MqttClient } from "mqtt";
import { Output } from "../wire/output.ts";
import { socketTransport } from "../wire/transport.ts";
import type { Address } from "./settings.ts";
import { SizeFilter } from "./size-filter.ts";

const KEEP_ALIVE_SECONDS = 10;
const CONNECT_TIMEOUT_MS = 10_000;

/** One connection to the other broker. It never reconnects or resends; the link dials anew. */
export interface Line {
  client: MqttClient;
  /** Holds back the client's acknowledgements. */
  output: Output;
  /** Rejects if the line ends first. */
  connected: Promise<void>;
  /** Rejects, with the cause, when the line ends. */
  ended: Promise<never>;
  hangUp(): void;
}

export function dial(address: Address, maxPacketBytes: number, options: IClientOptions): Line {
  const { host, port, tls, ca, username, password } = address;
  const servername = isIP(host) ? undefined : host;
  const socket = tls ? connectTls({ host, port, ca, servername }) : connectTcp({ host, port });
  const transport = socketTransport(socket);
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
  const close = (): void => void stream.destroy();
  const sizes = new SizeFilter(maxPacketBytes);
  const data = (bytes: Buffer): void => {
    try {
      for (const packets of sizes.pass(bytes)) if (!stream.push(packets)) transport.pause();
    } catch (error) {
      socket.destroy(error as Error);
    }
  };
  transport.listen({ data, end: close, close });

  const client = new MqttClient(() => stream, {
    username,
    password,
    protocolVersion: 4,
    keepalive: KEEP_ALIVE_SECONDS,
    connectTimeout: CONNECT_TIMEOUT_MS,
    reconnectPeriod: 0,
    resubscribe: false,
    log: () => {},
    ...options,
  });
  const ended = new Promise<never>((_resolve, reject) => {
    socket.on("error", reject);
    client.on("error", reject).on("close", () => reject(new Error("the broker closed the connection")));
  });
  const connected = Promise.race([new Promise<void>((resolve) => client.once("connect", () => resolve())), ended]);
  const hangUp = (): void => {
    client.end(true);
    close();
  };
  return { client, output, connected, ended, hangUp };
}
