import { Group, NativeSelect, Slider, Switch, TextInput } from "@mantine/core";
import { type ChangeEvent, type ReactNode, useRef } from "react";
import { choicesOf, type Schema } from "../../../../shared/config/schema.ts";
import { formatValue, sameValue } from "../../../../shared/config/values.ts";
import { NumberInput } from "../../../ui/number-input.tsx";
import classes from "../config.module.css";
import { JsonField } from "./json-field.tsx";

const MAX_CHOICES = 1000;
const MAX_SLIDER_SPAN = 1e6;
const COLOR = /^#[0-9a-f]{6}$/i;

interface InputProps {
  id: string;
  label: string;
  schema: Schema;
  value: unknown;
  /** True if the form sets the value itself, and false if it is inherited or a default. */
  isSet: boolean;
  disabled?: boolean;
  /** `undefined` unsets the value. */
  onChange(value: unknown): void;
}

function ChoiceInput({ id, value, disabled, onChange, choices }: InputProps & { choices: unknown[] }): ReactNode {
  const chosen = choices.findIndex((choice) => sameValue(choice, value));
  const textOf = (choice: unknown): string => (typeof choice === "string" ? choice.slice(0, 80) : formatValue(choice));
  const options = choices.map((choice, i) => ({ value: `${i}`, label: textOf(choice) }));
  return (
    <NativeSelect
      id={id}
      disabled={disabled}
      data={chosen < 0 ? [{ value: "-1", label: textOf(value) }, ...options] : options}
      value={`${chosen}`}
      onChange={(event) => onChange(choices[Number(event.currentTarget.value)])}
    />
  );
}

function NumberField({ id, label, schema, value, isSet, disabled, onChange }: InputProps): ReactNode {
  const ownAtFocus = useRef<unknown>(undefined);
  const number = typeof value === "number" ? value : undefined;
  const { minimum: min = schema.exclusiveMinimum, maximum: max = schema.exclusiveMaximum, multipleOf = 0 } = schema;
  const span = min !== undefined && max !== undefined ? max - min : 0;
  const slides = span >= 1e-6 && span <= MAX_SLIDER_SPAN;
  const fine = slides ? 10 ** Math.floor(Math.log10(span / 100)) : 1;
  const step = multipleOf >= 1e-9 ? multipleOf : schema.type?.[0] === "integer" ? 1 : Number(fine.toPrecision(1));
  return (
    <Group gap="sm" wrap="nowrap" align="flex-start">
      {slides && (
        <Slider
          {...{ min, max, step, disabled, onChange }}
          flex={1}
          mt={8}
          size="sm"
          label={null}
          thumbLabel={`${label} slider`}
          value={number ?? min}
        />
      )}
      <NumberInput
        {...{ id, step, disabled, onChange }}
        w={slides ? 76 : "100%"}
        flex="none"
        errorProps={slides ? { className: classes.numberFault } : undefined}
        value={number}
        onFocus={() => {
          ownAtFocus.current = isSet ? value : undefined;
        }}
        // Go back to the value from before typing. The "1" on the way to an unreadable "1,000" was never meant.
        onUnreadable={() => onChange(ownAtFocus.current)}
      />
    </Group>
  );
}

/** The control that suits a schema. The page never runs a manifest's pattern: the console checks values. */
export function ValueInput(props: InputProps): ReactNode {
  const { id, schema, value, disabled, onChange } = props;
  const choices = choicesOf(schema);
  const type = schema.type?.length === 1 ? schema.type[0] : undefined;
  if (choices && choices.length <= MAX_CHOICES) return <ChoiceInput {...props} choices={choices} />;
  if (type === "number" || type === "integer") return <NumberField {...props} />;
  if (type === "boolean") {
    return (
      <Switch
        {...{ id, disabled }}
        checked={value === true}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
    );
  }
  if (type !== "string") return <JsonField {...{ id, value, disabled, onChange }} />;
  const text = typeof value === "string" ? value : "";
  const isColor = schema.format === "color" || (typeof schema.default === "string" && COLOR.test(schema.default));
  const change = (event: ChangeEvent<HTMLInputElement>): void => onChange(event.currentTarget.value);
  const swatch = isColor && (
    <input
      type="color"
      aria-label={`${props.label} colour`}
      className={classes.swatch}
      disabled={disabled}
      value={COLOR.test(text) ? text : "#000000"}
      onChange={change}
    />
  );
  return (
    <TextInput
      {...{ id, disabled }}
      leftSection={swatch}
      leftSectionPointerEvents="all"
      value={text}
      onChange={change}
    />
  );
}
