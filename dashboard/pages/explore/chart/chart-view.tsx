import { Button } from "@mantine/core";
import { CircleAlert, ListOrdered } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { ChartQuestion } from "../../../../shared/explore/question.ts";
import { useAddressState } from "../../../ui/address-state.ts";
import { Empty } from "../../../ui/empty.tsx";
import { useLater } from "../../../ui/use-later.ts";
import { chartParameters, questionIn } from "../explore-address.ts";
import classes from "./chart.module.css";
import { ChartResult } from "./chart-result.tsx";
import { QuestionForm } from "./question-form.tsx";

export function ChartView({ game }: { game: string }): ReactNode {
  const [address, change] = useAddressState();
  const question = questionIn(address, game);
  // The chart's first query is sent before the form is rendered.
  const hasForm = useLater();
  if (typeof question === "string") {
    const restart = (
      <Button component={Link} href="/explore" variant="default">
        Start a new chart
      </Button>
    );
    return (
      <Empty icon={CircleAlert} title="The question in this address cannot be read" action={restart}>
        {question}.
      </Empty>
    );
  }
  const onChange = (next: ChartQuestion): void =>
    change({ mode: "chart", ...chartParameters(next), at: undefined, of: undefined, lost: undefined });
  return (
    <div className={classes.panes}>
      {hasForm ? <QuestionForm {...{ question, onChange }} /> : <div className={classes.form} />}
      {question.view === "funnel" && !question.steps?.length ? (
        <Empty icon={ListOrdered} title="A funnel needs steps">
          Add the events that a player should reach, in order. It shows how many sessions get to each.
        </Empty>
      ) : (
        <ChartResult {...{ question, onChange }} />
      )}
    </div>
  );
}
