import Papa from "papaparse";
import type { Message } from "../../../shared/protocol/message.ts";
import { refuseBareReturns } from "./lines.ts";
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
  const parser = new Papa.Parser({ delimiter, newline: "\n" });
  let rest = "";

  function readRows(isLast: boolean): Message[] {
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(rest, 0, !isLast);
    const misquoted = new Set(errors.map(({ row }) => row));
    rest = rest.slice(meta.cursor);
    data.forEach((cells, i) => {
      reading.position++;
      // Rows end in LF or CRLF, which leaves a CR on a last cell without quotes.
      const last = cells[cells.length - 1] ?? "";
      if (last[last.length - 1] === "\r") cells[cells.length - 1] = last.slice(0, -1);
      if (misquoted.has(i)) reading.skip("its quotes do not pair up", isLast);
      else if (cells.some((cell) => cell.trim() !== "")) read(cells, isLast);
    });
    return reading.take();
  }

  reading.unit = "row";
  let enough = 0;
  for await (const chunk of chunks) {
    rest += chunk.toString("latin1");
    if (rest.length < enough) continue;
    yield readRows(false);
    reading.checkRecordSize(rest.length);
    // An unfinished row is parsed again from its start, so a long one waits until it has doubled.
    enough = rest.length * 2;
  }
  yield readRows(false);
  if (reading.position === 0) refuseBareReturns(rest);
  yield readRows(true);
}
