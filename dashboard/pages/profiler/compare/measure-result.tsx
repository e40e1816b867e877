import { Stack } from "@mantine/core";
import { TrendingDown, TrendingUp } from "lucide-react";
import type { ReactNode } from "react";
import {
  describeSide,
  figuresOf,
  groupName,
  METHOD_NOTE,
  verdictName,
} from "../../../../shared/analysis/measures/describe.ts";
import { asChange } from "../../../../shared/analysis/words.ts";
import { compareMeasure, type MeasureChange, type MeasureComparison } from "../../../../shared/api/measures.ts";
import { useApi } from "../../../data/api.ts";
import { TablesAnswer } from "../../explore/tables-answer.tsx";
import { type ChangeRow, ChangeTable, type Look } from "./change-table.tsx";
import { looks } from "./differences.tsx";
import { VerdictBox } from "./verdict-box.tsx";

/** A change has the colour of good or bad only if the user has said which it is. */
function lookOf({ verdict, judgement }: Pick<MeasureChange, "verdict" | "judgement">): Look {
  if (verdict !== "higher" && verdict !== "lower") return looks[verdict];
  const tone = judgement ? ({ better: "good", worse: "bad" } as const)[judgement] : "accent";
  return { icon: verdict === "higher" ? TrendingUp : TrendingDown, tone };
}

function Result({ comparison }: { comparison: MeasureComparison }): ReactNode {
  const { isShare, summary, whole, groups, a, b } = comparison;
  const { value, change, interval } = figuresOf(isShare);
  const rowOf = (row: MeasureChange, name: string, note?: string): ChangeRow => {
    const relative = row.relative === undefined ? undefined : asChange(row.relative);
    const figures = [value(row.a), value(row.b), change(row.change), relative, interval(row)];
    return { name, note, figures, plotted: row, look: lookOf(row), verdict: verdictName(row) };
  };
  const rows = groups.map((row) => rowOf(row, groupName(row), `${row.sessions.a} and ${row.sessions.b} sessions`));
  if (whole && groups.length > 1) rows.unshift(rowOf(whole, "All together"));
  return (
    <Stack gap="sm">
      <VerdictBox look={lookOf(comparison)} verdict={verdictName(comparison)} summary={summary}>
        Baseline: {describeSide(a, isShare)}. Candidate: {describeSide(b, isShare)}. {METHOD_NOTE}
      </VerdictBox>
      {rows.length > 0 && <ChangeTable title="By device or platform" axis="Lower · higher" rows={rows} />}
    </Stack>
  );
}

interface MeasureResultProps {
  game: string;
  /** The comparison's parameters, as they stand in the address. */
  query: Record<string, string>;
  refreshMs: number;
}

export function MeasureResult({ game, query, refreshMs }: MeasureResultProps): ReactNode {
  const comparison = useApi(compareMeasure, { params: { game }, query }, { forget: true, refetchInterval: refreshMs });
  return <TablesAnswer query={comparison}>{(answer) => <Result comparison={answer} />}</TablesAnswer>;
}
