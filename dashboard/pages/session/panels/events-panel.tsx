import { Code, Group, NativeSelect, Stack, Text, TextInput, UnstyledButton } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { Flag, Search } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { firstIndex } from "../../../../shared/timeline/track.ts";
import type { Mark } from "../../../data/playback/marks.ts";
import { INSTANT_MS } from "../../../data/playback/stepping.ts";
import { useSessionEvery, useSessionStore } from "../../../data/session-context.ts";
import { Empty } from "../../../ui/empty.tsx";
import { formatCount, formatSessionTime } from "../../../ui/format.ts";
import { markLook } from "../mark-looks.ts";
import classes from "./events.module.css";

const PERIOD_MS = 150;
const ROW_PX = 26;
const MAX_DATA_CHARS = 20_000;

const filters = new Map<string, (mark: Mark) => boolean>([
  ["Everything", () => true],
  ["Warnings and errors", (mark) => mark.level === "warn" || mark.level === "error"],
  ["Errors", (mark) => mark.level === "error"],
  ["Config and commands", (mark) => mark.type !== "event"],
]);

/** The whole of what a mark's message carried. The timeline holds it, since the cursor is on it. */
function MarkData({ mark }: { mark: Mark }): ReactNode {
  const kind = ({ event: "event", config: "reported", command: "result" } as const)[mark.type];
  const entry = useSessionEvery(PERIOD_MS, ({ timeline }) =>
    timeline.range(kind, mark.t, mark.t + INSTANT_MS).find(({ id }) => id === mark.id),
  );
  if (!entry) return null;
  const text = JSON.stringify(entry.value, undefined, 2);
  return (
    <Code block className={classes.data} tabIndex={0}>
      {text.length > MAX_DATA_CHARS ? `${text.slice(0, MAX_DATA_CHARS)}\n… cut; the Topics page has all of it` : text}
    </Code>
  );
}

function MarkList({ marks }: { marks: readonly Mark[] }): ReactNode {
  const { pauseAt } = useSessionStore().getState();
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: marks.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 8,
  });
  // Several marks can share a time, and the cursor alone would always choose the last.
  const [clicked, setClicked] = useState<Mark>();
  const cursorT = useSessionEvery(PERIOD_MS, (state) => state.cursorT);
  const resting = useSessionEvery(PERIOD_MS, (state) => !state.live && !state.playing);
  const index = clicked?.t === cursorT ? marks.indexOf(clicked) : firstIndex(marks, (mark) => mark.t > cursorT) - 1;
  const current = marks[index];
  useEffect(() => {
    if (index >= 0) rows.scrollToIndex(index);
  }, [rows, index]);

  function open(mark: Mark): void {
    setClicked(mark);
    pauseAt(mark.t);
  }
  return (
    <>
      <div ref={scroller} className={classes.list}>
        <div style={{ position: "relative", height: rows.getTotalSize() }}>
          {rows.getVirtualItems().map((row) => {
            const mark = marks[row.index] as Mark;
            const { icon: Icon, tone } = markLook(mark);
            return (
              <UnstyledButton
                key={mark.key}
                className={classes.row}
                top={row.start}
                h={ROW_PX}
                aria-current={mark === current}
                onClick={() => open(mark)}
              >
                <span className={classes.time}>{formatSessionTime(mark.t)}</span>
                <Icon size={13} color={`var(--pt-${tone})`} role="img" aria-label={`${mark.type}, ${mark.level}`} />
                <span className={classes.text}>
                  {mark.name} <span>{mark.detail}</span>
                </span>
              </UnstyledButton>
            );
          })}
        </div>
      </div>
      {resting && current?.t === cursorT && <MarkData mark={current} />}
    </>
  );
}

export function EventsPanel(): ReactNode {
  const all = useSessionEvery(PERIOD_MS, (state) => state.marks.all);
  const { isSample } = useSessionStore().getState().marks;
  const [search, setSearch] = useState("");
  const [filter, setFilter] = useState("Everything");
  const marks = useMemo(() => {
    const wanted = search.trim().toLowerCase();
    const found = (mark: Mark): boolean => !wanted || `${mark.name} ${mark.detail}`.toLowerCase().includes(wanted);
    return all.filter((mark) => filters.get(filter)?.(mark) && found(mark));
  }, [all, search, filter]);

  if (all.length === 0) {
    return (
      <Empty icon={Flag} title="No events yet">
        Call twin.event("name", data) in the game. Config changes and commands are listed here too.
      </Empty>
    );
  }
  return (
    <Stack h="100%" gap={8}>
      <Group gap={6} wrap="nowrap">
        <TextInput
          flex={1}
          aria-label="Search the events"
          placeholder="Search"
          leftSection={<Search size={14} />}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        <NativeSelect
          aria-label="Show"
          data={[...filters.keys()]}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      </Group>
      {isSample && (
        <Text size="xs" c="dimmed">
          A sample of {formatCount(all.length)}, errors first. It is complete around the cursor, and the recording has
          all.
        </Text>
      )}
      {marks.length > 0 ? (
        <MarkList marks={marks} />
      ) : (
        <Empty icon={Search} title="No event matches">
          Change the search or the filter.
        </Empty>
      )}
    </Stack>
  );
}
