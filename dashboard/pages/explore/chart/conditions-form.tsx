import { Autocomplete, Button, NativeSelect, type NativeSelectProps } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { valuesSql } from "../../../../shared/explore/catalogue.ts";
import { needsValue } from "../../../../shared/explore/conditions.ts";
import { type FoundField, isField } from "../../../../shared/explore/fields.ts";
import {
  type ChartQuestion,
  type Condition,
  eventProperties,
  isAboutEvents,
  isAmong,
  numberTests,
  questionLimits,
  sessionProperties,
  textTests,
} from "../../../../shared/explore/question.ts";
import { useTyped } from "../../../ui/address-state.ts";
import { IconButton } from "../../../ui/icon-button.tsx";
import { NumberInput } from "../../../ui/number-input.tsx";
import { useSql } from "../use-tables.ts";
import classes from "./chart.module.css";
import { capitalised, propertyLabel } from "./words.ts";

interface PropertySelectProps extends Omit<NativeSelectProps, "value" | "onChange"> {
  question: ChartQuestion;
  fields: FoundField[];
  value?: string;
  /** The label of the option "none". Without it there is no such option. */
  none?: string;
  onChange(property: string | undefined): void;
}

export function PropertySelect({ question, fields, value, none, onChange, ...select }: PropertySelectProps): ReactNode {
  const own = [...sessionProperties, ...(isAboutEvents(question) ? eventProperties : [])];
  const ofData = [...new Set([...fields.map(({ field }) => field), ...(value && isField(value) ? [value] : [])])];
  const data = [
    ...(none ? [{ value: "", label: none }] : []),
    ...own.map((name) => ({ value: name, label: capitalised(propertyLabel(name)) })),
    ...(ofData.length > 0
      ? [{ group: "In the event's data", items: ofData.map((name) => ({ value: name, label: propertyLabel(name) })) }]
      : []),
  ];
  return (
    <NativeSelect
      {...select}
      data={data}
      value={value ?? ""}
      onChange={({ target }) => onChange(target.value || undefined)}
    />
  );
}

interface ValueProps {
  question: ChartQuestion;
  condition: Condition;
  onChange(value: Condition["value"]): void;
}

function TextValue({ question, condition, onChange }: ValueProps): ReactNode {
  const [isWanted, setWanted] = useState(false);
  const known = useSql(isWanted ? valuesSql(question, condition.property) : undefined).data?.rows.flat() ?? [];
  const [typed, type] = useTyped(String(condition.value ?? ""), (text) => onChange(text || undefined));
  return (
    <Autocomplete
      aria-label="Value"
      placeholder="Value"
      className={classes.value}
      maxLength={questionLimits.maxTextChars}
      data={known as string[]}
      value={typed}
      onFocus={() => setWanted(true)}
      onChange={type}
    />
  );
}

interface ConditionsFormProps {
  /** What the rows are about. */
  question: ChartQuestion;
  fields: FoundField[];
  conditions?: Condition[];
  /** The property that a new condition starts with. */
  firstProperty: string;
  addLabel: string;
  onChange(conditions: Condition[]): void;
}

export function ConditionsForm(props: ConditionsFormProps): ReactNode {
  const { question, fields, conditions = [], firstProperty, addLabel, onChange } = props;
  const rows = conditions.map((condition, i) => {
    const { property, test, value } = condition;
    const set = (changed: Condition): void => onChange(conditions.with(i, changed));
    function setTest(next: Condition["test"]): void {
      const number = Number(value);
      const kept = isAmong(numberTests, next) ? (Number.isFinite(number) ? number : undefined) : value;
      set({ property, test: next, value: needsValue(next) ? kept : undefined });
    }
    return (
      <fieldset key={i} className={classes.condition} aria-label={`Condition ${i + 1}`}>
        <PropertySelect
          aria-label="Property"
          {...{ question, fields }}
          value={property}
          onChange={(next = property) => set({ property: next, test: "is" })}
        />
        <NativeSelect
          aria-label="Test"
          data={[...textTests, ...(isField(property) ? numberTests : [])]}
          value={test}
          onChange={({ target }) => setTest(target.value as Condition["test"])}
        />
        <IconButton icon={X} label="Remove the condition" onClick={() => onChange(conditions.toSpliced(i, 1))} />
        {isAmong(numberTests, test) ? (
          <NumberInput
            aria-label="Value"
            placeholder="Number"
            className={classes.value}
            value={value as number | undefined}
            onChange={(number) => set({ ...condition, value: number })}
          />
        ) : (
          needsValue(test) && (
            <TextValue {...{ question, condition }} onChange={(text) => set({ ...condition, value: text })} />
          )
        )}
      </fieldset>
    );
  });
  return (
    <>
      {rows}
      <Button
        variant="subtle"
        size="compact-xs"
        className={classes.add}
        leftSection={<Plus size={13} />}
        disabled={conditions.length >= questionLimits.maxConditions}
        onClick={() => onChange([...conditions, { property: firstProperty, test: "is" }])}
      >
        {addLabel}
      </Button>
    </>
  );
}
