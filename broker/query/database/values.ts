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
      return isoText(new DuckDBTimestampValue((value as DuckDBTimestampTZValue).micros));
    case DuckDBTypeId.TIMESTAMP:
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
  for await (const rows of result.yieldRows())
    yield rows.map((row) => types.map((type, i) => plainValue(row[i] ?? null, type, plainValue)));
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
