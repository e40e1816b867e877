import type { Outbox } from "../state/outbox.ts";
import type { Output } from "./output.ts";

/** The first two bytes of each packet: its type, and a length of 2. The message id follows. */
const PUBACK = 0x4002;
const PUBREC = 0x5002;
const PUBCOMP = 0x7002;
const RECEIPT_BYTES = 4;

/**
 * Hands a subscriber's leading acknowledgements straight to its outbox, and returns the packets behind them.
 * They are most of what a busy broker reads, and Aedes' parser spends as long on one as on a whole message.
 * One that follows another kind of packet reaches the outbox through Aedes and the persistence.
 */
export function takeReceipts(packets: Buffer, outbox: Outbox, output: Output): Buffer {
  let offset = 0;
  for (; offset + RECEIPT_BYTES <= packets.length; offset += RECEIPT_BYTES) {
    const header = packets.readUInt16BE(offset);
    const messageId = packets.readUInt16BE(offset + 2);
    if (header === PUBACK || header === PUBCOMP) {
      outbox.finish(messageId);
    } else if (header === PUBREC) {
      outbox.release(messageId);
      output.pubrel(messageId);
    } else {
      break;
    }
  }
  return offset === 0 ? packets : packets.subarray(offset);
}
