import type { EventEmitter } from "node:events";
import type { Duplex } from "node:stream";
import { Aedes } from "aedes";
import mqttPacket from "mqtt-packet";
import type { PublishPacket, ReceiptPacket } from "../wire/packets.ts";
import { persistence } from "./persistence.ts";
import { type Host, Stream, streamOf } from "./stream.ts";

/** Aedes' side of one client. */
export interface Handshakes {
  connect(clientId: string): void;
  /** A PUBLISH, a PUBREL or a PINGREQ, once the host has been told that Aedes is ready. */
  take(packet: PublishPacket | ReceiptPacket | { cmd: "pingreq" }): void;
  close(): void;
}

/**
 * Aedes runs the handshakes that are the same in every MQTT version: the login's steps, messages at QoS 2, and pings.
 * All code that depends on Aedes' internals is in this folder, and `joins.test.ts` fails if they change.
 */
export class AedesHandshakes extends Aedes {
  /** Every hook answers synchronously, so packets keep their order. */
  static async start(): Promise<AedesHandshakes> {
    // Aedes' writer would keep a buffer for each of the 65,536 packet ids, which every full collection then has to visit.
    Object.assign(mqttPacket.writeToStream, { cacheNumbers: false });
    const aedes = new AedesHandshakes({
      persistence,
      authenticate: (client, _username, _password, done) => done(null, streamOf(client).host.logIn()),
      // A refusal never calls `done`, so Aedes drops the message. An error would close an MQTT 5 client needlessly.
      authorizePublish(client, packet, done) {
        if (client && streamOf(client).host.accept(packet as PublishPacket)) done();
      },
    });
    aedes.on("clientReady", (client) => {
      const stream = streamOf(client);
      stream.ready = true;
      stream.host.ready();
    });
    await aedes.listen();
    return aedes;
  }

  serve(host: Host): Handshakes {
    const stream = new Stream(host);
    const client = this.handle(stream as unknown as Duplex);
    // Packets are already decoded, so they are emitted as if from Aedes' own parser.
    const parser: EventEmitter = Reflect.get(client, "_parser");
    // Aedes accepts a CONNECT only after it has tried to read once.
    stream.emit("readable");
    return {
      connect: (clientId) =>
        void parser.emit("packet", { cmd: "connect", protocolVersion: 4, clientId, clean: true, keepalive: 0 }),
      take: (packet) => void parser.emit("packet", packet),
      close: () => client.close(),
    };
  }

  /**
   * Switches Aedes' routing off, because it drops a message that another overtook (aedes#994), delivers twice on
   * overlapping filters, and ignores the QoS granted to a wildcard. It passes the client, which its types omit, before
   * the callback.
   */
  override publish(_packet: unknown, ...rest: unknown[]): void {
    const done = rest.at(-1);
    if (typeof done === "function") done();
  }
}
