import { Text } from "@mantine/core";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { readSeries, type SeriesQuery } from "../../../shared/api/topics.ts";
import { Chart } from "../../ui/chart/chart.tsx";
import { formatDateTime, plural } from "../../ui/format.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import classes from "./topics.module.css";
import { REFRESH_MS, useRead } from "./use-read.ts";

export function FieldChart({ onClose, ...query }: SeriesQuery & { onClose(): void }): ReactNode {
  const {
    points = [],
    values = 0,
    older,
  } = useRead(readSeries, { body: query }, query.at === undefined && REFRESH_MS).data ?? {};
  const name = query.field.join(" › ") || "payload";
  const start = points[0]?.time ?? 0;
  const thinned = points.length < values ? ", thinned to their extremes" : "";
  return (
    <div className={classes.chart}>
      <header className={classes.head}>
        <h3>{name}</h3>
        <IconButton icon={X} label="Close the chart" onClick={onClose} />
      </header>
      <Chart
        label={`Chart of ${name}`}
        points={points.map(({ time, value }) => ({ t: time - start, value }))}
        series={["value"]}
        span={{ from: 0, to: Math.max(1, (points.at(-1)?.time ?? 0) - start) }}
        unit=""
        height={130}
      />
      <Text className={classes.note} c="dimmed">
        {values > 0 && `${older ? "The last " : ""}${plural(values, "value")}${thinned}, from ${formatDateTime(start)}`}
      </Text>
    </div>
  );
}
