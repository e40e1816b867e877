import { z } from "zod";
import type { Message } from "../../../../shared/protocol/message.ts";
import { base64Field, hexField, jsonField, utf8Field } from "../fields.ts";
import type { FileReading, FormatReader } from "../reading.ts";
import { dateReader } from "../times.ts";

const messageSchema = z.object({
  createAt: z.string(),
  topic: z.string(),
  payload: z.string(),
  qos: z.literal([0, 1, 2]),
  retain: z.boolean(),
  out: z.boolean().nullish(),
  meta: z.string().nullish(),
});
const metaSchema = z.object({ msgType: z.string().optional() });

/**
 * Finds the objects of each `messages` array in JSON text that comes in pieces. Whatever else is in the file,
 * such as a connection's password, is passed over and never parsed.
 */
class MessageFinder {
  depth = 0;
  /** The start of the message that the last piece ended in. */
  partial?: string;
  #inString = false;
  #escaped = false;
  /** The first characters of the last string, which before a `[` is its key. */
  #word = "";
  #listDepth = Infinity;

  *find(piece: string): Iterable<string> {
    let start = 0;
    for (let i = 0; i < piece.length; i++) {
      const char = piece[i];
      if (this.#inString) this.#readString(char);
      else if (char === '"') {
        this.#inString = true;
        this.#word = "";
      } else if (char === "{" || char === "[") {
        if (this.depth++ === this.#listDepth) [start, this.partial] = [i, ""];
        else if (char === "[" && this.#word === "messages") this.#listDepth = Math.min(this.#listDepth, this.depth);
      } else if (char === "}" || char === "]") {
        if (--this.depth < this.#listDepth) this.#listDepth = Infinity;
        if (this.depth !== this.#listDepth) continue;
        yield this.partial + piece.slice(start, i + 1);
        this.partial = undefined;
      }
    }
    if (this.partial !== undefined) this.partial += piece.slice(start);
  }

  #readString(char?: string): void {
    if (char === '"' && !this.#escaped) this.#inString = false;
    else if (this.partial === undefined && this.#word.length < 10) this.#word += char;
    this.#escaped = char === "\\" && !this.#escaped;
  }
}

/** MQTTX keeps what it showed, in the view that was chosen when the message came. */
function payloadOf(shown: string, view: string, reading: FileReading): Buffer {
  if (view === "Hex") return hexField(shown.replace(/\s/g, ""));
  if (view === "Base64") return base64Field(shown.replace(/\s/g, ""));
  if (view === "JSON") reading.loss("MQTTX showed a payload as JSON, which may have changed its spacing and digits");
  else if (view !== "Plaintext") reading.loss("MQTTX had decoded a payload, as from CBOR, and kept only the text");
  else if (shown.includes("\ufffd")) reading.loss("MQTTX had damaged a binary payload by showing it as text");
  return Buffer.from(shown);
}

/** The JSON export of the MQTTX desktop app, of one connection or of all. */
export const readMqttx: FormatReader = async function* (chunks, reading) {
  const readDate = dateReader(reading.hints.timeZone);
  const finder = new MessageFinder();
  const messageOf = (json: string): Message => {
    const { createAt, topic, payload, qos, retain, out, meta } = jsonField(messageSchema, utf8Field(json));
    const { msgType = "Plaintext" } = jsonField(metaSchema, meta || "{}");
    if (out) reading.loss("MQTTX sent a message itself; if it also subscribed to the topic, the file has it twice");
    return { time: readDate(createAt), topic, qos, retain, payload: payloadOf(payload, msgType, reading) };
  };

  reading.unit = "message";
  for await (const chunk of chunks) {
    for (const json of finder.find(chunk.toString("latin1"))) {
      reading.position++;
      reading.record(() => messageOf(json));
    }
    yield reading.take();
    reading.checkRecordSize(finder.partial?.length ?? 0);
  }
  reading.position++;
  if (finder.depth > 0) reading.cut();
};
