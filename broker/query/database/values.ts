import {
  type DuckDBConnection,
  type DuckDBDecimalValue,
  type DuckDBResult,
  type DuckDBTimestampTZValue,
  DuckDBTimestampValue,
  type DuckDBType,
  DuckDBTypeId,
  type DuckDBValue,
  type DuckDBValueConverter,
  type Json,
  JsonDuckDBValueConverter,
} from "@duckdb/node-api";
import type { Parameters } from "../protocol.ts";

/** With milliseconds at least, as JavaScript writes them, so that times sort as text. */
const isoText = (timestamp: DuckDBValue): string =>
  String(timestamp).replace(
    /^(\S+) ([\d:]+)\.?(\d*)$/,
    (_, date: string, time: string, fraction: string) => `${date}T${time}.${fraction.padEnd(3, "0")}Z`,
  );

/** The year 10000, from which on JavaScript writes a date in another way. */
const END_MICROS = 253_402_300_800_000_000n;

/** The same text, several times as fast, for a time of our own era. */
function timestampText(timestamp: DuckDBTimestampValue): string {
  const { micros } = timestamp;
  if (micros < 0n || micros >= END_MICROS) return isoText(timestamp);
  const text = new Date(Number(micros / 1000n)).toISOString();
  const rest = Number(micros % 1000n);
  return rest === 0 ? text : `${text.slice(0, -1)}${String(rest / 1000).slice(2)}Z`;
}

function parsed(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    // DuckDB's JSON may hold NaN.
    return text;
  }
}

/** A value for JSON: any number as a number, a time as ISO 8601 in UTC, and JSON as itself. */
const plainValue: DuckDBValueConverter<Json> = (value: DuckDBValue, type: DuckDBType): Json => {
  if (value === null) return null;
  if (typeof value === "string") return type.alias === "JSON" ? parsed(value) : value;
  if (typeof value === "number") return Number.isFinite(value) ? value : null;
  if (typeof value === "bigint") return Number(value);
  switch (type.typeId) {
    case DuckDBTypeId.DECIMAL:
      return Number(String(value as DuckDBDecimalValue));
    case DuckDBTypeId.TIMESTAMP_TZ:
      return timestampText(new DuckDBTimestampValue((value as DuckDBTimestampTZValue).micros));
    case DuckDBTypeId.TIMESTAMP:
      return timestampText(value as DuckDBTimestampValue);
    case DuckDBTypeId.TIMESTAMP_S:
    case DuckDBTypeId.TIMESTAMP_MS:
    case DuckDBTypeId.TIMESTAMP_NS:
      return isoText(value);
    case DuckDBTypeId.INTERVAL:
      return String(value);
    default:
      return JsonDuckDBValueConverter(value, type, plainValue);
  }
};

/** In batches. The library's own converters go by the type of each vector, which does not tell JSON from text. */
export async function* plainRows(result: DuckDBResult): AsyncIterable<Json[][]> {
  const types = result.columnTypes();
  for await (const chunk of result) {
    const vectors = types.map((_, i) => chunk.getColumnVector(i));
    yield Array.from({ length: chunk.rowCount }, (_, row) =>
      types.map((type, i) => plainValue(vectors[i]?.getItem(row) ?? null, type, plainValue)),
    );
  }
}

export const byName = (columns: string[], values: Json[]): object =>
  Object.fromEntries(columns.map((name, i) => [name, values[i]]));

export async function readRows<Row>(
  connection: DuckDBConnection,
  sql: string,
  parameters?: Parameters,
): Promise<Row[]> {
  const result = await connection.run(sql, parameters);
  const [columns, found]: [string[], Row[]] = [result.columnNames(), []];
  for await (const rows of plainRows(result)) for (const row of rows) found.push(byName(columns, row) as Row);
  return found;
}
