import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type KeyboardEvent, memo, type ReactNode, useEffect, useRef, useState } from "react";
import type { TopicRow } from "../../../shared/api/topics.ts";
import { clamp } from "../../data/span.ts";
import { formatCount, formatNumber, plural } from "../../ui/format.ts";
import { PreviewText } from "./preview-text.tsx";
import classes from "./topics.module.css";

const ROW_PX = 26;
/** The console is asked for a stretch of rows that begins at a multiple of this. */
const STRETCH_STEP = 25;
export const STRETCH_ROWS = 125;

interface TopicTreeProps {
  /** The rows that the page has, from `offset` on. */
  rows: TopicRow[];
  offset: number;
  rowCount: number;
  open: string[];
  /** A topic, or the filter of a branch. */
  selected?: string;
  onOffset(offset: number): void;
  onToggle(path: string): void;
  onSelect(filter: string): void;
}

const filterOf = ({ path, isTopic }: TopicRow): string => (isTopic ? path : `${path}/#`);

const RowContent = memo(function RowContent({ row, isOpen }: { row: TopicRow; isOpen: boolean }): ReactNode {
  const { label, depth, children, topics, messages, perSecond = 0, last } = row;
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <>
      <span className={classes.level} style={{ paddingLeft: depth * 12 }} title={row.path}>
        <Chevron size={14} visibility={children > 0 ? undefined : "hidden"} />
        <bdi>{label || <i>(empty)</i>}</bdi>
      </span>
      {last ? (
        <PreviewText preview={last.preview} />
      ) : (
        <span className={classes.below}>{row.isTopic ? "No longer in the recording" : plural(topics, "topic")}</span>
      )}
      {messages !== undefined && (
        <>
          <span className={classes.figure}>{formatCount(messages)}</span>
          <span className={classes.figure}>
            {perSecond >= 0.05 && `${formatNumber(Math.round(perSecond * 10) / 10)}/s`}
          </span>
        </>
      )}
    </>
  );
});

export function TopicTree(props: TopicTreeProps): ReactNode {
  const { rows, offset, rowCount, open, selected, onOffset, onToggle, onSelect } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const [active, setActive] = useState(0);
  const list = useVirtualizer({
    count: rowCount,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 4,
  });
  const items = list.getVirtualItems();
  const wanted = Math.max(0, Math.floor((items[0]?.index ?? 0) / STRETCH_STEP) - 1) * STRETCH_STEP;
  useEffect(() => onOffset(wanted), [wanted, onOffset]);

  function choose(index: number): void {
    const row = rows[index - offset];
    setActive(index);
    if (!row) return;
    // A branch folds only at a second click, so that selecting it does not hide what is in it.
    if (row.children > 0 && (!open.includes(row.path) || selected === filterOf(row))) onToggle(row.path);
    onSelect(filterOf(row));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const row = rows[active - offset];
    const moves: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: 20,
      PageUp: -20,
      Home: -rowCount,
      End: rowCount,
    };
    const move = moves[event.key];
    if (move) {
      const index = clamp(active + move, 0, rowCount - 1);
      setActive(index);
      list.scrollToIndex(index);
    } else if (event.key === "Enter" || event.key === " ") choose(active);
    else if (row?.children && event.key === (open.includes(row.path) ? "ArrowLeft" : "ArrowRight")) onToggle(row.path);
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={scroller}
      className={classes.list}
      role="tree"
      aria-label="Topics"
      aria-activedescendant={
        items.some(({ index }) => index === active) && rows[active - offset] ? `topic-${active}` : undefined
      }
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: list.getTotalSize() }}>
        {items.map(({ index, start }) => {
          const row = rows[index - offset];
          if (!row) return null;
          const isOpen = open.includes(row.path);
          return (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the tree handles the keys for its active item
            <div
              key={row.path}
              id={`topic-${index}`}
              role="treeitem"
              tabIndex={-1}
              aria-level={row.depth + 1}
              aria-expanded={row.children > 0 ? isOpen : undefined}
              aria-selected={selected === filterOf(row)}
              data-active={index === active || undefined}
              className={classes.row}
              style={{ height: ROW_PX, top: start }}
              onClick={() => choose(index)}
            >
              <RowContent row={row} isOpen={isOpen} />
            </div>
          );
        })}
      </div>
    </div>
  );
}
