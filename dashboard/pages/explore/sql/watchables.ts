import { sqlName } from "../../../../shared/explore/sql-text.ts";
import type { Watchable } from "../alert-menu.tsx";
import { isPlacing } from "./columns.ts";
import type { Answered } from "./use-run.ts";

const MOST_COLUMNS = 6;
/** A last semicolon, and the comments after it. */
const ENDING = /;(\s|;|--[^\n']*(\n|$))*$/;

/**
 * What an alert could watch in an answer. It reads only a query's first value, so other numbers need an outer query.
 */
export function watchablesOf(sql: string, { result: { columns, rows }, kinds }: Answered): Watchable[] {
  const of = (figure: string): string => `SELECT ${figure} FROM (\n${sql.replace(ENDING, "")}\n)`;
  if (rows.length === 1 && columns.length === 1 && kinds[0] === "number")
    return [{ label: `Its value, ${columns[0]}`, sql }];
  const numbers = columns.filter((name, i) => kinds[i] === "number" && !isPlacing(name));
  return [
    { label: "The number of rows", sql: of("count(*)") },
    ...numbers.slice(0, MOST_COLUMNS).flatMap((name) => [
      { label: `The highest ${name}`, sql: of(`max(${sqlName(name)})`) },
      { label: `The lowest ${name}`, sql: of(`min(${sqlName(name)})`), below: true },
    ]),
  ];
}
