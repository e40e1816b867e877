import { Group, NativeSelect, SegmentedControl, Text } from "@mantine/core";
import { ChartLine, SearchX } from "lucide-react";
import { memo, type ReactNode, useMemo, useState } from "react";
import type { QueryResult } from "../../../../shared/api/query.ts";
import { type Display, displayForms } from "../../../../shared/api/saved-queries.ts";
import { Empty } from "../../../ui/empty.tsx";
import { capitalised } from "../chart/words.ts";
import { Plot } from "../plot.tsx";
import { type ColumnKind, momentReader } from "./columns.ts";
import { useOpenMoment } from "./open-moment.tsx";
import { axesOf, plotOf } from "./result-plot.ts";
import { ResultTable } from "./result-table.tsx";
import classes from "./sql.module.css";

interface ResultViewProps extends Display {
  result: QueryResult;
  kinds: ColumnKind[];
  onDisplay(display: Display): void;
}

function Result({ result, kinds, onDisplay, show = "table", x, y, series }: ResultViewProps): ReactNode {
  const { columns, rows } = result;
  const display = { show, x, y, series };
  const { open, chooser } = useOpenMoment();
  const [picked, setPicked] = useState<{ place: number; row?: number }>();
  const chart = useMemo(() => {
    if (show === "table") return undefined;
    const axes = axesOf(result, kinds, { show, x, y, series });
    return { axes, plot: plotOf(result, kinds, axes, show) };
  }, [result, kinds, show, x, y, series]);
  if (rows.length === 0) {
    return (
      <Empty icon={SearchX} title="No row matches">
        Loosen a condition, or check a name: text is compared with its case.
      </Empty>
    );
  }
  const momentOf = momentReader(columns);
  const select = (axis: "x" | "y" | "series", label: string, names: string[]): ReactNode => (
    <NativeSelect
      key={axis}
      label={label}
      className={classes.axis}
      value={columns[chart?.axes[axis] ?? -1] ?? ""}
      data={[...new Set(names)].map((value) => ({ value, label: value || "None" }))}
      onChange={({ target }) => onDisplay({ ...display, [axis]: target.value })}
    />
  );
  const plot = chart?.plot;
  function pick(place: number, own?: number): void {
    const there = typeof plot === "object" ? (plot.places[place]?.rows ?? []) : [];
    const row = there[own ?? there.findIndex((one) => one !== undefined)];
    setPicked({ place, row });
    const moment = own !== undefined && momentOf?.(rows[row ?? -1] ?? []);
    if (moment) open(moment);
  }
  return (
    <>
      <Group gap="6px 12px" px={16} py={6}>
        <SegmentedControl
          aria-label="Show as"
          value={show}
          data={displayForms.map((value) => ({ value, label: capitalised(value) }))}
          onChange={(value) => onDisplay({ ...display, show: value as typeof show })}
        />
        {chart?.axes.y !== undefined && [
          select("x", "Along", columns),
          select(
            "y",
            "Value",
            columns.filter((_, i) => kinds[i] === "number"),
          ),
          select("series", "Split by", ["", ...columns]),
        ]}
        {!momentOf && !chart && (
          <Text size="xs" c="dimmed">
            Select session and t too, and each row opens its moment.
          </Text>
        )}
      </Group>
      <div className={classes.shown}>
        {typeof plot === "object" && <Plot data={plot} picked={picked?.place} onPick={pick} />}
        {typeof plot === "string" && (
          <Empty icon={ChartLine} title="This answer cannot be drawn">
            {plot}
          </Empty>
        )}
        <ResultTable {...{ result, kinds }} marked={picked?.row} onOpen={open} />
      </div>
      {chooser}
    </>
  );
}

/** Memoized, so that a large chart is not drawn again for each key that is typed. */
export const ResultView = memo(Result);
