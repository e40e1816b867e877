import type { DuckDBConnection } from "@duckdb/node-api";
import { ApiError } from "../../../shared/api/endpoint.ts";
import { isJsonObject, type JsonObject } from "../../../shared/protocol/fields.ts";
import { EVENTS_WITH, tableNames } from "./schema.ts";

// The first of two walls. DuckDB's own parser gives the tree, and this lets through only what reads the tables. Behind
// it, a query runs in a read-only transaction of a database that has no access to the outside.

/** A WITH may also hold an INSERT, an UPDATE or a DELETE. */
const READING_NODES = ["SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"];
/** These make rows of their arguments. Others read files, run SQL from a text, or change the database. */
const ROW_FUNCTIONS = ["range", "generate_series", "unnest", "json_each", "json_tree"];
/** These read settings or the catalogue, bind SQL from a text, or act. */
const BARRED_FUNCTION =
  /^(pg_|duckdb_|json_(de)?serialize_|(current_setting|getenv|getvariable|get_block_size|write_log|nextval|setval|setseed|sleep_ms)$)/;

const TABLES = `The tables are ${tableNames.join(", ")}.`;

function refuse(why: string): never {
  throw new ApiError(400, why);
}

const nameOf = (node: JsonObject): string => {
  const path = isJsonObject(node.qualified_name) ? node.qualified_name.path : undefined;
  return (Array.isArray(path) ? path.join(".") : "").toLowerCase();
};

function checkNode(node: JsonObject, tables: readonly string[]): void {
  const type = typeof node.type === "string" ? node.type : "";
  if (type.endsWith("_NODE") && !READING_NODES.includes(type)) refuse("A query may only read. Send one SELECT.");
  if (
    type === "BASE_TABLE" &&
    !tables.includes(nameOf(node)) &&
    !tableNames.includes(nameOf(node).replace(/^main\./, ""))
  )
    refuse(`There is no table "${nameOf(node)}". ${TABLES}`);
  if (type === "SHOW_REF" && !node.query && !["tables", ...tableNames].includes(nameOf(node).replaceAll('"', "")))
    refuse(`Use SHOW TABLES, or DESCRIBE and a table. ${TABLES}`);
  if (type === "TABLE_FUNCTION") {
    const name = isJsonObject(node.function) ? nameOf(node.function) : "";
    if (![EVENTS_WITH, ...ROW_FUNCTIONS].includes(name))
      refuse(`A query may read only Playtwin's tables, and not ${name}(). ${TABLES}`);
  }
  if (typeof node.function_name === "string" && BARRED_FUNCTION.test(node.function_name.toLowerCase()))
    refuse(`A query may read only Playtwin's tables, and not call ${node.function_name}().`);
  if (node.class === "PARAMETER") refuse("A query takes no parameters. Write the value into it.");
}

/** `tables` are the names that are in scope. Any other could be taken for a file, or for one of DuckDB's own views. */
function checkTree(tree: unknown, tables: readonly string[]): void {
  if (Array.isArray(tree)) for (const item of tree) checkTree(item, tables);
  if (!isJsonObject(tree)) return;
  checkNode(tree, tables);
  const { cte_map: withs, ...children } = tree;
  let inScope = tables;
  for (const { key, value } of (withs as { map?: { key: string; value: unknown }[] } | undefined)?.map ?? []) {
    checkTree(value, inScope);
    inScope = [...inScope, ...namesOfWith(key)];
  }
  for (const [field, child] of Object.entries(children)) {
    const isRecursion = tree.type === "RECURSIVE_CTE_NODE" && field === "right";
    checkTree(child, isRecursion ? [...inScope, ...namesOfWith(String(tree.cte_name))] : inScope);
  }
}

/** With a dot, or a letter that DuckDB does not fold as JavaScript does, it could stand for something else too. */
const namesOfWith = (name: string): string[] =>
  /[.\u212a]/.test(name) ? refuse(`Give the WITH "${name}" a plainer name, without a dot.`) : [name.toLowerCase()];

/** Throws a 400 that says why, unless the text is one query that reads nothing but the tables. */
export async function checkSql(connection: DuckDBConnection, sql: string): Promise<void> {
  // DuckDB would run only what stands before it.
  if (sql.includes("\0")) refuse("The query holds a NUL character. Send it as UTF-8.");
  const parsed = await connection.runAndReadAll("SELECT json_serialize_sql($1::VARCHAR, skip_null := true)", [sql]);
  const { error, error_type, error_message, position, statements } = JSON.parse(String(parsed.getRows()[0]?.[0]));
  // DuckDB's own words would advise a SET.
  if (/^Max expression depth/.test(error_message)) refuse("The query is nested too deeply. Split it up with WITH.");
  if (error_type === "parser")
    refuse(`The query cannot be read${position ? ` at character ${Number(position) + 1}` : ""}: ${error_message}.`);
  if (error) refuse("A query may only read. Send one SELECT; a PIVOT must list its values with IN.");
  if (statements?.length !== 1) refuse(`Send one SELECT, such as "SELECT name, count(*) FROM events GROUP BY name".`);
  checkTree(statements, tableNames);
}
