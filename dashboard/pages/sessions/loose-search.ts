import type { SessionQuery } from "../../../shared/api/sessions.ts";

const KNOWN_DAYS = 800;
const DAY_FORMATS = [{ dateStyle: "medium" }, { month: "short", day: "numeric" }] as const;

/** The day, and perhaps the minute, that a search names as the table shows it or as 2027-01-03. */
function timeIn(search: string, now: number): Partial<SessionQuery> | undefined {
  const formats = [
    ...DAY_FORMATS.map((style) => new Intl.DateTimeFormat(undefined, style)),
    new Intl.DateTimeFormat("sv"),
  ];
  const words = (text: string): string =>
    ` ${text
      .toLowerCase()
      .replace(/[\s,]+/g, " ")
      .trim()} `;
  const typed = words(search);
  for (const format of formats) {
    const day = new Date(new Date(now).setHours(0, 0, 0, 0));
    for (let ago = 0; ago < KNOWN_DAYS; ago++, day.setDate(day.getDate() - 1)) {
      const name = words(format.format(day));
      if (!typed.includes(name)) continue;
      const rest = typed.replace(name, " ");
      const [clock = "", hours, minutes] = / (\d?\d):(\d\d)(?::\d\d)? /.exec(rest) ?? [];
      const from = new Date(day).setHours(Number(hours ?? 0), Number(minutes ?? 0));
      return { from, to: clock ? from + 60_000 : new Date(day).setHours(24), search: rest.replace(clock, " ").trim() };
    }
  }
  return undefined;
}

/**
 * A looser query to try when nothing matches exactly: it reads a filter as part of a value, or the search as a date.
 */
export function loosened<Q extends Partial<SessionQuery>>(
  query: Q,
  filters: readonly ("game" | "device" | "build" | "tag")[],
  now = Date.now(),
): Q | undefined {
  const time = /\d/.test(query.search ?? "") ? timeIn(query.search ?? "", now) : undefined;
  const parts = filters.flatMap((name) => query[name] ?? []);
  if (!time && parts.length === 0) return undefined;
  const search = [...parts, (time ?? query).search ?? ""].join(" ").trim();
  return { ...query, ...time, ...Object.fromEntries(filters.map((name) => [name, undefined])), search };
}
