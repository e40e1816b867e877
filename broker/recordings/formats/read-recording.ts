import type { Message } from "../../../shared/protocol/message.ts";
import { asBuffer } from "../bytes.ts";
import { csvReader } from "./csv.ts";
import { readLines } from "./json-lines.ts";
import { RAW_BOM } from "./lines.ts";
import { readMcap } from "./mcap/read-mcap.ts";
import { readMosquittoHex } from "./other-tools/mosquitto-hex.ts";
import { readMosquittoJson } from "./other-tools/mosquitto-json.ts";
import { mqttRecorderReader } from "./other-tools/mqtt-recorder.ts";
import { readMqttx } from "./other-tools/mqttx.ts";
import { FileError, type FileReading, type FormatReader } from "./reading.ts";

/** Reading one piece takes about a millisecond, so that live traffic gets its turns. */
const PIECE_BYTES = 32 * 1024;

interface Format {
  name: string;
  /** Matches in the file's first record. Of several formats, the one that matches earliest wins. */
  sign: RegExp;
  /** Takes the sign's first group, which is a table's delimiter. */
  reader: (delimiter: string) => FormatReader;
  /** Written by a subscriber, to which the broker may have lowered the QoS and dropped the retain flag. */
  fromSubscriber?: true;
}

const formats: Format[] = [
  { name: "MCAP", sign: /^\x89MCAP0\r\n/, reader: () => readMcap },
  {
    name: "mosquitto_sub JSON",
    sign: /^ *\{(?:.*,)?\s*"tst":|^\s{1,4}"payloadlen":/m,
    reader: () => readMosquittoJson,
    fromSubscriber: true,
  },
  { name: "JSON Lines", sign: /^[ \t]*\{(?=.*"time" *:).*"topic" *:/m, reader: () => readLines },
  { name: "mosquitto_sub hex", sign: /^[\d.,]+\t[012]\t[01]\t/m, reader: () => readMosquittoHex, fromSubscriber: true },
  { name: "MQTTX JSON", sign: /[{,]\s*"(?:clientId|messages)" *:/, reader: () => readMqttx, fromSubscriber: true },
  { name: "CSV", sign: /^(?=.*\btime\b)(?=.*\btopic\b)[\w" ]*([,;\t|] ?)[\w" ,;\t|]*$/im, reader: csvReader },
  {
    name: "mqtt_recorder CSV",
    sign: /([,;\t|] ?)"?[012]"?\1"?(?:true|false)"?\1"?\d{9}/i,
    reader: mqttRecorderReader,
    fromSubscriber: true,
  },
];

function recognise(head: string): { format: Format; read: FormatReader } | undefined {
  const matches = formats.flatMap((format) => {
    const match = format.sign.exec(head);
    return match ? [{ format, read: format.reader(match[1] ?? ""), index: match.index }] : [];
  });
  return matches.sort((a, b) => a.index - b.index)[0];
}

async function* inPieces(chunks: AsyncIterable<Uint8Array> | Uint8Array[], bytes: number): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += bytes) yield asBuffer(chunk).subarray(at, at + bytes);
  }
}

/** The messages of a file in any known format, in its order and in flat memory. Throws `FileError`. */
export async function* readRecording(
  chunks: AsyncIterable<Uint8Array>,
  reading: FileReading,
  pieceBytes = PIECE_BYTES,
): AsyncIterable<Message[]> {
  const pieces = inPieces(chunks, pieceBytes);
  try {
    let head = "";
    let found: ReturnType<typeof recognise>;
    // The sign of mqtt_recorder comes after the first payload, so the head may have to grow.
    for (let wanted = PIECE_BYTES; !found; wanted *= 4) {
      let next = await pieces.next();
      for (; !next.done; next = await pieces.next()) {
        head += next.value.toString("latin1");
        if (head.length >= wanted) break;
      }
      if (head.startsWith(RAW_BOM)) head = head.slice(RAW_BOM.length);
      if (next.done && head.trim() === "") return;
      found = recognise(head);
      if (!found && (next.done || head.length > reading.maxPayloadBytes)) throw unknownFormat();
    }
    reading.format = found.format.name;
    const whole = (async function* () {
      yield* inPieces([Buffer.from(head, "latin1")], pieceBytes);
      yield* pieces;
    })();
    let highestQos = -1;
    for await (const batch of found.read(whole, reading)) {
      for (const { qos } of batch) highestQos = Math.max(highestQos, qos);
      if (batch.length > 0) yield batch;
    }
    if (found.format.fromSubscriber && highestQos === 0) {
      reading.generalLoss(
        "Every QoS is 0: the tool writes QoS and retain as it received them, and its subscription may have lowered both",
      );
    }
  } finally {
    await pieces.return(undefined);
  }
}

const unknownFormat = (): FileError =>
  new FileError(
    "The file has no whole message in a known format. It must be unpacked and, if text, in UTF-8 (not UTF-16, which " +
      "PowerShell's > writes): Playtwin's MCAP, JSON Lines or CSV, mqtt_recorder's CSV, MQTTX's JSON export, or " +
      String.raw`the output of mosquitto_sub with -F %j, -F %J or -F '%U\t%q\t%r\t%t\t%x'.`,
  );
