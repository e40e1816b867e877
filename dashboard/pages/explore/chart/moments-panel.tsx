import { Button, Group, NativeSelect, Text, Title } from "@mantine/core";
import { X, ZoomIn } from "lucide-react";
import type { ReactNode } from "react";
import { type Cell, recordsOf } from "../../../../shared/explore/answer.ts";
import { MOST_MOMENTS, type Moment, momentsSql, orderOf, type Spot } from "../../../../shared/explore/moments.ts";
import type { ChartQuestion } from "../../../../shared/explore/question.ts";
import { plural } from "../../../ui/format.ts";
import { IconButton } from "../../../ui/icon-button.tsx";
import { formatFigure } from "../figures.ts";
import { MomentList } from "../moment-list.tsx";
import { TablesAnswer } from "../tables-answer.tsx";
import { useSql } from "../use-tables.ts";
import classes from "./chart.module.css";
import { labelOf } from "./places.ts";
import type { Chart } from "./use-chart.ts";
import { seriesLabel, unitOf } from "./words.ts";

/** The shortest bucket that a trend can have. */
const LEAST_STEP_MS = 1000;

interface MomentsPanelProps {
  chart: Chart;
  /** The cells at the chosen spot. */
  cells: Cell[];
  /** Its `at` is where the cells begin. */
  spot: Spot;
  onPick(spot?: Spot): void;
  onChange(question: ChartQuestion): void;
}

export function MomentsPanel({ chart, cells, spot, onPick, onChange }: MomentsPanelProps): ReactNode {
  const { plan, series } = chart;
  const { question, stepMs } = plan;
  const at = question.view === "distribution" ? Math.round(spot.at / plan.bins.width) : spot.at;
  const answer = useSql(momentsSql(plan, { ...spot, at }));
  const canZoom = question.view === "trend" && !question.over && stepMs > LEAST_STEP_MS && at >= 0;
  const detailOf = ({ value, name, data }: Moment): ReactNode => (
    <>
      {value !== undefined && <b>{formatFigure(value, unitOf(question))}</b>} {!question.event && name}{" "}
      <code>{data}</code>
    </>
  );
  function list(moments: Moment[]): ReactNode {
    const isCut = moments.length === MOST_MOMENTS;
    const count = isCut ? `The ${MOST_MOMENTS} ${orderOf(plan)} moments` : plural(moments.length, "moment");
    const which = spot.lost ? ` of step ${spot.at - 1}, in the sessions that stopped after it` : "";
    return (
      <>
        <Text size="xs" c="dimmed" px={16} role="status">
          {moments.length > 0
            ? `${count}${which}. Each opens the twin.`
            : "Nothing happened here. Choose another point."}
        </Text>
        <MomentList moments={moments} detailOf={detailOf} />
      </>
    );
  }
  return (
    <section className={classes.panel} aria-label="The chosen point">
      <Group gap={6} px={16} pt={6}>
        <Title order={3} flex="1 1 160px" miw={0}>
          {spot.lost ? `Stopped before step ${spot.at}` : labelOf(chart, cells)}
        </Title>
        {question.split && (
          <NativeSelect
            aria-label="Series"
            maw={200}
            value={series.indexOf(spot.series)}
            data={[undefined, ...series].map((one, i) => ({ value: `${i - 1}`, label: seriesLabel(question, one) }))}
            onChange={({ target }) => onPick({ ...spot, series: series[Number(target.value)] })}
          />
        )}
        {canZoom && (
          <Button
            variant="default"
            leftSection={<ZoomIn size={14} />}
            onClick={() => onChange({ ...question, lastMs: undefined, stepMs: undefined, from: at, to: at + stepMs })}
          >
            Zoom in
          </Button>
        )}
        <IconButton icon={X} label="Close the moments" onClick={() => onPick()} />
      </Group>
      <TablesAnswer query={answer}>{(result) => list(recordsOf<Moment>(result))}</TablesAnswer>
    </section>
  );
}
