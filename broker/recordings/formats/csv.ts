import { sessionTimeSchema } from "../../../shared/protocol/envelope.ts";
import type { Message } from "../../../shared/protocol/message.ts";
import { isId } from "../../../shared/protocol/topics.ts";
import { asBuffer, exactText } from "../bytes.ts";
import { base64Field, qosField, retainField, utf8Field } from "./fields.ts";
import { FileError, type FormatReader, RecordError } from "./reading.ts";
import { byRow } from "./rows.ts";
import { dateReader, formatTime } from "./times.ts";

const COLUMNS = ["time", "topic", "qos", "retain", "session", "t", "inForce", "bytes", "encoding", "payload"] as const;
type Column = (typeof COLUMNS)[number];

/** A spreadsheet runs what begins so. An apostrophe makes it text, and is itself guarded so that it can be removed. */
const GUARDED = /^(?:\s*[=+\-@＝＋－＠]|['\t\r\n])/;
/** Control characters do not survive spreadsheets and changes of line ends. */
const UNSAFE_AS_TEXT = /[^\P{Cc}\t\n]/u;

const quoted = (text: string): string => `"${GUARDED.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
const unguarded = (text: string): string => (text[0] === "'" && GUARDED.test(text.slice(1)) ? text.slice(1) : text);

function rowOf({ time, topic, qos, retain, payload, session, t, inForce }: Message): string {
  const text = exactText(payload);
  const content =
    text === undefined || UNSAFE_AS_TEXT.test(text)
      ? `base64,${quoted(asBuffer(payload).toString("base64"))}`
      : `text,${quoted(text)}`;
  const stamp = session === undefined ? "," : `${quoted(session)},${t}`;
  return `${formatTime(time)},${quoted(topic)},${qos},${retain},${stamp},${inForce ?? ""},${payload.length},${content}\r\n`;
}

/** A recording as CSV. The BOM is what makes Excel read it as UTF-8. */
export async function* writeCsv(batches: AsyncIterable<Message[]>): AsyncIterable<Uint8Array> {
  yield Buffer.from(`\ufeff${COLUMNS.join(",")}\r\n`);
  for await (const batch of batches) if (batch.length > 0) yield Buffer.from(batch.map(rowOf).join(""));
}

function payloadOf(encoding: string, cell: string): Buffer {
  const text = unguarded(utf8Field(cell));
  if (encoding === "base64") return base64Field(text.trim());
  if (encoding === "text" || encoding === "")
    return Buffer.from(text.includes("\r") ? text.replaceAll("\r\n", "\n") : text);
  throw new RecordError("its encoding is neither text nor base64");
}

function messageOf(cells: string[], at: Record<Column, number>, readDate: (text: string) => number): Message {
  const cell = (index: number): string => (index < 0 ? "" : (cells[index] ?? ""));
  const session = unguarded(cell(at.session).trim()) || undefined;
  const t = cell(at.t).trim() ? sessionTimeSchema.safeParse(Number(cell(at.t).replace(",", "."))) : undefined;
  if (t?.error || (session && !isId(session))) throw new RecordError("its session or t is not valid");
  return {
    time: readDate(cell(at.time)),
    topic: unguarded(utf8Field(cell(at.topic))),
    qos: qosField(cell(at.qos) || "0"),
    retain: retainField(cell(at.retain) || "0"),
    payload: payloadOf(cell(at.encoding).trim().toLowerCase(), cell(at.payload)),
    session,
    t: t?.data,
    inForce: cell(at.inForce).trim().toLowerCase() === "true" || undefined,
  };
}

/** Nothing for a row above the header, such as a title. */
function headerOf(cells: string[]): { at: Record<Column, number>; width: number } | undefined {
  const names = cells.map((cell) => cell.trim().toLowerCase());
  const at = Object.fromEntries(COLUMNS.map((column) => [column, names.indexOf(column.toLowerCase())])) as Record<
    Column,
    number
  >;
  if (at.time < 0 || at.topic < 0) return undefined;
  if (at.payload < 0) throw new FileError(`The header lacks "payload". An export has ${COLUMNS.join(", ")}.`);
  return { at, width: names.length };
}

/** Reads what `writeCsv` wrote, also after a spreadsheet has changed its delimiter, columns or quotes. */
export const csvReader =
  (delimiter: string): FormatReader =>
  (chunks, reading) => {
    const readDate = dateReader(reading.hints.timeZone);
    let header: ReturnType<typeof headerOf>;
    return byRow(chunks, reading, delimiter, (cells, unfinished) => {
      if (!header) {
        header = headerOf(cells);
        return;
      }
      const { at, width } = header;
      reading.record(() => {
        const tooMany = cells.length > width && cells.slice(width).some((extra) => extra.trim());
        if (tooMany || cells.length < (unfinished ? width : at.payload))
          throw new RecordError("its cells do not match the header's");
        const message = messageOf(cells, at, readDate);
        if (!cells[at.bytes] || Number(cells[at.bytes]) === message.payload.length) return message;
        if (unfinished) throw new RecordError("it is cut off");
        reading.loss("A payload does not have the size in its row: it was changed after the export");
        return message;
      }, unfinished);
    });
  };
