import { ChevronDown, ChevronRight, EyeOff } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { formatCount } from "../../../ui/format.ts";
import { nameOf, sortOf } from "./body-names.ts";
import classes from "./hierarchy.module.css";
import type { Family } from "./hierarchy-rows.ts";

export const ROW_PX = 24;
const INDENT_PX = 12;
/** Indentation stops here, since a skeleton can be deeper than the panel is wide. */
const MAX_INDENTS = 14;

interface RowProps {
  elementId: string;
  family: Family;
  slot: number;
  /** Absent in a list of search results. */
  depth?: number;
  top: number;
  /** Absent if it cannot be opened. */
  open?: boolean;
  selected: boolean;
  active: boolean;
  onToggle(): void;
  onSelect(): void;
}

export function HierarchyRow(props: RowProps): ReactNode {
  const { elementId, family, slot, depth, top, open, selected, active, onToggle, onSelect } = props;
  const { step, parents, childCounts } = family;
  const Icon = sortOf(step, slot).icon;
  const Chevron = open ? ChevronDown : ChevronRight;
  const parent = parents[slot] ?? -1;
  const hidden = family.isHidden(slot);
  const name = nameOf(step, slot);
  function toggle(event: MouseEvent): void {
    event.stopPropagation();
    onToggle();
  }
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the tree handles the keys for its active item
    <div
      id={elementId}
      role="treeitem"
      tabIndex={-1}
      aria-label={hidden ? `${name}, hidden` : name}
      aria-level={(depth ?? 0) + 1}
      aria-expanded={open}
      aria-selected={selected}
      data-active={active || undefined}
      data-hidden={hidden || undefined}
      className={classes.row}
      style={{ height: ROW_PX, top, paddingLeft: 4 + Math.min(depth ?? 0, MAX_INDENTS) * INDENT_PX }}
      onClick={onSelect}
      onDoubleClick={open === undefined ? undefined : onToggle}
    >
      {open === undefined ? (
        <span className={classes.chevron} />
      ) : (
        <Chevron className={classes.chevron} onClick={toggle} onDoubleClick={(event) => event.stopPropagation()} />
      )}
      <Icon size={13} />
      <bdi className={classes.name}>{name}</bdi>
      <bdi className={classes.hint}>{depth === undefined && parent >= 0 && `in ${nameOf(step, parent)}`}</bdi>
      {hidden && <EyeOff size={13} />}
      {open === false && <span className={classes.count}>{formatCount(childCounts[slot] ?? 0)}</span>}
    </div>
  );
}
