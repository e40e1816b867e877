import { randomUUID } from "node:crypto";
import { readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { type DuckDBConnection, type DuckDBResult, type Json, quotedString } from "@duckdb/node-api";
import { ApiError } from "../../../shared/api/endpoint.ts";
import { queryLimits, type ResultFormat } from "../../../shared/api/query.ts";
import { guarded } from "../../recordings/formats/csv/spreadsheet.ts";
import { byName, plainRows } from "./values.ts";

interface TextForm {
  head(columns: string[]): string;
  row(values: Json[], columns: string[]): string;
  between: string;
  tail: string;
}

function csvCell(value: Json): string {
  if (value === null || typeof value === "number" || typeof value === "boolean") return String(value ?? "");
  const text = guarded(typeof value === "string" ? value : JSON.stringify(value));
  return `"${text.includes('"') ? text.replaceAll('"', '""') : text}"`;
}

const csvLine = (values: Json[]): string => `${values.map(csvCell).join(",")}\r\n`;

const textForms: Record<"json" | "csv" | "jsonl", TextForm> = {
  json: {
    head: (columns) => `{"columns":${JSON.stringify(columns)},"rows":[`,
    row: (values) => JSON.stringify(values),
    between: ",",
    tail: "]}",
  },
  // The BOM is what makes Excel read it as UTF-8.
  csv: { head: (columns) => `\ufeff${csvLine(columns)}`, row: csvLine, between: "", tail: "" },
  jsonl: {
    head: () => "",
    row: (values, columns) => `${JSON.stringify(byName(columns, values))}\n`,
    between: "",
    tail: "",
  },
};

/** An answer is never cut short, since it would pass for a whole one. */
function checkSize(format: ResultFormat | "json", rows: number, bytes: number): void {
  const { maxRows, maxBytes, maxFileRows, maxFileBytes } = queryLimits;
  const [mostRows, mostBytes] = format === "json" ? [maxRows, maxBytes] : [maxFileRows, maxFileBytes];
  if (rows <= mostRows && bytes <= mostBytes) return;
  const limit = rows > mostRows ? `${mostRows.toLocaleString("en")} rows` : `${mostBytes / 2 ** 20} MB`;
  const other = format === "json" ? ', or write a file with "playtwin query --out"' : "";
  throw new ApiError(400, `The answer has more than ${limit}. Add a LIMIT, a WHERE or a GROUP BY${other}.`);
}

async function asText(result: DuckDBResult, format: keyof typeof textForms): Promise<Buffer[]> {
  const { head, row, between, tail } = textForms[format];
  const columns = format === "jsonl" ? result.deduplicatedColumnNames() : result.columnNames();
  const pieces = [Buffer.from(head(columns))];
  let [rows, bytes] = [0, 0];
  for await (const batch of plainRows(result)) {
    const lines = batch.map((values) => {
      const line = (rows++ > 0 ? between : "") + row(values, columns);
      bytes += Buffer.byteLength(line);
      checkSize(format, rows, bytes);
      return line;
    });
    pieces.push(Buffer.from(lines.join("")));
  }
  return [...pieces, Buffer.from(tail)];
}

async function asParquet(connection: DuckDBConnection, sql: string, scratch: string): Promise<Buffer[]> {
  const file = join(scratch, `${randomUUID()}.parquet`);
  const sizeNow = async (): Promise<number> => (await stat(file).catch(() => undefined))?.size ?? 0;
  const watch = setInterval(async () => (await sizeNow()) > queryLimits.maxFileBytes && connection.interrupt(), 50);
  try {
    const rows = `FROM query(${quotedString(sql)}) LIMIT ${queryLimits.maxFileRows + 1}`;
    const { rowsChanged } = await connection.run(`COPY (${rows}) TO ${quotedString(file)} (COMPRESSION zstd)`);
    checkSize("parquet", rowsChanged, await sizeNow());
    return [await readFile(file)];
  } finally {
    clearInterval(watch);
    await rm(file, { force: true });
  }
}

/** The whole answer to a query that has been checked. */
export async function answerOf(
  connection: DuckDBConnection,
  sql: string,
  format: ResultFormat | "json",
  scratch: string,
): Promise<Buffer[]> {
  if (format === "parquet") return asParquet(connection, sql, scratch);
  const result = await connection.stream(sql);
  try {
    return await asText(result, format);
  } finally {
    result.closeSync();
  }
}
