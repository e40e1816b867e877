import { Group, Text } from "@mantine/core";
import {
  CircleCheck,
  Cpu,
  Gpu,
  type LucideIcon,
  MemoryStick,
  RefreshCw,
  Thermometer,
  TrendingUp,
  Zap,
} from "lucide-react";
import type { ReactNode } from "react";
import { type Finding, getFindings } from "../../../../shared/api/profiles.ts";
import { useApi } from "../../../data/api.ts";
import { useSession } from "../../../data/session-context.ts";
import { Answer } from "../../../ui/answer.tsx";
import { Empty } from "../../../ui/empty.tsx";
import { formatCount, formatSessionTime } from "../../../ui/format.ts";
import classes from "../profiler.module.css";
import { useSettings } from "../settings.ts";
import { useRange } from "../use-range.ts";
import { MomentLink } from "./moment-link.tsx";
import { RangeBar } from "./range-bar.tsx";

const icons: Record<Finding["kind"], LucideIcon> = {
  hitch: Zap,
  "cpu-bound": Cpu,
  "gpu-bound": Gpu,
  spiral: RefreshCw,
  "heap-growth": MemoryStick,
  throttling: Thermometer,
  slowdown: TrendingUp,
};

function FindingItem({ finding: { kind, t, title, detail, zone, before } }: { finding: Finding }): ReactNode {
  const Icon = icons[kind];
  return (
    <li className={classes.finding}>
      <Group gap={6} wrap="nowrap" fw={600}>
        <Icon size={14} color={`var(--pt-${kind === "hitch" ? "bad" : "warn"})`} />
        <MomentLink t={t}>
          {title}, {kind === "hitch" ? `at ${formatSessionTime(t)}` : `from ${formatSessionTime(t, 0)}`}
        </MomentLink>
      </Group>
      <Text size="xs">
        {detail}{" "}
        {zone !== undefined && (
          <MomentLink t={t} view="timeline">
            Flame chart
          </MomentLink>
        )}
      </Text>
      {before.map((item) => (
        <Text key={`${item.t} ${item.text}`} size="xs" c="dimmed" truncate title={item.text}>
          <MomentLink t={item.t}>{formatSessionTime(item.t)}</MomentLink> {item.kind === "config" ? "Config" : "Event"}:{" "}
          {item.text}
        </Text>
      ))}
    </li>
  );
}

export function FindingsView(): ReactNode {
  const key = useSession((state) => state.key);
  const targetFps = useSettings((settings) => settings.targetFps);
  const { from, to } = useRange();
  const query = useApi(getFindings, { params: key, query: { from, to, targetFps } }, { keepPrevious: true });
  return (
    <>
      <RangeBar stale={query.isPlaceholderData} />
      <Answer query={query}>
        {({ frames, findings, unlistedHitches }) =>
          findings.length === 0 ? (
            <Empty icon={CircleCheck} title={frames > 0 ? "Nothing stands out" : "No frames in this range"}>
              {frames > 0 ? "No hitch, overload, spiral, heap growth or lasting slowdown." : "Select another range."}
            </Empty>
          ) : (
            <>
              <ul className={classes.findings} aria-label="Findings">
                {findings.map((finding) => (
                  <FindingItem key={`${finding.kind} ${finding.t}`} finding={finding} />
                ))}
              </ul>
              {unlistedHitches > 0 && (
                <Text size="xs" c="dimmed">
                  Smaller hitches not listed: {formatCount(unlistedHitches)}. Select a shorter range to see them.
                </Text>
              )}
            </>
          )
        }
      </Answer>
    </>
  );
}
