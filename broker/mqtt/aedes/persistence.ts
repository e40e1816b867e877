import { Readable } from "node:stream";
import type { Client } from "aedes";
import { streamOf } from "./stream.ts";

/**
 * The few calls that Aedes makes of its persistence. It is told that every client has a clean session and no will, so
 * only the QoS 2 handshake has state to ask for.
 */
export const persistence = {
  async incomingGetPacket(client: Client, packet: { messageId: number }): Promise<object> {
    if (!streamOf(client).host.isUnreleased(packet.messageId)) throw new Error("No such packet.");
    return packet;
  },

  async incomingDelPacket(client: Client, { messageId }: { messageId: number }): Promise<void> {
    streamOf(client).host.release(messageId);
  },

  async setup(): Promise<void> {},
  async cleanSubscriptions(): Promise<void> {},
  async cleanIncoming(): Promise<void> {},
  async delWill(): Promise<void> {},
  outgoingStream: (): Readable => Readable.from([]),
  streamWill: (): Readable => Readable.from([]),
};
