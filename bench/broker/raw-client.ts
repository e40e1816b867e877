import { once } from "node:events";
import { connect as connectTcp } from "node:net";
import { generate } from "mqtt-packet";
import { WebSocket } from "ws";
import { Output } from "../../broker/mqtt/wire/output.ts";
import { PacketReader, packetBytes } from "../../broker/mqtt/wire/packet-reader.ts";
import { socketTransport, type Transport, webSocketTransport } from "../../broker/mqtt/wire/transport.ts";
import type { Publish, Qos } from "../../shared/protocol/message.ts";

const [CONNACK, PUBLISH, PUBACK, PUBREC, PUBREL, PUBCOMP, SUBACK] = [2, 3, 4, 5, 6, 7, 9];

export async function openTransport(url: string): Promise<Transport> {
  const { protocol, hostname, port } = new URL(url);
  if (protocol === "ws:") {
    const socket = new WebSocket(url, "mqtt", { perMessageDeflate: false });
    await once(socket, "open");
    return webSocketTransport(socket);
  }
  const socket = connectTcp(Number(port), hostname);
  await once(socket, "connect");
  return socketTransport(socket);
}

/**
 * An MQTT 3.1.1 client for making load. It builds no object for a packet and joins its writes, so that it costs
 * far less than the broker it measures. It does every handshake in full, and keeps no window: that is the caller's.
 */
export class RawClient {
  /** The payload is `bytes` from `start` to `end`. */
  onMessage: (bytes: Buffer, start: number, end: number) => void = () => {};
  /** At PUBACK or PUBCOMP. */
  onAcknowledged: () => void = () => {};
  /** When the connection ends, unless by `close`. */
  onLost: () => void = () => {};
  readonly transport: Transport;
  readonly #output: Output;
  readonly #reader = new PacketReader();
  readonly #ack = Buffer.from([0, 2, 0, 0]);
  #onAnswer: (code: number) => void = () => {};
  #lastId = 0;

  private constructor(transport: Transport) {
    this.transport = transport;
    this.#output = new Output(transport);
    const close = (): void => {
      this.#onAnswer(0x80);
      this.onLost();
    };
    transport.listen({ data: (bytes) => this.#receive(bytes), end: () => transport.destroy(), close });
  }

  /** `url` is mqtt:// or ws://. A persistent session's queue can come with the CONNACK, so `onMessage` is set here. */
  static async connect(url: string, clientId: string, { clean = true, onMessage = () => {} } = {}): Promise<RawClient> {
    const client = new RawClient(await openTransport(url));
    client.onMessage = onMessage;
    const code = await client.#ask(generate({ cmd: "connect", clientId, clean, keepalive: 0 }));
    if (code !== 0) throw new Error(`${url} refused ${clientId} with code ${code}.`);
    return client;
  }

  async subscribe(topic: string, qos: Qos): Promise<void> {
    const granted = await this.#ask(generate({ cmd: "subscribe", messageId: 1, subscriptions: [{ topic, qos }] }));
    if (granted !== qos) throw new Error(`The subscription to ${topic} was answered with ${granted}.`);
  }

  /** Copies the payload at once, so the caller may change it and publish it again. */
  publish(message: Publish): void {
    this.#lastId = (this.#lastId % 65_535) + 1;
    this.#output.publish(message, message.qos, message.retain, this.#lastId, false);
  }

  close(): void {
    this.onLost = () => {};
    this.transport.destroy();
  }

  /** Resolves to the last byte of the CONNACK or SUBACK. */
  #ask(packet: Buffer): Promise<number> {
    this.#output.write(packet);
    return new Promise((resolve) => {
      this.#onAnswer = resolve;
    });
  }

  #answer(type: number, messageId: number): void {
    this.#ack[0] = (type << 4) | (type === PUBREL ? 2 : 0);
    this.#ack.writeUInt16BE(messageId, 2);
    this.#output.write(this.#ack);
  }

  #receive(chunk: Buffer): void {
    this.#reader.add(chunk);
    const bytes = this.#reader.take(Infinity, Infinity, true);
    for (let start = 0, end = 0; bytes && start < bytes.length; start = end) {
      end = start + packetBytes(bytes, start);
      const first = bytes[start] ?? 0;
      const type = first >> 4;
      if (type === PUBLISH) this.#deliver(bytes, start, end, (first >> 1) & 3);
      else if (type === PUBACK || type === PUBCOMP) this.onAcknowledged();
      else if (type === PUBREC || type === PUBREL) this.#answer(type + 1, bytes.readUInt16BE(start + 2));
      else if (type === CONNACK || type === SUBACK) this.#onAnswer(bytes[end - 1] ?? 0);
    }
  }

  #deliver(bytes: Buffer, start: number, end: number, qos: number): void {
    let offset = start + 1;
    while ((bytes[offset++] ?? 0) > 0x7f);
    offset += 2 + bytes.readUInt16BE(offset);
    if (qos > 0) this.#answer(qos === 1 ? PUBACK : PUBREC, bytes.readUInt16BE(offset));
    this.onMessage(bytes, qos > 0 ? offset + 2 : offset, end);
  }
}
