import { NativeSelect, SegmentedControl } from "@mantine/core";
import type { ReactNode } from "react";
import { fieldLabel } from "../../../../shared/explore/fields.ts";
import {
  type ChartQuestion,
  countStats,
  hasValue,
  isAboutEvents,
  isAmong,
  sessionProperties,
  statOf,
  valueStats,
  views,
} from "../../../../shared/explore/question.ts";
import { useSettled } from "../../../data/use-settled.ts";
import { formatCount } from "../../../ui/format.ts";
import { type Subject, useFields, useSubjects } from "../use-tables.ts";
import classes from "./chart.module.css";
import { ConditionsForm, PropertySelect } from "./conditions-form.tsx";
import { PeriodForm } from "./period-form.tsx";
import { StepsForm } from "./steps-form.tsx";
import { capitalised, FRAME_FIGURES, STATS } from "./words.ts";

const GROUPS = { event: "Events", watch: "Watch values", frames: "Frames", counter: "Frame counters" };
const KINDS = Object.keys(GROUPS) as Subject["kind"][];
const NO_SUBJECT = {
  event: undefined,
  field: undefined,
  watch: undefined,
  frames: undefined,
  counter: undefined,
  stat: undefined,
};

interface FormProps {
  question: ChartQuestion;
  onChange(question: ChartQuestion): void;
}

/** Drops the split and conditions that apply only to events, if the question is no longer about events. */
function fitted(question: ChartQuestion): ChartQuestion {
  if (isAboutEvents(question)) return question;
  const fits = (property?: string): boolean => isAmong(sessionProperties, property);
  const where = question.where?.filter(({ property }) => fits(property));
  return { ...question, where, split: fits(question.split) ? question.split : undefined };
}

function inView(question: ChartQuestion, view: ChartQuestion["view"]): ChartQuestion {
  const { event, steps } = question;
  if (view === "funnel")
    return { ...question, ...NO_SUBJECT, view, over: undefined, stepMs: undefined, steps: event ? [{ event }] : [] };
  return { ...question, view, stepMs: undefined, steps: undefined, event: event ?? steps?.[0]?.event };
}

function SubjectSelect({ question, subjects, onChange }: FormProps & { subjects: Subject[] }): ReactNode {
  const chosen = KINDS.find((kind) => question[kind] !== undefined);
  const groups = KINDS.map((kind) => {
    const own = new Map(subjects.flatMap((one) => (one.kind === kind ? [[one.name, one.n] as const] : [])));
    const items = [...new Set([...own.keys(), ...(question[kind] ? [question[kind]] : [])])].map((name) => {
      const count = kind === "event" && own.has(name) ? ` (${formatCount(own.get(name) ?? 0)})` : "";
      return {
        value: `${kind}:${name}`,
        label: kind === "frames" ? capitalised(FRAME_FIGURES[name]?.[0] ?? name) : name + count,
      };
    });
    return { group: GROUPS[kind], items };
  });
  function choose(value: string): void {
    const [kind = "", ...name] = value.split(":");
    onChange(fitted({ ...question, ...NO_SUBJECT, ...(kind && { [kind]: name.join(":") }) }));
  }
  return (
    <NativeSelect
      label="Event or value"
      value={chosen ? `${chosen}:${question[chosen]}` : ""}
      data={[{ value: "", label: "Any event" }, ...groups.filter(({ items }) => items.length > 0)]}
      onChange={({ target }) => choose(target.value)}
    />
  );
}

export function QuestionForm({ question, onChange }: FormProps): ReactNode {
  const { game, view, event, field, steps = [], over, split, where } = question;
  const set = (changed: Partial<ChartQuestion>): void => onChange({ ...question, ...changed });
  // The chart's own queries go first.
  const isDue = useSettled();
  const subjects = useSubjects(game, isDue);
  const first = event ?? steps[0]?.event;
  const fields = useFields(game, isDue && isAboutEvents(question) ? (first ? [first] : []) : undefined);
  const numeric = [
    ...new Set([...fields.flatMap((one) => (one.numbers > 0 ? one.field : [])), ...(field ? [field] : [])]),
  ];
  const stats = [...(hasValue(question) ? valueStats : []), ...countStats];
  return (
    <section className={classes.form} aria-label="Question">
      <SegmentedControl
        aria-label="View"
        fullWidth
        value={view}
        data={views.map((value) => ({ value, label: capitalised(value) }))}
        onChange={(value) => onChange(inView(question, value as typeof view))}
      />
      {view === "funnel" ? (
        <StepsForm
          question={question}
          events={subjects.flatMap(({ kind, name }) => (kind === "event" ? name : []))}
          onChange={(changed) => set({ steps: changed })}
        />
      ) : (
        <SubjectSelect {...{ question, subjects, onChange }} />
      )}
      {view !== "funnel" && isAboutEvents(question) && (
        <NativeSelect
          label="Number in its data"
          value={field ?? ""}
          data={[
            { value: "", label: view === "trend" ? "None: count the events" : "None: the time in the session" },
            ...numeric.map((value) => ({ value, label: fieldLabel(value) })),
          ]}
          onChange={({ target }) => set({ field: target.value || undefined, stat: undefined })}
        />
      )}
      {view === "trend" && (
        <div className={classes.pair}>
          <NativeSelect
            label="Figure"
            value={statOf(question)}
            data={stats.map((value) => ({ value, label: STATS[value] }))}
            onChange={({ target }) => set({ stat: target.value as ChartQuestion["stat"] })}
          />
          <NativeSelect
            label="Along"
            value={over ?? ""}
            data={[
              { value: "", label: "The clock" },
              { value: "session", label: "Session time" },
            ]}
            onChange={({ target }) => set({ over: target.value ? "session" : undefined })}
          />
        </div>
      )}
      <PropertySelect
        label="Split by"
        none="Nothing"
        {...{ question, fields }}
        value={split}
        onChange={(value) => set({ split: value })}
      />
      <PeriodForm period={question} onChange={set} />
      <ConditionsForm
        {...{ question, fields }}
        conditions={where}
        firstProperty="build"
        addLabel="Add a filter"
        onChange={(changed) => set({ where: changed })}
      />
    </section>
  );
}
