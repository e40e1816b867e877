import { useDebouncedCallback } from "@mantine/hooks";
import { useVirtualizer } from "@tanstack/react-virtual";
import {
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
  useEffect,
  useEffectEvent,
  useMemo,
  useState,
} from "react";
import type { BodyId } from "../../../../shared/kinds/physics.ts";
import { lineageOf } from "../../../../shared/values/body-values.ts";
import { slotOf } from "../../../../shared/world/family.ts";
import { clamp } from "../../../data/span.ts";
import classes from "./hierarchy.module.css";
import { HierarchyRow, ROW_PX } from "./hierarchy-row.tsx";
import type { Family, Rows } from "./hierarchy-rows.ts";

/** A world of no more bodies than this begins with every branch open. */
const OPEN_UP_TO = 12;
/** Selection waits this long, since a held key passes many rows, and browsers limit how often the address changes. */
const SELECT_AFTER_MS = 120;
const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 };

interface HierarchyProps {
  scroller: RefObject<HTMLDivElement | null>;
  family: Family;
  /** Search results, which are shown instead of the tree. */
  found?: Rows;
  selected?: BodyId;
  onSelect(id: BodyId): void;
}

/** The bodies of a step as a tree. Only the rows in sight are in the page. */
export function Hierarchy({ scroller, family, found, selected, onSelect }: HierarchyProps): ReactNode {
  const { step, parents, childCounts } = family;
  const [opensByDefault] = useState(family.count <= OPEN_UP_TO);
  const [opened, setOpened] = useState<ReadonlyMap<BodyId, boolean>>(new Map());
  /** The row that the keyboard is on. It moves before the selection does, and a new object scrolls to it. */
  const [active, setActive] = useState<{ id?: BodyId }>({});
  const selectSoon = useDebouncedCallback(onSelect, SELECT_AFTER_MS);
  const { slots, depths } = useMemo(
    () => found ?? family.rows((id) => opened.get(id) ?? opensByDefault),
    [found, family, opened, opensByDefault],
  );
  const list = useVirtualizer({
    count: slots.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 6,
  });
  const idOf = (slot: number): BodyId => step.roster[slot]?.id ?? "";
  const openOf = (slot: number): boolean | undefined =>
    found || !childCounts[slot] ? undefined : (opened.get(idOf(slot)) ?? opensByDefault);
  const toggle = (slot: number): void => setOpened(new Map(opened).set(idOf(slot), !openOf(slot)));
  const activeIndex = active.id === undefined ? -1 : slots.indexOf(slotOf(step, active.id));

  const reveal = useEffectEvent((id: BodyId | undefined) => {
    const [, ...ancestors] = id === undefined ? [] : lineageOf(step, slotOf(step, id));
    setOpened(new Map([...opened, ...ancestors.map((slot) => [idOf(slot), true] as const)]));
    setActive({ id });
  });
  const scrollToActive = useEffectEvent(() => {
    const element = scroller.current;
    if (!element || activeIndex < 0) return;
    const top = activeIndex * ROW_PX;
    element.scrollTop = clamp(element.scrollTop, top + ROW_PX - element.clientHeight, top);
  });
  const isThere = selected !== undefined && slotOf(step, selected) >= 0;
  // Reveal the selected body also when it appears, or when a search ends.
  useEffect(() => reveal(selected), [selected, isThere, !found]);
  // Do not scroll when rows move, since that would fight the user's own scrolling.
  useEffect(() => scrollToActive(), [active, list.scrollRect?.height]);

  function moveTo(slot: number | undefined): void {
    if (slot === undefined || slot < 0) return;
    setActive({ id: idOf(slot) });
    selectSoon(idOf(slot));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, altKey, ctrlKey, metaKey, shiftKey } = event;
    if (altKey || ctrlKey || metaKey || shiftKey) return;
    const slot = slots[activeIndex] ?? -1;
    const open = openOf(slot);
    const move = MOVES[key];
    if (move) moveTo(slots[clamp(activeIndex + move, 0, slots.length - 1)]);
    else if (key === "Enter") moveTo(slots[Math.max(0, activeIndex)]);
    else if (key === (open ? "ArrowLeft" : "ArrowRight") && open !== undefined) toggle(slot);
    else if (key === "ArrowRight") moveTo(open ? slots[activeIndex + 1] : undefined);
    else if (key === "ArrowLeft") moveTo(found ? undefined : parents[slot]);
    else return;
    event.preventDefault();
  }

  const items = list.getVirtualItems();
  return (
    <div
      ref={scroller}
      className={classes.tree}
      role="tree"
      aria-label="Bodies"
      aria-activedescendant={items.some(({ index }) => index === activeIndex) ? `body-${activeIndex}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: list.getTotalSize() }}>
        {items.map(({ index, start }) => {
          const slot = slots[index] as number;
          return (
            <HierarchyRow
              key={index}
              elementId={`body-${index}`}
              family={family}
              slot={slot}
              depth={depths[index]}
              top={start}
              open={openOf(slot)}
              selected={idOf(slot) === selected}
              active={index === activeIndex}
              onToggle={() => toggle(slot)}
              onSelect={() => {
                selectSoon.cancel();
                onSelect(idOf(slot));
              }}
            />
          );
        })}
      </div>
    </div>
  );
}
