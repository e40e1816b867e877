import { finished } from "node:stream/promises";
import { parse } from "csv-parse";
import type { Message } from "../../../shared/protocol/message.ts";
import type { FileReading } from "./reading.ts";

/**
 * Hands each row of a CSV file that has anything in it to `read`, its cells as Latin-1, and yields the messages
 * that it records. `unfinished` marks a last row with no line end.
 */
export async function* byRow(
  chunks: AsyncIterable<Buffer>,
  reading: FileReading,
  delimiter: string,
  read: (cells: string[], unfinished: boolean) => void,
): AsyncIterable<Message[]> {
  let rows: string[][] = [];
  let openQuote = false;
  let lineEnded = true;
  let bytesInRow = 0;
  const parser = parse({
    delimiter,
    encoding: "latin1",
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    // With the two settings above, the only fault left is a quote that is open at the end.
    skip_records_with_error: true,
  });
  parser.on("data", (row: string[]) => rows.push(row));
  parser.on("skip", () => {
    openQuote = true;
  });
  const readRows = (lastUnfinished: boolean): Message[] => {
    for (const [i, row] of rows.entries()) {
      reading.position++;
      if (row.some((cell) => cell.trim() !== "")) read(row, lastUnfinished && i === rows.length - 1);
    }
    rows = [];
    return reading.take();
  };

  reading.unit = "row";
  for await (const chunk of chunks) {
    await new Promise((resolve) => parser.write(chunk, resolve));
    lineEnded = chunk.at(-1) === 0x0a;
    bytesInRow = rows.length > 0 ? 0 : bytesInRow + chunk.length;
    yield readRows(false);
    reading.checkRecordSize(bytesInRow);
  }
  await finished(parser.end());
  yield readRows(!lineEnded && !openQuote);
  reading.position++;
  if (openQuote) reading.cut("is cut off inside quotes");
}
