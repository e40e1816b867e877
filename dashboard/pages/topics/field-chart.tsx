import { Text } from "@mantine/core";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { readSeries, type Series, type SeriesQuery } from "../../../shared/api/topics.ts";
import { Answer } from "../../ui/answer.tsx";
import { TimeChart } from "../../ui/chart/time-chart.tsx";
import { formatCount, formatDateTime, plural } from "../../ui/format.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import classes from "./topics.module.css";
import { REFRESH_MS, useRead } from "./use-read.ts";

function Charted({
  name,
  series: { points, values, older, otherTopics },
}: {
  name: string;
  series: Series;
}): ReactNode {
  const topics = [...new Set(points.map((point) => point.topic))].sort();
  const [from, to] = [points[0]?.time ?? 0, points.at(-1)?.time ?? 0];
  const notes = [
    `${older ? "The last " : ""}${plural(values, "value")}`,
    points.length < values && "thinned to their extremes",
    `of ${topics.length === 1 ? topics[0] : plural(topics.length, "topic")}`,
    `from ${formatDateTime(from)}.`,
  ];
  return (
    <>
      {values > 0 && (
        <TimeChart
          label={`Chart of ${name}`}
          points={points.map(({ topic, time, value }) => ({
            x: time,
            values: topics.map((one) => (one === topic ? value : undefined)),
          }))}
          series={topics}
          span={{ from, to: Math.max(from + 1, to) }}
          unit=""
          height={130}
          clock
        />
      )}
      <Text className={classes.note} c="dimmed">
        {values > 0 ? notes.filter(Boolean).join(", ") : "No message up to this time has a number there."}
        {otherTopics > 0 && ` Not shown: ${formatCount(otherTopics)} more. Narrow the filter to see them.`}
      </Text>
    </>
  );
}

/** Give it a React `key` for each field, or the last field's chart would show under the new name for a moment. */
export function FieldChart({ onClose, ...query }: SeriesQuery & { onClose(): void }): ReactNode {
  const answer = useRead(readSeries, { body: query }, query.at === undefined && REFRESH_MS);
  const name = query.field.join(" › ") || "payload";
  return (
    <div className={classes.chart}>
      <header className={classes.head}>
        <h3>{name}</h3>
        <IconButton icon={X} label="Close the chart" onClick={onClose} />
      </header>
      <Answer query={answer}>{(series) => <Charted name={name} series={series} />}</Answer>
    </div>
  );
}
