import type { QueryResult } from "../../../../shared/api/query.ts";
import type { NamedMoment } from "../../../../shared/explore/moments.ts";
import { sessionAddress } from "../../../ui/addresses.ts";

export type ColumnKind = "number" | "time" | "text";

const isTime = (value: unknown): value is string =>
  typeof value === "string" && /^\d{4}-\d\d-\d\d(T[\d:.]+Z)?$/.test(value) && !Number.isNaN(Date.parse(value));

/** Infers each column's kind from its values, since an answer names no types. A column of only NULL is text. */
export const kindsOf = ({ columns, rows }: QueryResult): ColumnKind[] =>
  columns.map((_, i) => {
    const isAll = (fits: (value: unknown) => boolean): boolean =>
      rows.every((row) => row[i] === null || fits(row[i])) && rows.some((row) => row[i] !== null);
    return isAll((value) => typeof value === "number") ? "number" : isAll(isTime) ? "time" : "text";
  });

/** These columns identify a row, and are seldom the number that a chart should show. */
export const isPlacing = (column: string): boolean => ["t", "id", "sid"].includes(column);

export const cellText = (value: unknown): string =>
  value === null ? "NULL" : typeof value === "string" ? value : JSON.stringify(value);

/** Reads a row's moment from `game`, `device`, `session`, and `t` or `time`. Undefined without a session and a time. */
export function momentReader(columns: string[]): ((row: unknown[]) => NamedMoment | undefined) | undefined {
  const names = columns.map((name) => name.toLowerCase());
  if (!names.includes("session") || !(names.includes("t") || names.includes("time"))) return undefined;
  return (row) => {
    const [game, device, session, t, time] = ["game", "device", "session", "t", "time"].map(
      (name) => row[names.indexOf(name)],
    );
    if (typeof session !== "string" || !(typeof t === "number" || isTime(time))) return undefined;
    return {
      game: typeof game === "string" ? game : undefined,
      device: typeof device === "string" ? device : undefined,
      session,
      t: typeof t === "number" ? t : undefined,
      time: isTime(time) ? Date.parse(time) : undefined,
    };
  };
}

/** The moment's address, if it has a game, a device and a `t`. */
export const momentAddress = ({ game, device, session, t }: NamedMoment): string | undefined =>
  game && device && t !== undefined ? sessionAddress({ game, device, session }, t) : undefined;
