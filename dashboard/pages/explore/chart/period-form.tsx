import { NativeSelect } from "@mantine/core";
import { type ReactNode, useEffect, useState } from "react";
import { type ChartQuestion, LATEST_MS } from "../../../../shared/explore/question.ts";
import { formatDuration } from "../../../ui/format.ts";
import { TimeInput } from "../../../ui/time-input.tsx";
import classes from "./chart.module.css";

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const PERIODS_MS = [HOUR / 4, HOUR, 6 * HOUR, DAY, 7 * DAY, 30 * DAY, 90 * DAY];

const STEPS_MS = [10_000, 60_000, 600_000, HOUR, DAY, 7 * DAY];

type Period = Pick<ChartQuestion, "lastMs" | "from" | "to" | "stepMs">;

const lengths = (usual: number[], chosen: number | undefined, lead = "") =>
  [...new Set(chosen ? [...usual, chosen] : usual)]
    .sort((a, b) => a - b)
    .map((ms) => ({ value: `${ms}`, label: lead + formatDuration(ms) }));

interface PeriodEndProps {
  label: string;
  time?: number;
  fault?: string;
  onChange(time: number | undefined): void;
}

const isInRange = (time = 0): boolean => time >= 0 && time <= LATEST_MS;

/** One end of the period. A half-typed year such as 0002 stays in the field, and starts no query. */
function PeriodEnd({ label, time, fault, onChange }: PeriodEndProps): ReactNode {
  const [typed, setTyped] = useState(time);
  useEffect(() => setTyped(time), [time]);
  function type(next: number | undefined): void {
    setTyped(next);
    if (isInRange(next)) onChange(next);
  }
  return (
    <TimeInput
      label={label}
      value={typed}
      error={isInRange(typed) ? fault : "Give a year from 1970 on."}
      onChange={type}
    />
  );
}

export function PeriodForm({ period, onChange }: { period: ChartQuestion; onChange(period: Period): void }): ReactNode {
  const { view, lastMs, from, to, stepMs } = period;
  // Keeps the date fields on the screen when the user has emptied both.
  const [isEdited, setEdited] = useState(false);
  const isFixed = (from ?? to) !== undefined || (isEdited && lastMs === undefined);
  function choose(value: string): void {
    setEdited(false);
    const start = Math.floor((Date.now() - (lastMs ?? DAY)) / 60_000) * 60_000;
    onChange({ lastMs: Number(value) || undefined, from: value === "fixed" ? start : undefined, to: undefined });
  }
  function setEnd(end: Period): void {
    setEdited(true);
    onChange(end);
  }
  const fault = from !== undefined && to !== undefined && to <= from ? "This is not after the start." : undefined;
  return (
    <>
      <div className={view === "trend" ? classes.pair : undefined}>
        <NativeSelect
          label="Period"
          value={isFixed ? "fixed" : `${lastMs ?? ""}`}
          data={[
            { value: "", label: "All time" },
            ...lengths(PERIODS_MS, lastMs, "Last "),
            { value: "fixed", label: "From and to…" },
          ]}
          onChange={({ target }) => choose(target.value)}
        />
        {view === "trend" && (
          <NativeSelect
            label="Each point"
            value={stepMs ?? ""}
            data={[{ value: "", label: "To fit" }, ...lengths(STEPS_MS, stepMs)]}
            onChange={({ target }) => onChange({ stepMs: Number(target.value) || undefined })}
          />
        )}
      </div>
      {isFixed && <PeriodEnd label="From" time={from} onChange={(time) => setEnd({ from: time })} />}
      {isFixed && <PeriodEnd label="To" time={to} fault={fault} onChange={(time) => setEnd({ to: time })} />}
    </>
  );
}
