const AROUND = { before: 80, after: 40 };

/** Adds the offending line to a syntax error, as DuckDB does for its other errors. */
export function withLine(message: string, sql: string): string {
  const position = /^The query cannot be read at character (\d+)/.exec(message)?.[1];
  if (!position) return message;
  // DuckDB counts bytes.
  const before = new TextDecoder().decode(new TextEncoder().encode(sql).subarray(0, Number(position) - 1));
  const lines = before.split("\n");
  const lead = `LINE ${lines.length}: ${lines.at(-1)?.slice(-AROUND.before)}`;
  const rest = sql.slice(before.length).split("\n", 1)[0]?.slice(0, AROUND.after);
  return `${message}\n\n${lead}${rest}\n${" ".repeat(lead.length)}^`;
}
