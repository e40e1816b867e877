import { Group, NativeSelect, Select } from "@mantine/core";
import { GitCompareArrows } from "lucide-react";
import type { ReactNode } from "react";
import { statNames, statOf, statsOf } from "../../../../shared/analysis/measures/measure.ts";
import type { GameMeasure } from "../../../../shared/api/measures.ts";
import { subjectsSql, valuesSql } from "../../../../shared/explore/catalogue.ts";
import { type FoundField, fieldLabel } from "../../../../shared/explore/fields.ts";
import { Empty } from "../../../ui/empty.tsx";
import { TablesAnswer } from "../../explore/tables-answer.tsx";
import { useFields, useSql, useSubjects } from "../../explore/use-tables.ts";

/** The parts of the address that name a measure. */
export const NO_MEASURE = { event: "", watch: "", field: "", stat: "", where: "", is: "", better: "" };

const SUBJECT_GROUPS = { event: "Events", watch: "Watch values" };
const BETTER = [
  { value: "", label: "Neither" },
  { value: "higher", label: "Higher" },
  { value: "lower", label: "Lower" },
];

/** Adds the chosen name to a list, since an address may name one that the list lacks. */
const withChosen = (offered: string[], chosen?: string): string[] => [
  ...new Set([...offered, ...(chosen ? [chosen] : [])]),
];

interface MeasurePickerProps {
  game: string;
  measure: GameMeasure & { better?: string };
  onChange(change: Record<string, string>): void;
}

export function MeasurePicker({ game, measure, onChange }: MeasurePickerProps): ReactNode {
  const { event, watch, field, where, is, better } = measure;
  const subjects = useSubjects(game);
  const fields = useFields(game, event ? [event] : undefined);
  const texts =
    useSql(where && valuesSql({ game, view: "trend", event }, where))
      .data?.rows.flat()
      .map(String) ?? [];
  const subjectGroups = (["event", "watch"] as const).map((kind) => ({
    group: SUBJECT_GROUPS[kind],
    items: withChosen(
      subjects.flatMap((one) => (one.kind === kind ? one.name : [])),
      measure[kind],
    ).map((name) => ({ value: `${kind}:${name}`, label: name })),
  }));
  const fieldOptions = (none: string, fits: (found: FoundField) => boolean, chosen?: string) => [
    { value: "", label: none },
    ...withChosen(
      fields.filter(fits).map((found) => found.field),
      chosen,
    ).map((value) => ({ value, label: fieldLabel(value) })),
  ];
  const choice = (label: string, name: string, value = "", data: { value: string; label: string }[], reset = {}) => (
    <NativeSelect
      label={label}
      maw={200}
      data={data}
      value={value}
      onChange={({ currentTarget }) => onChange({ ...reset, [name]: currentTarget.value })}
    />
  );

  return (
    <Group gap={8} align="end" role="group" aria-label="Measure">
      <Select
        label="Event or watch value"
        placeholder="Choose one"
        nothingFoundMessage="This game has sent no such event or number"
        searchable
        allowDeselect={false}
        data={subjectGroups}
        value={event ? `event:${event}` : watch ? `watch:${watch}` : null}
        onChange={(chosen) => {
          const [, kind = "", name = ""] = /^(\w+):(.*)$/s.exec(chosen ?? "") ?? [];
          onChange({ ...NO_MEASURE, [kind]: name });
        }}
      />
      {event &&
        choice(
          "Number",
          "field",
          field,
          fieldOptions("None", ({ numbers }) => numbers > 0, field),
          { stat: "" },
        )}
      {(event || watch) &&
        choice(
          "In each session",
          "stat",
          statOf(measure),
          statsOf(measure).map((value) => ({
            value,
            label: value === "share" ? "Whether it happens" : statNames[value],
          })),
        )}
      {event &&
        choice(
          "Only where",
          "where",
          where,
          fieldOptions("Any", () => true, where),
          { is: "" },
        )}
      {where &&
        choice("Is", "is", is, [
          { value: "", label: "Choose" },
          ...withChosen(texts, is).map((value) => ({ value, label: value })),
        ])}
      {(event || watch) && choice("Better is", "better", better, BETTER)}
    </Group>
  );
}

/** Shown until a measure is chosen. It waits for the picker's list, so that it can say why that is empty. */
export const NoMeasure = ({ game }: { game: string }): ReactNode => (
  <TablesAnswer query={useSql(subjectsSql(game))}>
    {() => (
      <Empty icon={GitCompareArrows} title="Choose an event or a watch value">
        Compare the share of sessions with an event such as "won", a number in its data, or a value that the game
        watches.
      </Empty>
    )}
  </TablesAnswer>
);
