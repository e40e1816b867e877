import { Paper, Stack, Text } from "@mantine/core";
import { CircleHelp, Equal, type LucideIcon, TrendingDown, TrendingUp } from "lucide-react";
import type { ReactNode } from "react";
import {
  describeInterval,
  describeSample,
  metricName,
  unitNotes,
  verdictNames,
} from "../../../../shared/analysis/compare/describe.ts";
import type { Verdict } from "../../../../shared/analysis/difference.ts";
import { asChange, asChangeMs } from "../../../../shared/analysis/words.ts";
import type { ComparedRow, Comparison } from "../../../../shared/api/profiles.ts";
import { formatMs, plural } from "../../../ui/format.ts";
import { Status, type Tone } from "../../../ui/status.tsx";
import classes from "../profiler.module.css";
import { MAX_ROWS } from "../views/sortable.tsx";

const looks: Record<Verdict, { icon: LucideIcon; tone: Tone }> = {
  slower: { icon: TrendingUp, tone: "bad" },
  faster: { icon: TrendingDown, tone: "good" },
  unchanged: { icon: Equal, tone: "dimmed" },
  "too-little-data": { icon: CircleHelp, tone: "warn" },
};

/** The change as a dot and its interval as a line, against a mark for no change. */
function IntervalPlot({
  row: { changeMs, intervalMs, verdict },
  reachMs,
}: {
  row: ComparedRow;
  reachMs: number;
}): ReactNode {
  const at = (ms: number): string => `${50 + (47 * ms) / reachMs}%`;
  return (
    <svg className={classes.interval} style={{ color: `var(--pt-${looks[verdict].tone})` }} aria-hidden="true">
      <line className={classes.zero} x1="50%" x2="50%" y1="-5" y2="19" />
      {intervalMs && <line x1={at(intervalMs[0])} x2={at(intervalMs[1])} y1="7" y2="7" />}
      <circle cx={at(changeMs)} cy="7" r="3" />
    </svg>
  );
}

function Differences({ title, rows }: { title: string; rows: ComparedRow[] }): ReactNode {
  const reachMs = rows.reduce(
    (most, row) => Math.max(most, ...(row.intervalMs ?? [row.changeMs]).map(Math.abs)),
    0.001,
  );
  return (
    // On a narrow screen it scrolls sideways, which the keyboard must be able to do too.
    <Paper withBorder component="section" aria-label={title} tabIndex={0} className={classes.scrolls}>
      <table className={`${classes.table} ${classes.differences}`}>
        <thead>
          <tr>
            {[title, "Baseline", "Candidate", "Change", "Relative", "Interval", "Faster · slower", "Verdict"].map(
              (heading) => (
                <th key={heading}>{heading}</th>
              ),
            )}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, MAX_ROWS).map((row) => (
            <tr key={row.name}>
              <th scope="row" title={row.name}>
                {row.name}
              </th>
              <td>{formatMs(row.a)}</td>
              <td>{formatMs(row.b)}</td>
              <td>{asChangeMs(row.changeMs)}</td>
              <td>{row.change === undefined ? "new" : asChange(row.change)}</td>
              <td>{describeInterval(row) ?? "–"}</td>
              <td>
                <IntervalPlot row={row} reachMs={reachMs} />
              </td>
              <td>
                <Status {...looks[row.verdict]}>{verdictNames[row.verdict]}</Status>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Paper>
  );
}

export function ComparisonResult({ comparison }: { comparison: Comparison }): ReactNode {
  const { verdict, summary, unit, a, b, metrics, zones } = comparison;
  const { icon: Icon, tone } = looks[verdict];
  return (
    <Stack gap="sm">
      <Paper withBorder p="sm" role="status" aria-label="Verdict" style={{ borderLeft: `3px solid var(--pt-${tone})` }}>
        <Text size="lg" fw={600} className={classes.verdict}>
          <Icon size={18} color={`var(--pt-${tone})`} />
          {verdictNames[verdict]}
        </Text>
        <Text size="sm" className={classes.wraps}>
          {summary}
        </Text>
        <Text size="xs" c="dimmed" mt={4}>
          Baseline: {describeSample(a)}. Candidate: {describeSample(b)}. {unitNotes[unit]}
        </Text>
      </Paper>
      {metrics.length > 0 && (
        <Differences title="Frames" rows={metrics.map((row) => ({ ...row, name: metricName(row.name) }))} />
      )}
      {zones.length > 0 && <Differences title="Zone, per frame" rows={zones} />}
      {zones.length > MAX_ROWS && (
        <Text size="xs" c="dimmed">
          {plural(zones.length - MAX_ROWS, "zone")} changed less. "playtwin compare" lists them all.
        </Text>
      )}
    </Stack>
  );
}
