import { sessionTimeSchema } from "../../../shared/protocol/envelope.ts";
import type { Message } from "../../../shared/protocol/message.ts";
import { isId } from "../../../shared/protocol/topics.ts";
import { asBuffer, exactText } from "../bytes.ts";
import { base64Field, qosField, retainField, utf8Field } from "./fields.ts";
import { FileError, type FormatReader, RecordError } from "./reading.ts";
import { byRow } from "./rows.ts";
import { dateReader, formatTime } from "./times.ts";

const COLUMNS = ["time", "topic", "qos", "retain", "session", "t", "bytes", "encoding", "payload"] as const;
type Column = (typeof COLUMNS)[number];

/** A spreadsheet runs what begins so. An apostrophe makes it text, and is itself guarded so that it can be removed. */
const GUARDED = /^(?:\s*[=+\-@＝＋－＠]|['\t\r\n])/;
/** Control characters do not survive spreadsheets and changes of line ends. */
const UNSAFE_AS_TEXT = /[^\P{Cc}\t\n]/u;

const quoted = (text: string): string => `"${GUARDED.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
const unguarded = (text: string): string =>
  text.startsWith("'") && GUARDED.test(text.slice(1)) ? text.slice(1) : text;

function rowOf({ time, topic, qos, retain, payload, session, t }: Message): string {
  const text = exactText(payload);
  const content =
    text === undefined || UNSAFE_AS_TEXT.test(text)
      ? `base64,${quoted(asBuffer(payload).toString("base64"))}`
      : `text,${quoted(text)}`;
  const stamp = session === undefined ? "," : `${quoted(session)},${t}`;
  return `${formatTime(time)},${quoted(topic)},${qos},${retain},${stamp},${payload.length},${content}\r\n`;
}

/** A recording as CSV. The BOM is what makes Excel read it as UTF-8. */
export async function* writeCsv(batches: AsyncIterable<Message[]>): AsyncIterable<Uint8Array> {
  yield Buffer.from(`\ufeff${COLUMNS.join(",")}\r\n`);
  for await (const batch of batches) if (batch.length > 0) yield Buffer.from(batch.map(rowOf).join(""));
}

function payloadOf(encoding: string, cell: string): Buffer {
  const text = unguarded(utf8Field(cell));
  if (encoding === "base64") return base64Field(text.trim());
  if (encoding === "text" || encoding === "") return Buffer.from(text.replaceAll("\r\n", "\n"));
  throw new RecordError("its encoding is neither text nor base64");
}

/** Reads what `writeCsv` wrote, also after a spreadsheet has changed its delimiter, columns or quotes. */
export const csvReader =
  (delimiter: string): FormatReader =>
  (chunks, reading) => {
    const readDate = dateReader(reading.hints.timeZone);
    let header: string[] | undefined;

    function messageOf(cell: (column: Column) => string, unfinished: boolean): Message {
      const session = unguarded(cell("session").trim()) || undefined;
      const t = cell("t").trim() ? sessionTimeSchema.safeParse(Number(cell("t").replace(",", "."))) : undefined;
      if (t?.error || (session && !isId(session))) throw new RecordError("its session or t is not valid");
      const message: Message = {
        time: readDate(cell("time")),
        topic: unguarded(utf8Field(cell("topic"))),
        qos: qosField(cell("qos") || "0"),
        retain: retainField(cell("retain") || "0"),
        payload: payloadOf(cell("encoding").trim().toLowerCase(), cell("payload")),
        session,
        t: t?.data,
      };
      if (cell("bytes") && Number(cell("bytes")) !== message.payload.length) {
        if (unfinished) throw new RecordError("it is cut off");
        reading.loss("A payload does not have the size in its row: it was changed after the export");
      }
      return message;
    }

    return byRow(chunks, reading, delimiter, (cells, unfinished) => {
      const names = header;
      if (!names) {
        const words = cells.map((cell) => cell.trim().toLowerCase());
        // Rows above the header are a title.
        if (!words.includes("time") || !words.includes("topic")) return;
        if (!words.includes("payload"))
          throw new FileError(`The header lacks "payload". It has ${COLUMNS.join(", ")}.`);
        header = words;
        return;
      }
      reading.record(() => {
        const least = unfinished ? names.length : names.indexOf("payload");
        if (cells.length < least || cells.slice(names.length).some((extra) => extra.trim())) {
          throw new RecordError("its cells do not match the header's");
        }
        return messageOf((column) => cells[names.indexOf(column)] ?? "", unfinished);
      }, unfinished);
    });
  };
