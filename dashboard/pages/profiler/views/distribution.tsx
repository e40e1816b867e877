import type { ReactNode } from "react";
import type { Stats } from "../../../../shared/api/profiles.ts";
import { clamp } from "../../../data/span.ts";
import { formatMs, formatNumber, plural } from "../../../ui/format.ts";
import classes from "../profiler.module.css";

const percent = (share: number): string => `${100 * clamp(share, 0, 1)}%`;

/** Whiskers from the least to the greatest, a box between the quartiles, and a line at the median. */
export function BoxPlot({ stats, from, to }: { stats: Stats; from: number; to: number }): ReactNode {
  const at = (ms: number): number => (to > from ? clamp((ms - from) / (to - from), 0, 1) : 0.5);
  const line = (ms: number): ReactNode => <line x1={percent(at(ms))} x2={percent(at(ms))} y1="3" y2="11" />;
  const label = `Box plot: ${[stats.min, stats.q1, stats.median, stats.q3, stats.max].map(formatMs).join(", ")}`;
  return (
    <svg className={classes.boxPlot} role="img" aria-label={label}>
      <line x1={percent(at(stats.min))} x2={percent(at(stats.max))} y1="7" y2="7" />
      {line(stats.min)}
      {stats.max <= to ? (
        line(stats.max)
      ) : (
        <text x="100%" y="10.5" textAnchor="end">
          ▸
        </text>
      )}
      <rect x={percent(at(stats.q1))} width={percent(at(stats.q3) - at(stats.q1))} y="1.5" height="11" rx="2" />
      <line className={classes.median} x1={percent(at(stats.median))} x2={percent(at(stats.median))} y1="1" y2="13" />
    </svg>
  );
}

/** A histogram and a box plot on one axis. */
export function Distribution({ stats }: { stats: Stats }): ReactNode {
  const {
    min,
    histogram: { to, counts, above },
  } = stats;
  const most = Math.max(...counts);
  const binMs = (to - min) / counts.length;
  const bins = counts.map((count, i) => ({ count, fromMs: min + i * binMs, x: to > min ? i / counts.length : 0.49 }));
  return (
    <figure className={classes.distribution}>
      <svg className={classes.histogram} role="img" aria-label={`Histogram from ${formatMs(min)} to ${formatMs(to)}`}>
        {bins.map(({ count, fromMs, x }) => {
          // One frame among thousands still gets a bar.
          const share = count > 0 ? Math.max(0.02, count / most) : 0;
          return (
            <rect key={x} x={percent(x)} width="2.2%" y={percent(1 - share)} height={percent(share)}>
              <title>{`${plural(count, "frame")} from ${formatMs(fromMs)} to ${formatMs(fromMs + binMs)}`}</title>
            </rect>
          );
        })}
      </svg>
      <BoxPlot stats={stats} from={min} to={to} />
      <figcaption>
        <span>{formatMs(min)}</span>
        <span>
          {formatMs(to)}
          {above > 0 && `, and ${plural(above, "frame")} longer`}
        </span>
      </figcaption>
    </figure>
  );
}

export function Figures({ stats, isFrameTime }: { stats: Stats; isFrameTime: boolean }): ReactNode {
  const { min, q1, median, q3, max, mean, p95, p99, stdDev, slowest1 } = stats;
  const times = { Min: min, Q1: q1, Median: median, Q3: q3, Max: max, Mean: mean, "Std dev": stdDev, p95, p99 };
  const figures = Object.entries(times).map(([name, ms]) => [name, formatMs(ms)]);
  figures.push(isFrameTime ? ["1% low", `${formatNumber(1000 / slowest1)} fps`] : ["Worst 1%", formatMs(slowest1)]);
  return (
    <dl className={classes.figures}>
      {figures.map(([name, text]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{text}</dd>
        </div>
      ))}
    </dl>
  );
}
