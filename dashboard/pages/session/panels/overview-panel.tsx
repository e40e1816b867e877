import { Group, Stack, Text, Title } from "@mantine/core";
import { memo, type ReactNode, useDeferredValue } from "react";
import { lengthMsOf } from "../../../../shared/api/sessions.ts";
import { describeTrimmed, isTrimmedIn } from "../../../data/playback/lacks.ts";
import { useSession, useSessionEvery, useSessionStore } from "../../../data/session-context.ts";
import { hasKind } from "../../../data/session-store.ts";
import { holds, type Span } from "../../../data/span.ts";
import { useSessionCondition } from "../../../data/use-condition.ts";
import { TimeChart } from "../../../ui/chart/time-chart.tsx";
import {
  formatBytes,
  formatCount,
  formatDateTime,
  formatDuration,
  formatMs,
  formatNumber,
  formatSessionTime,
  plural,
} from "../../../ui/format.ts";
import { conditionLooks } from "../../../ui/presence.tsx";
import { Facts } from "../facts.tsx";
import { type FramePoints, framePoints } from "./frame-points.ts";

const CHART_MS = 15_000;
const CHART_PX = 140;
const CHART_PERIOD_MS = 500;
const MAX_CHART_POINTS = 200;
/** Once the frames have stopped for this long, their rate is no longer that of the moment. */
const HOLD_MS = 5000;

function summaryOf({ points, frames, totalMs, endT }: FramePoints, { from, to }: Span, cursorT: number): string {
  if (frames === 0) return `No frames from ${formatSessionTime(from, 0)} to ${formatSessionTime(to, 0)}`;
  if (cursorT - endT > HOLD_MS) return `No frames since ${formatSessionTime(endT, 0)}`;
  const worstMs = Math.max(...points.map((point) => point.ms));
  return `${formatNumber((frames * 1000) / totalMs)} fps · worst ${formatMs(worstMs)}`;
}

/** The `version` prop is unused, except to make the memoized chart render again. */
const FrameChart = memo(({ cursorT }: { cursorT: number; version: number }): ReactNode => {
  const { timeline, loaded, ready, endT, detail, live, seek } = useSessionStore().getState();
  const condition = useSessionCondition() ?? "live";
  const from = Math.max(detail.fromT, cursorT - CHART_MS);
  const span = { from, to: from + CHART_MS };
  const found = framePoints(timeline, span, MAX_CHART_POINTS);
  const isWhole = ready && holds(loaded, from) && holds(loaded, Math.min(span.to, endT));
  return (
    <Stack gap={4}>
      <Group justify="space-between" gap={4}>
        <Title order={2} fz="sm">
          Frame time
        </Title>
        <Text size="xs" c="dimmed">
          {live && condition !== "live"
            ? `${conditionLooks[condition].children}: no rate now`
            : isTrimmedIn(detail, "profile", span)
              ? "Trimmed: retention has removed frames here"
              : isWhole
                ? summaryOf(found, span, cursorT)
                : "Loading…"}
        </Text>
      </Group>
      <TimeChart
        label="Frame times"
        points={found.points.map(({ t, ms }) => ({ x: t, values: [ms] }))}
        series={["Frame"]}
        span={span}
        unit="ms"
        height={CHART_PX}
        fromZero
        onPick={seek}
      />
    </Stack>
  );
});

function FrameTimes(): ReactNode {
  // Deferred, so that a message or a key press interrupts the chart's render.
  const cursorT = useDeferredValue(useSessionEvery(CHART_PERIOD_MS, (state) => state.cursorT));
  const version = useDeferredValue(useSessionEvery(CHART_PERIOD_MS, (state) => state.version));
  return <FrameChart cursorT={cursorT} version={version} />;
}

function SessionFacts(): ReactNode {
  const detail = useSession((state) => state.detail);
  const facts = {
    Session: <bdi>{detail.session}</bdi>,
    Started: formatDateTime(detail.startedAt),
    Length: formatDuration(lengthMsOf(detail)),
    Clip: detail.fromT > 0 && `From ${formatSessionTime(detail.fromT, 0)} of the session`,
    Build: detail.build,
    Platform: detail.platform,
    Tags: detail.tags.join(", "),
    Recorded: `${plural(detail.messages, "message")}, ${formatBytes(detail.bytes)}`,
    Missing:
      detail.missing > 0 ? `${plural(detail.missing, "message")} in ${plural(detail.gaps.length, "gap")}` : "Nothing",
    Trimmed: describeTrimmed(detail),
    Errors: detail.errors > 0 ? formatCount(detail.errors) : "None",
    Note: detail.note,
  };
  return <Facts facts={facts} />;
}

export function OverviewPanel(): ReactNode {
  const hasFrames = useSession((state) => hasKind(state, "profile"));
  return (
    <Stack gap="md">
      {hasFrames ? (
        <FrameTimes />
      ) : (
        <Text size="xs" c="dimmed">
          This session has no frame times. To chart them, call twin.profiler.beginFrame() and endFrame() in the game's
          loop.
        </Text>
      )}
      <SessionFacts />
    </Stack>
  );
}
