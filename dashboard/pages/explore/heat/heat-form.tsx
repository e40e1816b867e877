import { NativeSelect } from "@mantine/core";
import { type ReactNode, useEffect } from "react";
import { type ChartQuestion, isAmong, sessionProperties } from "../../../../shared/explore/question.ts";
import { type HeatQuestion, type Measure, measures, watchChoicesSql } from "../../../../shared/heat/sql.ts";
import type { Subjects } from "../../../../shared/heat/subjects.ts";
import { useAddressState } from "../../../ui/address-state.ts";
import chart from "../chart/chart.module.css";
import { ConditionsForm } from "../chart/conditions-form.tsx";
import { PeriodForm } from "../chart/period-form.tsx";
import { useFields, useSql } from "../use-tables.ts";
import { chartSubjectOf, heatParameters, namesFor } from "./heat-question.ts";
import { measureWords } from "./heat-words.ts";

type During = HeatQuestion["during"];

const byNumbers = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });

/** Filters rows by a watch value, such as the level. That works even for rows that have no data of their own. */
function DuringSelect({
  game,
  during,
  onChange,
}: {
  game: string;
  during: During;
  onChange(to: During): void;
}): ReactNode {
  const known = new Map(useSql(watchChoicesSql(game)).data?.rows as [key: string, values: string[]][] | undefined);
  if (during) known.set(during.key, [...new Set([...(known.get(during.key) ?? []), during.value])]);
  if (known.size === 0) return null;
  const groups = [...known].map(([key, values]) => ({
    group: key,
    items: values
      .toSorted(byNumbers)
      .map((value) => ({ value: JSON.stringify({ key, value }), label: `${key} is ${value}` })),
  }));
  return (
    <NativeSelect
      label="While a watch value"
      value={during ? JSON.stringify(during) : ""}
      data={[{ value: "", label: "Is anything" }, ...groups]}
      onChange={({ target }) => onChange(target.value ? JSON.parse(target.value) : undefined)}
    />
  );
}

interface FormProps {
  question: HeatQuestion;
  subjects: Subjects;
  children: ReactNode;
}

/** What a heat map is of, and its filters. */
export function HeatForm({ question, subjects, children }: FormProps): ReactNode {
  const [address, change] = useAddressState();
  const { game, measure, subject, where, during, lastMs, from, to } = question;
  const isOfEvents = measure === "events";
  const fields = useFields(game, isOfEvents && subject ? [subject] : undefined);
  const asChart: ChartQuestion = { game, view: "distribution", lastMs, from, to, ...chartSubjectOf(measure, subject) };
  const set = (changed: Partial<HeatQuestion>): void =>
    change({ ...heatParameters({ ...question, ...changed }), at: undefined });

  // Write the default subject into the address. It may change as rows arrive, and the map must not change with it.
  const parameter = isOfEvents ? "event" : "label";
  const isNamed = address.has(parameter) || subject === "";
  useEffect(() => {
    if (!isNamed) change({ game, measure, [parameter]: subject });
  }, [isNamed, change, game, measure, parameter, subject]);

  function setMeasure(next: Measure): void {
    const keepsSubject = !isOfEvents && next !== "events";
    const kept = where?.filter(({ property }) => isAmong(sessionProperties, property));
    set({ measure: next, subject: keepsSubject ? subject : (namesFor(next, subjects)[0] ?? ""), where: kept });
  }
  return (
    <section className={chart.form} aria-label="Question">
      <NativeSelect
        label="Heat of"
        value={measure}
        data={measures.map((value) => ({ value, label: measureWords[value].label }))}
        onChange={({ target }) => setMeasure(target.value as Measure)}
      />
      <NativeSelect
        label={isOfEvents ? "Event" : "Body"}
        value={subject}
        disabled={subject === ""}
        data={[...new Set([...namesFor(measure, subjects), subject])].sort(byNumbers)}
        onChange={({ target }) => set({ subject: target.value })}
      />
      <PeriodForm period={asChart} onChange={set} />
      <DuringSelect {...{ game, during }} onChange={(next) => set({ during: next })} />
      <ConditionsForm
        question={asChart}
        fields={fields}
        conditions={where}
        firstProperty="build"
        addLabel="Add a filter"
        onChange={(changed) => set({ where: changed })}
      />
      {children}
    </section>
  );
}
