import { Button, Group, NativeSelect, Paper, Stack, Text, TextInput } from "@mantine/core";
import { type FormEvent, type ReactNode, useState } from "react";
import type { CommandRequest } from "../../../shared/api/commands.ts";
import type { CommandForm as Form } from "../../../shared/api/config.ts";
import { propertiesOf } from "../../../shared/config/schema.ts";
import { isJsonObject } from "../../../shared/protocol/fields.ts";
import { formatDuration } from "../../ui/format.ts";
import classes from "../config/config.module.css";
import { JsonField } from "../config/form/json-field.tsx";
import { ValuesEditor } from "../config/form/values-editor.tsx";
import type { Presets } from "./presets.tsx";

const TTL_CHOICES_MS = [10_000, 60_000, 300_000, 3_600_000, 86_400_000];

interface CommandFormProps {
  presets: Presets;
  /** The command's form. Without one, the user types the command's name. */
  form?: Form;
  request: CommandRequest;
  preset?: string;
  sendLabel: string;
  sending: boolean;
  onSend(request: CommandRequest): void;
  onClose(): void;
  /** Further buttons. */
  children?: ReactNode;
}

export function CommandForm({
  presets,
  form,
  sendLabel,
  sending,
  onSend,
  onClose,
  children,
  ...first
}: CommandFormProps): ReactNode {
  const [request, setRequest] = useState(first.request);
  const [label, setLabel] = useState(first.preset ?? "");
  const { name, args, ttlMs } = request;
  const setArgs = (next: unknown): void => setRequest({ ...request, args: next });
  const ttls = [...new Set([...TTL_CHOICES_MS, ttlMs])].map((ms) => ({ value: `${ms}`, label: formatDuration(ms) }));
  const heading = form ? (
    <Text size="xs" className={classes.wrap}>
      <b>{name}</b> {form.description?.slice(0, 1000)}
    </Text>
  ) : (
    <TextInput
      label="Name"
      required
      value={name}
      onChange={(event) => setRequest({ ...request, name: event.currentTarget.value })}
    />
  );
  function submit(event: FormEvent): void {
    event.preventDefault();
    if (!sending) onSend(request);
  }
  return (
    <Paper component="form" aria-label={`Command ${form?.name ?? "by name"}`} withBorder p="xs" onSubmit={submit}>
      <Stack gap={6}>
        {form?.args && propertiesOf(form.args).size > 0 && isJsonObject(args) ? (
          <ValuesEditor schema={form.args} heading={heading} values={args} onChange={setArgs} />
        ) : (
          <>
            {heading}
            <JsonField aria-label="Arguments as JSON" value={args} onChange={setArgs} />
          </>
        )}
        <Group gap={6} align="flex-end">
          <NativeSelect
            label="If offline, wait up to"
            data={ttls}
            value={`${ttlMs}`}
            onChange={(event) => setRequest({ ...request, ttlMs: Number(event.currentTarget.value) })}
          />
          <Button variant="default" ml="auto" onClick={onClose}>
            Close
          </Button>
          <Button type="submit" loading={sending}>
            {sendLabel}
          </Button>
        </Group>
        <Group gap={6}>
          <TextInput
            flex="1 1 100px"
            aria-label="Preset label"
            placeholder="Label for a preset"
            value={label}
            onChange={(event) => setLabel(event.currentTarget.value)}
            // Enter here must not send the command.
            onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
          />
          <Button
            variant="default"
            disabled={!label.trim() || !name}
            loading={presets.saving}
            onClick={({ currentTarget }) =>
              currentTarget.form?.reportValidity() && presets.save({ label: label.trim(), command: request })
            }
          >
            Save preset
          </Button>
          {children}
        </Group>
      </Stack>
    </Paper>
  );
}
