import { useVirtualizer } from "@tanstack/react-virtual";
import { Play } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { Link } from "wouter";
import type { QueryResult } from "../../../../shared/api/query.ts";
import type { NamedMoment } from "../../../../shared/explore/moments.ts";
import { clamp } from "../../../data/span.ts";
import { shortened } from "../../../ui/format.ts";
import { type ColumnKind, cellText, momentAddress, momentReader } from "./columns.ts";
import classes from "./sql.module.css";

const ROW_PX = 26;
const CHAR_PX = 7.3;
const LEAD_PX = 36;
/** A column is as wide as its first rows need. */
const WIDTH = { rows: 200, padding: 22, least: 56, most: 420 };
const MOST_CELL_CHARS = 2000;

interface ResultTableProps {
  result: QueryResult;
  kinds: ColumnKind[];
  /** The row to bring into view. */
  marked?: number;
  onOpen(moment: NamedMoment): void;
}

export function ResultTable({ result, kinds, marked, onOpen }: ResultTableProps): ReactNode {
  const { columns, rows } = result;
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 10,
  });
  useEffect(() => void (marked !== undefined && list.scrollToIndex(marked, { align: "center" })), [list, marked]);
  const widths = useMemo(
    () =>
      columns.map((name, i) => {
        const chars = Math.max(name.length, ...rows.slice(0, WIDTH.rows).map((row) => cellText(row[i]).length));
        return clamp(Math.ceil(WIDTH.padding + CHAR_PX * chars), WIDTH.least, WIDTH.most);
      }),
    [columns, rows],
  );
  const momentOf = momentReader(columns);
  function opener(row: unknown[], index: number): ReactNode {
    const moment = momentOf?.(row);
    if (!moment) return null;
    const href = momentAddress(moment);
    const label = `Open the moment of row ${index + 1}`;
    const common = { className: classes.open, "aria-label": label, title: label, children: <Play size={13} /> };
    return href ? (
      <Link href={href} {...common} />
    ) : (
      <button type="button" onClick={() => onOpen(moment)} {...common} />
    );
  }
  const items = list.getVirtualItems();
  const width = widths.reduce((sum, one) => sum + one, momentOf ? LEAD_PX : 0);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section ref={scroller} className={classes.table} aria-label="Rows" tabIndex={0}>
      <div style={{ height: list.getTotalSize() + ROW_PX, paddingTop: items[0]?.start, width }}>
        <table aria-rowcount={rows.length + 1}>
          <thead>
            <tr aria-rowindex={1}>
              {momentOf && <td style={{ width: LEAD_PX }} />}
              {columns.map((name, i) => (
                <th key={i} style={{ width: widths[i] }} data-kind={kinds[i]} title={name}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {items.map(({ index }) => (
              <tr key={index} aria-rowindex={index + 2} aria-current={index === marked || undefined}>
                {momentOf && <td>{opener(rows[index] ?? [], index)}</td>}
                {rows[index]?.map((value, i) => {
                  const text = shortened(cellText(value), MOST_CELL_CHARS);
                  return (
                    <td key={i} data-kind={kinds[i]} data-null={value === null || undefined} title={text}>
                      {text}
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
