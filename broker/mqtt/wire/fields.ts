import { isUtf8 } from "node:buffer";
import { malformed } from "./reasons.ts";

const MAX_VARINT_BYTES = 4;
const MAX_QUOTED_CHARS = 100;

/** Reads the fields of one packet (MQTT 5, 1.5), and throws a `PacketFault` rather than read past its end. */
export class Fields {
  readonly #bytes: Buffer;
  readonly #end: number;
  #offset: number;

  constructor(bytes: Buffer, start: number, end: number) {
    this.#bytes = bytes;
    this.#offset = start;
    this.#end = end;
  }

  get leftBytes(): number {
    return this.#end - this.#offset;
  }

  /** In each of these, `name` names the field in a fault. */
  byte(name: string): number {
    return this.#bytes[this.#skip(1, name)] as number;
  }

  uint16(name: string): number {
    return this.#bytes.readUInt16BE(this.#skip(2, name));
  }

  uint32(name: string): number {
    return this.#bytes.readUInt32BE(this.#skip(4, name));
  }

  varint(name: string): number {
    let value = 0;
    for (let i = 0; i < MAX_VARINT_BYTES; i++) {
      const byte = this.byte(name);
      value |= (byte & 0x7f) << (7 * i);
      if (byte < 0x80) return value;
    }
    throw malformed(`its ${name} has more than four bytes`);
  }

  /** A copy, which does not keep the network's buffer alive. */
  binary(name: string): Uint8Array {
    const start = this.#skip(this.uint16(name), name);
    return new Uint8Array(this.#bytes.subarray(start, this.#offset));
  }

  /** Well-formed UTF-8 without NUL [MQTT-1.5.4-1] [MQTT-1.5.4-2]. */
  text(name: string): string {
    const start = this.#skip(this.uint16(name), name);
    const text = this.#bytes.toString("utf8", start, this.#offset);
    if (text.includes("\ufffd") && !isUtf8(this.#bytes.subarray(start, this.#offset))) {
      throw malformed(`its ${name} ${quote(text)} is not UTF-8`);
    }
    if (text.includes("\0")) throw malformed(`its ${name} ${quote(text)} holds a NUL`);
    return text;
  }

  /** Takes the next text only if it is one of `texts`, which must be ASCII. */
  oneOf(texts: string[]): string | undefined {
    const [bytes, start] = [this.#bytes, this.#offset + 2];
    const length = this.leftBytes < 2 ? 0 : bytes.readUInt16BE(this.#offset);
    if (start + length > this.#end) return undefined;
    for (const text of texts) {
      if (text.length !== length) continue;
      let left = length;
      while (left > 0 && bytes[start + left - 1] === text.charCodeAt(left - 1)) left--;
      if (left > 0) continue;
      this.#offset = start + length;
      return text;
    }
    return undefined;
  }

  /** The next bytes, as fields of their own. */
  section(bytes: number, name: string): Fields {
    const start = this.#skip(bytes, name);
    return new Fields(this.#bytes, start, this.#offset);
  }

  /** A view of all that is left. */
  rest(): Buffer {
    return this.#bytes.subarray(this.#skip(this.leftBytes, "payload"), this.#end);
  }

  #skip(bytes: number, name: string): number {
    if (bytes > this.leftBytes) throw malformed(`its ${name} is cut short`);
    this.#offset += bytes;
    return this.#offset - bytes;
  }
}

/** Quotes and shortens a client's text, for an error message. */
export const quote = (text: string): string => JSON.stringify(text.slice(0, MAX_QUOTED_CHARS));
