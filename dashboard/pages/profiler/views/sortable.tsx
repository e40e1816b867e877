import { ArrowDown, ArrowUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import classes from "../profiler.module.css";

/** More rows would only be slow to draw. */
export const MAX_ROWS = 300;

export interface Sorting<Row> {
  compare(a: Row, b: Row): number;
  /** A heading for each column, which sorts by it. */
  headings: ReactNode;
}

/** Names sort upward at first, and figures downward. */
export function useSorting<Row>(columns: Record<string, (row: Row) => string | number>, initial: string): Sorting<Row> {
  const [{ by, reversed }, setOrder] = useState({ by: initial, reversed: false });
  const titles = Object.keys(columns);
  const ascending = (by === titles[0]) !== reversed;
  const Arrow = ascending ? ArrowUp : ArrowDown;
  return {
    compare(a, b) {
      const [x = 0, y = 0] = [a, b].map((row) => columns[by]?.(row));
      const order = typeof x === "number" && typeof y === "number" ? x - y : String(x).localeCompare(String(y));
      return ascending ? order : -order;
    },
    headings: titles.map((title) => (
      <th key={title} aria-sort={title === by ? (ascending ? "ascending" : "descending") : undefined}>
        <button
          type="button"
          className={classes.plain}
          onClick={() => setOrder({ by: title, reversed: title === by && !reversed })}
        >
          {title}
          {title === by && <Arrow size={11} />}
        </button>
      </th>
    )),
  };
}
