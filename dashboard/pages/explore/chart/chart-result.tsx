import { Button, Group, Loader, Text, Title } from "@mantine/core";
import { Code, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { ALERT_PERIOD_MS, alertSql } from "../../../../shared/explore/compile.ts";
import type { Spot } from "../../../../shared/explore/moments.ts";
import type { ChartQuestion } from "../../../../shared/explore/question.ts";
import { numberIn, useAddressState } from "../../../ui/address-state.ts";
import { Empty } from "../../../ui/empty.tsx";
import { formatDateTime, formatDuration } from "../../../ui/format.ts";
import { AlertMenu, type Watchable } from "../alert-menu.tsx";
import { exploreAddress } from "../explore-address.ts";
import { ExportMenu } from "../export-menu.tsx";
import { Plot } from "../plot.tsx";
import { SaveButton } from "../saved/save-button.tsx";
import { TablesAnswer } from "../tables-answer.tsx";
import classes from "./chart.module.css";
import { FunnelBars } from "./funnel-bars.tsx";
import { MomentsPanel } from "./moments-panel.tsx";
import { plotOf, startOf } from "./places.ts";
import { Totals } from "./totals.tsx";
import { type Chart, useChart } from "./use-chart.ts";
import { figureTitle, scaleOf, titleOf } from "./words.ts";

interface ResultProps {
  question: ChartQuestion;
  onChange(question: ChartQuestion): void;
}

function watchableOf(question: ChartQuestion): Watchable {
  const isFunnel = question.view === "funnel";
  const what = isFunnel ? "The percentage of sessions that finish" : figureTitle(question);
  const label = `${what}, in the last ${formatDuration(question.lastMs ?? ALERT_PERIOD_MS)}`;
  return { label, sql: alertSql(question), below: isFunnel || question.frames === "fps" };
}

function Drawn({ chart, onChange }: { chart: Chart } & Pick<ResultProps, "onChange">): ReactNode {
  const [address, change] = useAddressState();
  const { question } = chart.plan;
  if (!chart.cells.some((cells) => cells.some(({ n }) => n > 0))) {
    return (
      <Empty icon={SearchX} title="Nothing recorded matches">
        Choose a longer period, another event or value, or fewer filters. A game sends its own with twin.event() and
        twin.watch().
      </Empty>
    );
  }
  const starts = chart.cells.map((cells) => startOf(chart, cells));
  const wanted = numberIn(address, "at") ?? Number.NaN;
  const index = starts.findLastIndex((start) => start <= wanted);
  const cells = chart.cells[index];
  const spot: Spot | undefined = cells && {
    at: startOf(chart, cells),
    series: chart.series.find((one) => JSON.stringify(one) === address.get("of")),
    lost: question.view === "funnel" && index > 0 && address.has("lost"),
  };
  const pick = (next?: Spot): void =>
    change({ at: next?.at, of: JSON.stringify(next?.series), lost: next?.lost ? 1 : undefined });
  const isFunnel = question.view === "funnel";
  return (
    <>
      {isFunnel ? (
        <FunnelBars chart={chart} spot={spot} onPick={pick} />
      ) : (
        <Plot
          data={plotOf(chart)}
          picked={cells && index}
          onPick={(place, series) => pick({ at: starts[place] ?? 0, series: chart.series[series ?? -1] })}
        />
      )}
      {cells && spot ? (
        <MomentsPanel {...{ chart, cells, spot, onChange }} onPick={pick} />
      ) : (
        <div className={isFunnel ? undefined : classes.panel}>
          <Text size="xs" c="dimmed" px={16} py={6}>
            {isFunnel ? "Choose a bar" : "Click the chart, or use the arrow keys on it,"} to list the moments there.
          </Text>
          {!isFunnel && <Totals key={JSON.stringify(question)} chart={chart} />}
        </div>
      )}
    </>
  );
}

export function ChartResult({ question, onChange }: ResultProps): ReactNode {
  const [address, change] = useAddressState();
  const [, navigate] = useLocation();
  const answer = useChart(question, address.has("at"));
  const isOld = answer.isPlaceholderData;
  const chart = isOld ? undefined : answer.data;
  return (
    <section className={classes.result} aria-label="Answer" aria-busy={!chart && !answer.error}>
      <Group gap={6} px={16} py={8}>
        <div className={classes.heading}>
          <Title order={2}>{titleOf(question)}</Title>
          <Text size="xs" c="dimmed" component="div" mih={17}>
            {chart
              ? `${scaleOf(chart.plan)} As of ${formatDateTime(chart.askedAt)}.`
              : isOld && <Loader size={11} color="gray" />}
          </Text>
        </div>
        <Button
          variant="default"
          leftSection={<Code size={14} />}
          disabled={!chart}
          onClick={() => navigate(exploreAddress({ sql: chart?.sql }, { game: question.game }))}
        >
          Open as SQL
        </Button>
        <ExportMenu sql={chart?.sql} />
        <AlertMenu choices={[watchableOf(question)]} />
        <SaveButton query={{ chart: question }} onSaved={(saved) => change({ saved })} />
      </Group>
      <div className={classes.drawn} inert={isOld}>
        <TablesAnswer query={answer}>{(shown) => <Drawn chart={shown} onChange={onChange} />}</TablesAnswer>
      </div>
    </section>
  );
}
