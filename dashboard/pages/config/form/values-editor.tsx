import { Group, SegmentedControl, Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { pathsLeftOut } from "../../../../shared/config/layers.ts";
import { knownValues } from "../../../../shared/config/merging.ts";
import { propertiesOf, type Schema } from "../../../../shared/config/schema.ts";
import { formatPath } from "../../../../shared/config/values.ts";
import type { JsonObject } from "../../../../shared/protocol/fields.ts";
import classes from "../config.module.css";
import { JsonField } from "./json-field.tsx";
import { SchemaForm, type SchemaFormProps } from "./schema-form.tsx";

interface ValuesEditorProps extends Omit<SchemaFormProps, "schema"> {
  /** Without a schema there is only the JSON view. */
  schema?: Schema;
  heading?: ReactNode;
}

export function ValuesEditor({ schema, heading, ...form }: ValuesEditorProps): ReactNode {
  const [view, setView] = useState("Form");
  const hasForm = schema !== undefined && propertiesOf(schema).size > 0;
  const hidden = hasForm ? pathsLeftOut(form.values, knownValues(schema, form.values)) : [];
  return (
    <Stack gap={6} className={classes.values}>
      <Group justify="space-between" gap="xs" wrap="nowrap">
        {heading ?? <span />}
        {hasForm && (
          <SegmentedControl flex="none" aria-label="View" data={["Form", "JSON"]} value={view} onChange={setView} />
        )}
      </Group>
      {hasForm && view === "Form" ? (
        <SchemaForm {...form} schema={schema} />
      ) : (
        <JsonField
          aria-label="Values as JSON"
          objectOnly
          minRows={6}
          value={form.values}
          disabled={form.disabled}
          onChange={(values) => form.onChange(values as JsonObject)}
        />
      )}
      {!hasForm && (
        <Text size="xs" c="dimmed">
          No manifest describes these values, so they are edited as JSON.
        </Text>
      )}
      {hidden.length > 0 && (
        <Text size="xs" c="dimmed" lineClamp={3}>
          Also set, in the JSON view, and unknown to these builds: {hidden.map(formatPath).join(", ")}
        </Text>
      )}
    </Stack>
  );
}
