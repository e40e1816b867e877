import { Button, Code, Stack, Text, UnstyledButton } from "@mantine/core";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { reportNote } from "../../../../shared/protocol/report.ts";
import { firstIndex } from "../../../../shared/timeline/track.ts";
import { excerptOf } from "../../../data/playback/mark-search.ts";
import type { Mark } from "../../../data/playback/marks.ts";
import { INSTANT_MS } from "../../../data/playback/stepping.ts";
import { useSessionEvery, useSessionStore } from "../../../data/session-context.ts";
import { formatSessionTime } from "../../../ui/format.ts";
import { markLook } from "../mark-looks.ts";
import classes from "./events.module.css";
import { ROW_PX, useSteadyList } from "./use-steady-list.ts";

export const PERIOD_MS = 150;
const MAX_DATA_CHARS = 20_000;

/** The whole of what a mark's message carried. The timeline holds it, since the cursor is on it. */
function MarkData({ mark }: { mark: Mark }): ReactNode {
  const kind = ({ event: "event", config: "reported", command: "result" } as const)[mark.type];
  const entry = useSessionEvery(PERIOD_MS, ({ timeline }) =>
    timeline.range(kind, mark.t, mark.t + INSTANT_MS).find(({ id }) => id === mark.id),
  );
  if (!entry) return null;
  const text = (entry.kind === "event" && reportNote(entry.value)) || JSON.stringify(entry.value, undefined, 2);
  return (
    <Stack gap={4} className={classes.chosen}>
      <Text size="xs" fw={600}>
        {mark.name}
      </Text>
      <Code block className={classes.data} tabIndex={0}>
        {text.length > MAX_DATA_CHARS ? `${text.slice(0, MAX_DATA_CHARS)}\n… cut; the Topics page has all of it` : text}
      </Code>
    </Stack>
  );
}

function focusNeighbour(event: KeyboardEvent<HTMLElement>): void {
  const { key, currentTarget: row } = event;
  const next = key === "ArrowUp" ? row.previousElementSibling : key === "ArrowDown" && row.nextElementSibling;
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}

export function MarkList({ marks, search }: { marks: readonly Mark[]; search: string }): ReactNode {
  const { pauseAt } = useSessionStore().getState();
  // Several marks can share a time, and the cursor alone would always choose the last.
  const [clicked, setClicked] = useState<Mark>();
  const { cursorT, running } = useSessionEvery(PERIOD_MS, ({ cursorT, live, playing }) => ({
    cursorT,
    running: live || playing,
  }));
  const index = clicked?.t === cursorT ? marks.indexOf(clicked) : firstIndex(marks, (mark) => mark.t > cursorT) - 1;
  const current = marks[index];
  const { scroller, onScroll, isAway, follow, firstRow, shown } = useSteadyList({ marks, index, running });
  // Only one row is a tab stop, so that Tab passes the list in one step.
  const tabStop = current && shown.includes(current) ? current : shown[shown.length >> 1];

  function open(mark: Mark): void {
    setClicked(mark);
    pauseAt(mark.t);
  }
  return (
    <>
      <div className={classes.frame}>
        <div ref={scroller} className={classes.list} onScroll={onScroll} data-testid="events">
          <div style={{ position: "relative", height: marks.length * ROW_PX }}>
            {shown.map((mark, i) => {
              const { icon: Icon, tone } = markLook(mark);
              return (
                <UnstyledButton
                  key={mark.key}
                  className={classes.row}
                  top={(firstRow + i) * ROW_PX}
                  h={ROW_PX}
                  aria-current={mark === current}
                  tabIndex={mark === tabStop ? 0 : -1}
                  onKeyDown={focusNeighbour}
                  onClick={() => open(mark)}
                >
                  <span className={classes.time}>{formatSessionTime(mark.t)}</span>
                  <Icon size={13} color={`var(--pt-${tone})`} role="img" aria-label={`${mark.type}, ${mark.level}`} />
                  <bdi className={classes.name} title={mark.name}>
                    {mark.name}
                  </bdi>{" "}
                  <bdi className={classes.detail}>{excerptOf(mark, search)}</bdi>
                </UnstyledButton>
              );
            })}
          </div>
        </div>
        {isAway && running && (
          <Button size="compact-xs" className={classes.follow} onClick={follow}>
            Follow
          </Button>
        )}
      </div>
      {!running && current?.t === cursorT && <MarkData mark={current} />}
    </>
  );
}
