import type { ReactNode } from "react";
import { formatPath, formatValue, type ValueChange } from "../../../shared/config/values.ts";
import classes from "./config.module.css";

const MAX_SHOWN = 50;

export function ChangeList({ changes }: { changes: readonly ValueChange[] }): ReactNode {
  return (
    <ul className={classes.changes}>
      {changes.slice(0, MAX_SHOWN).map(({ path, before, after }) => (
        <li key={formatPath(path)}>
          {formatPath(path)}: <del>{formatValue(before)}</del> → <ins>{formatValue(after)}</ins>
        </li>
      ))}
      {changes.length > MAX_SHOWN && <li>and {changes.length - MAX_SHOWN} more</li>}
    </ul>
  );
}
