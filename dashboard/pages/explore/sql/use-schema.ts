import { useMemo } from "react";
import { recordsOf } from "../../../../shared/explore/answer.ts";
import { sqlName, sqlText } from "../../../../shared/explore/sql-text.ts";
import { groupBy } from "../../../../shared/protocol/group-by.ts";
import { useSql } from "../use-tables.ts";

export interface Column {
  owner: string;
  name: string;
  type: string;
}

/** The columns of each table, as the console describes them. */
export type Schema = Map<string, Column[]>;

export function useSchema(enabled: boolean): Schema {
  const tables = useSql("SHOW TABLES", { enabled }).data?.rows.map(([name]) => String(name));
  const described = tables?.map(
    (name) =>
      `SELECT ${sqlText(name)} AS owner, column_name AS name, column_type AS type FROM (DESCRIBE ${sqlName(name)})`,
  );
  const { data } = useSql(described?.join(" UNION ALL "));
  return useMemo(() => groupBy(data ? recordsOf<Column>(data) : [], ({ owner }) => owner), [data]);
}
