import type { Qos, StoredMessage } from "./message.ts";

// Stored messages as bytes, for the feed, the API's windows and the SDK's outbox. Each record stands alone, so a stream
// can be joined or cut between any two, and a browser reads it with these few lines. The store's blocks
// (broker/store/block.ts) cannot serve for that: they name each topic once, in a table at their end, and hold the store's
// own fields, which it searches and amends in place. Both layouts are on users' disks, so neither may change.
//
// Each record is, little-endian:
// id f64, time f64, t f64 (NaN if none), payload length u32, topic length u16, session length u8,
// flags u8 (QoS, and 4 for retain), then topic, session and payload.
const HEADER_BYTES = 32;
const RETAIN = 4;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function encodeRecords(messages: readonly StoredMessage[]): Uint8Array<ArrayBuffer> {
  let mostBytes = 0;
  for (const { topic, session = "", payload } of messages) {
    mostBytes += HEADER_BYTES + topic.length * 3 + session.length + payload.length;
  }
  const bytes = new Uint8Array(mostBytes);
  const view = new DataView(bytes.buffer);
  let at = 0;
  for (const message of messages) {
    const topicAt = at + HEADER_BYTES;
    const topicBytes = encoder.encodeInto(message.topic, bytes.subarray(topicAt)).written;
    const sessionBytes = encoder.encodeInto(message.session ?? "", bytes.subarray(topicAt + topicBytes)).written;
    view.setFloat64(at, message.id, true);
    view.setFloat64(at + 8, message.time, true);
    view.setFloat64(at + 16, message.t ?? Number.NaN, true);
    view.setUint32(at + 24, message.payload.length, true);
    view.setUint16(at + 28, topicBytes, true);
    view.setUint8(at + 30, sessionBytes);
    view.setUint8(at + 31, message.qos | (message.retain ? RETAIN : 0));
    at = topicAt + topicBytes + sessionBytes;
    bytes.set(message.payload, at);
    at += message.payload.length;
  }
  return bytes.subarray(0, at);
}

/** The payloads are views into `bytes`. */
export function decodeRecords(bytes: Uint8Array): StoredMessage[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const messages: StoredMessage[] = [];
  for (let at = 0; at < bytes.length; ) {
    if (at + HEADER_BYTES > bytes.length) throw new RangeError(`The record at byte ${at} is cut off.`);
    const sessionAt = at + HEADER_BYTES + view.getUint16(at + 28, true);
    const payloadAt = sessionAt + view.getUint8(at + 30);
    const end = payloadAt + view.getUint32(at + 24, true);
    if (end > bytes.length) throw new RangeError(`The record at byte ${at} is cut off.`);
    const flags = view.getUint8(at + 31);
    if ((flags & 3) === 3) throw new RangeError(`The record at byte ${at} has no valid QoS.`);
    const message: StoredMessage = {
      id: view.getFloat64(at, true),
      time: view.getFloat64(at + 8, true),
      topic: decoder.decode(bytes.subarray(at + HEADER_BYTES, sessionAt)),
      qos: (flags & 3) as Qos,
      retain: (flags & RETAIN) !== 0,
      payload: bytes.subarray(payloadAt, end),
    };
    if (payloadAt > sessionAt) {
      message.session = decoder.decode(bytes.subarray(sessionAt, payloadAt));
      message.t = view.getFloat64(at + 16, true);
    }
    messages.push(message);
    at = end;
  }
  return messages;
}
