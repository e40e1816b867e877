import { BETWEEN_POINTERS, NUMBER_COLUMNS } from "../rows/numbers.ts";

// Users see views. Under them a row holds only its session's number, `sid`, so a build that is heard of late, or a
// session that is dated anew, is right for all its rows at once.

/** Raise it when the same recording would give other rows. Tables of another version are built again. */
export const VERSION = 4;

const numbers = Array.from({ length: NUMBER_COLUMNS }, (_, i) => `n${i + 1}`);

/** The tables that are derived from each kind. Rows are written in this order of columns. */
export const storedTables = {
  events: {
    kind: "event",
    columns: `id BIGINT, name VARCHAR, level VARCHAR, data JSON, x DOUBLE, y DOUBLE, z DOUBLE, pointers VARCHAR,
      ${numbers.map((name) => `${name} DOUBLE`)}`,
  },
  errors: {
    kind: "event",
    // The last two are written by ../../errors/regrouper.ts.
    columns:
      "id BIGINT, error_group VARCHAR, title VARCHAR, place VARCHAR, variant DOUBLE, maps DOUBLE, unmapped_group VARCHAR",
  },
  watch_values: { kind: "watch", columns: "id BIGINT, key VARCHAR, value JSON, number DOUBLE" },
  config_changes: { kind: "reported", columns: "id BIGINT, rev VARCHAR, status VARCHAR, config JSON, error VARCHAR" },
  frames: {
    kind: "profile",
    columns: "frames INTEGER, total_ms DOUBLE, max_ms DOUBLE, cpu_ms DOUBLE, gpu_ms DOUBLE, counters JSON",
  },
  positions: { kind: "physics", columns: "body VARCHAR, label VARCHAR, x DOUBLE, y DOUBLE, z DOUBLE" },
} as const;
export type StoredTable = keyof typeof storedTables;
export const storedNames = Object.keys(storedTables) as StoredTable[];

/**
 * In these tables a row's third cell is its name, key or label, and most questions are about one of those. So the rows
 * of each are written together, and DuckDB skips the groups of rows that hold only others.
 */
export const clusteredNames: StoredTable[] = ["events", "watch_values", "positions"];

const timeAt = (t: string): string => `make_timestamp(try_cast((started + ${t}) * 1000 AS BIGINT))`;

/** A replay's sessions are copies, which would count twice. */
const PLAYED = "(FROM stored.sessions WHERE NOT replay)";

const view = (table: StoredTable, columns: string, rows = `stored.${table}`): string =>
  `SELECT game, device, session, build, platform, tags, ${timeAt("t")} AS time, t, ${columns}, sid
   FROM ${rows} JOIN ${PLAYED} USING (sid)`;

/** DuckDB works this out even for a query that does not ask, so it looks only at the sessions that were never closed. */
const OVERTAKEN = `SELECT own.sid FROM stored.sessions own SEMI JOIN stored.sessions later
  ON later.game = own.game AND later.device = own.device AND later.online_at > own.online_at WHERE own.fate = 'open'`;

/** The same rule as that of the store's list of sessions. */
const ENDING = `CASE WHEN path IN (FROM stored.running) THEN 'running' WHEN fate != 'open' THEN fate
  WHEN sid IN (${OVERTAKEN}) THEN 'crashed' ELSE 'unknown' END`;

const EVENT_COLUMNS = "name, level, data, x, y, z, id";

const views = {
  sessions: `SELECT game, device, session, build, platform, tags, ${timeAt("0")} AS time, duration_ms, errors,
    missing, p95_ms, imported, name_given AS name, note, pinned, ${ENDING} AS ending, sid FROM ${PLAYED}`,
  events: view("events", EVENT_COLUMNS),
  errors: view("errors", "error_group, title, place, id"),
  frames: view(
    "frames",
    "frames, total_ms, total_ms / frames AS mean_ms, max_ms, 1000 * frames / nullif(total_ms, 0) AS fps, cpu_ms, gpu_ms, counters",
  ),
  watch_values: view("watch_values", "key, value, number, id"),
  // A device says the same again each time that it connects.
  config_changes: `${view("config_changes", "rev, status, config, error, id")}
    QUALIFY (rev, status, config, error) IS DISTINCT FROM lag((rev, status, config, error)) OVER (PARTITION BY sid ORDER BY t, id)`,
  positions: view("positions", "body, label, x, y, z"),
};

export const tableNames = Object.keys(views);

/** `events_with('/score')` is `events` with the column `number`: that of the data at this JSON Pointer, or NULL. */
export const EVENTS_WITH = "events_with";

const CHECKED_POINTER = `CASE WHEN pointer = '' OR starts_with(pointer, '/') THEN pointer
  ELSE error('${EVENTS_WITH} takes a JSON Pointer, such as ''/score'' or ''/hero/hp''.') END`;

const NUMBERED_EVENTS = `(
  SELECT *, CASE list_position(string_split(pointers, '${BETWEEN_POINTERS}'), ${CHECKED_POINTER})
    ${numbers.map((name, i) => `WHEN ${i + 1} THEN ${name}`).join(" ")} END AS number
  FROM stored.events WHERE pointers IS NOT NULL
  UNION ALL SELECT *, try_cast(json_extract(data, coalesce(nullif(pointer, ''), '$'))::VARCHAR AS DOUBLE)
  FROM stored.events WHERE pointers IS NULL)`;

export const SCHEMA = [
  "CREATE SCHEMA stored",
  "CREATE TABLE stored.progress (progress VARCHAR)",
  "CREATE TABLE stored.running (path VARCHAR)",
  `CREATE TABLE stored.sessions (
    sid INTEGER, path VARCHAR, game VARCHAR, device VARCHAR, session VARCHAR, build VARCHAR, platform VARCHAR,
    tags VARCHAR[], replay BOOLEAN, started DOUBLE, duration_ms DOUBLE, errors BIGINT, missing BIGINT, p95_ms DOUBLE,
    imported BOOLEAN, name_given VARCHAR, note VARCHAR, pinned BOOLEAN, fate VARCHAR, online_at DOUBLE
  )`,
  ...storedNames.map((name) => `CREATE TABLE stored.${name} (sid INTEGER, t DOUBLE, ${storedTables[name].columns})`),
  ...Object.entries(views).map(([name, sql]) => `CREATE VIEW ${name} AS ${sql}`),
  `CREATE MACRO ${EVENTS_WITH}(pointer) AS TABLE ${view("events", `${EVENT_COLUMNS}, number`, NUMBERED_EVENTS)}`,
].join(";\n");
