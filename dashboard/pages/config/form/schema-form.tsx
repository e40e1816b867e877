import { Box, Group, Text } from "@mantine/core";
import { Undo2 } from "lucide-react";
import { type ReactNode, useId, useMemo } from "react";
import type { Fault } from "../../../../shared/config/check-values.ts";
import { defaultsOf, propertiesOf, type Schema } from "../../../../shared/config/schema.ts";
import { formatPath, type Path, valueAt, withValue } from "../../../../shared/config/values.ts";
import type { JsonObject } from "../../../../shared/protocol/fields.ts";
import { IconButton } from "../../../ui/icon-button.tsx";
import classes from "../config.module.css";
import { ValueInput } from "./value-input.tsx";

const MAX_FIELDS = 200;

/** The value that holds where the form sets none, and the layer that it comes from. */
export type Inherited = (path: Path) => { value: unknown; from: string } | undefined;

export interface SchemaFormProps {
  schema: Schema;
  values: JsonObject;
  /** Names the form's own values, such as "game layer". Without it, no value's source is shown. */
  source?: string;
  inherited?: Inherited;
  faults?: readonly Fault[];
  disabled?: boolean;
  onChange(values: JsonObject): void;
}

interface Field {
  path: Path;
  label: string;
  schema: Schema;
  members: Field[];
}

function fieldsOf(root: Schema): { fields: Field[]; complete: boolean } {
  let left = MAX_FIELDS;
  const membersOf = (object: Schema, above: Path): Field[] =>
    [...propertiesOf(object)].flatMap(([key, schema]) => {
      if (left-- <= 0) return [];
      const path = [...above, key];
      return { path, label: (schema.title ?? key).slice(0, 200), schema, members: membersOf(schema, path) };
    });
  return { fields: membersOf(root, []), complete: left >= 0 };
}

function Description({ schema }: { schema: Schema }): ReactNode {
  if (!schema.description) return null;
  return (
    <Text size="xs" c="dimmed" className={classes.wrap}>
      {schema.description.slice(0, 1000)}
    </Text>
  );
}

function FieldRow({ field, defaults, ...form }: SchemaFormProps & { field: Field; defaults: JsonObject }): ReactNode {
  const id = useId();
  const { path, label, schema, members } = field;
  if (members.length > 0) {
    return (
      <fieldset className={classes.group}>
        <Text component="legend" size="sm" fw={600} className={classes.wrap}>
          {label}
        </Text>
        <Description schema={schema} />
        {members.map((member) => (
          <FieldRow key={formatPath(member.path)} {...form} field={member} defaults={defaults} />
        ))}
      </fieldset>
    );
  }
  const own = valueAt(form.values, path);
  const isSet = own !== undefined;
  const below = form.inherited?.(path) ?? { value: valueAt(defaults, path), from: "default" };
  const fault = form.faults?.find((one) => path.every((key, i) => one.path[i] === key));
  const set = (value: unknown): void => form.onChange(withValue(form.values, path, value));
  return (
    <div className={classes.field} data-set={isSet && form.source !== undefined}>
      <div className={classes.wrap}>
        <Text component="label" htmlFor={id} size="sm" fw={500} title={formatPath(path)} mr={8}>
          {label}
        </Text>
        {form.source && (
          <Text span size="xs" c={isSet ? "var(--pt-accent)" : "dimmed"}>
            {isSet ? form.source : below.from}
          </Text>
        )}
        <Description schema={schema} />
      </div>
      <Group gap={4} wrap="nowrap">
        <Box flex={1} miw={0}>
          <ValueInput
            {...{ id, label, schema, isSet }}
            value={isSet ? own : below.value}
            disabled={form.disabled}
            onChange={set}
          />
        </Box>
        <Box w={28} h={28} flex="none">
          {isSet && (
            <IconButton icon={Undo2} label={`Unset ${label}`} disabled={form.disabled} onClick={() => set(undefined)} />
          )}
        </Box>
      </Group>
      {fault && (
        <Text size="xs" c="red" className={classes.wrap} style={{ gridColumn: "1 / -1" }}>
          {fault.message}
        </Text>
      )}
    </div>
  );
}

/** A form for an object's schema. It holds only the values that were set, and shows inherited values for the rest. */
export function SchemaForm(props: SchemaFormProps): ReactNode {
  const { fields, complete } = useMemo(() => fieldsOf(props.schema), [props.schema]);
  const defaults = useMemo(() => defaultsOf(props.schema), [props.schema]);
  return (
    <div className={classes.form}>
      {fields.map((field) => (
        <FieldRow key={formatPath(field.path)} {...props} field={field} defaults={defaults} />
      ))}
      {!complete && (
        <Text size="xs" c="dimmed" mt="xs">
          The form shows the first {MAX_FIELDS} fields. Set the others in the JSON view.
        </Text>
      )}
    </div>
  );
}
