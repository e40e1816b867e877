import { ActionIcon, Group, Loader, Menu, Text } from "@mantine/core";
import { Download, Ellipsis, GitCompareArrows, SquareDashed, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { exportFrames, exportTrace } from "../../../../shared/api/profiles.ts";
import { urlOf } from "../../../data/api.ts";
import { useSession, useSessionStore } from "../../../data/session-context.ts";
import { compareAddress } from "../../../ui/addresses.ts";
import { formatSessionTime, plural } from "../../../ui/format.ts";
import { IconButton } from "../../../ui/icon-button.tsx";
import { useRange } from "../use-range.ts";
import { TargetInput } from "./target-input.tsx";

interface RangeBarProps {
  frames?: number;
  /** True while the answer on the screen is for another range, or for fewer frames. */
  stale: boolean;
  /** True for a view that also reads the summaries, which remain after the frames are trimmed. */
  bySummaries?: boolean;
}

function Bar({ frames, stale }: RangeBarProps): ReactNode {
  const store = useSessionStore();
  const key = useSession((state) => state.key);
  const { from, to, selected } = useRange();
  const query = selected ? { from, to } : {};
  const { select } = store.getState();

  return (
    <Group gap={2} wrap="nowrap">
      <Text size="xs" truncate>
        {selected ? `${formatSessionTime(from, 1)} to ${formatSessionTime(to, 1)}` : "Whole session"}
        <Text span inherit c="dimmed">
          {frames !== undefined && ` · ${plural(frames, "frame")}`}
        </Text>
      </Text>
      {selected ? (
        <IconButton icon={X} label="Analyse the whole session" onClick={() => select(undefined)} />
      ) : (
        <IconButton
          icon={SquareDashed}
          label="Select the visible range, or Shift-drag on the timeline"
          onClick={() => select(store.getState().view)}
        />
      )}
      {stale && <Loader size={12} color="gray" role="status" aria-label="Analysing" />}
      <TargetInput />
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon aria-label="Export or compare these frames">
            <Ellipsis size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item
            component="a"
            download
            href={urlOf(exportTrace, { params: key, query })}
            leftSection={<Download size={14} />}
          >
            Trace for Perfetto and speedscope
          </Menu.Item>
          <Menu.Item
            component="a"
            download
            href={urlOf(exportFrames, { params: key, query })}
            leftSection={<Download size={14} />}
          >
            Frames as CSV
          </Menu.Item>
          <Menu.Divider />
          {selected && from > 0 && (
            <Menu.Item
              component={Link}
              href={compareAddress({ ...key, to: from }, { ...key, ...query })}
              leftSection={<GitCompareArrows size={14} />}
            >
              Compare with all before it
            </Menu.Item>
          )}
          <Menu.Item
            component={Link}
            href={compareAddress({ ...key, ...query })}
            leftSection={<GitCompareArrows size={14} />}
          >
            Use as a baseline
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </Group>
  );
}

/** Says which frames a view is about and which it lacks, and offers them for export and comparison. */
export function RangeBar(props: RangeBarProps): ReactNode {
  const { from, to } = useRange();
  const { trimmed, gaps, unsent = [] } = useSession((state) => state.detail);
  const meets = (lacks: typeof trimmed): boolean =>
    lacks.some(({ kind, fromT, toT }) => kind === "profile" && toT > from && fromT < to);
  const removed = props.bySummaries ? "so at most the worst frame of each second is known" : "and are not counted";
  const notes = [
    meets(trimmed) && `Some frames of this range were removed to save space, ${removed}.`,
    meets(gaps) && "Some frames of this range have not arrived, and are not counted.",
    unsent.some(({ fromT, toT }) => toT > from && fromT < to) &&
      "Detail was on demand: every frame counts, but zones are known only where they were sent.",
  ].filter(Boolean);
  return (
    <>
      <Bar {...props} />
      {notes.length > 0 && (
        <Text size="xs" c="yellow">
          {notes.join(" ")}
        </Text>
      )}
    </>
  );
}
