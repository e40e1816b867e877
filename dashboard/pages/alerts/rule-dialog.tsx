import { Autocomplete, Button, Checkbox, Group, Modal, NativeSelect, Stack, Textarea, TextInput } from "@mantine/core";
import { type FormEvent, type ReactNode, useEffect, useState } from "react";
import { type Alert, putAlert, type When } from "../../../shared/api/alerts.ts";
import { pageDevices } from "../../../shared/api/devices.ts";
import { idSchema } from "../../../shared/protocol/topics.ts";
import { useApi, useApiMutation } from "../../data/api.ts";
import { CONSOLE_URL } from "../../data/console-url.ts";
import { NumberInput } from "../../ui/number-input.tsx";
import { defaultsOf, hasField, KINDS, NUMBERS, SWITCHES } from "./rule-kinds.ts";

const FORMATS = [
  { value: "", label: "By the address" },
  { value: "default", label: "JSON" },
  { value: "slack", label: "Slack" },
  { value: "discord", label: "Discord" },
];

type Draft = Record<string, unknown> & { when: When };

interface RuleDialogProps {
  /** The rule to edit. Without one, the dialog makes a new rule. */
  alert?: Alert;
  /** What a new rule begins with. */
  initial?: Draft;
  taken: string[];
  onClose(): void;
  /** Called after saving. By default the dialog closes. */
  onSaved?(): void;
}

function ruleOf({
  name: _name,
  state: _state,
  status: _status,
  ...draft
}: Draft): ReturnType<typeof putAlert.body.safeParse> {
  const trimmed = Object.entries(draft).map(([field, value]) => [
    field,
    typeof value === "string" ? value.trim() : value,
  ]);
  const given = trimmed.filter(([field, value]) => value !== "" && hasField(draft.when, `${field}`));
  return putAlert.body.safeParse(Object.fromEntries(given));
}

export function RuleDialog({ alert, initial, taken, onClose, onSaved = onClose }: RuleDialogProps): ReactNode {
  const [draft, setDraft] = useState<Draft>(() => ({
    dashboardUrl: CONSOLE_URL,
    ...(alert ?? { ...defaultsOf(initial?.when ?? "offline"), when: "offline", game: "", ...initial }),
  }));
  const [isChecked, setChecked] = useState(false);
  const known = useApi(pageDevices, { query: { limit: 0 } }, { forget: true }).data;
  const save = useApiMutation(putAlert, { onSuccess: onSaved });
  // The dialog is unmounted instead of closed, so Mantine does not give the focus back to its opener.
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus(), [opener]);

  const { when } = draft;
  const textOf = (field: string): string => `${draft[field] ?? ""}`;
  const set = (field: string, value: unknown): void => setDraft((before) => ({ ...before, [field]: value }));
  const [name, game, rule] = [textOf("name").trim(), textOf("game").trim(), ruleOf(draft)];
  const isTaken = !alert && taken.includes(name);
  const nameFault = isTaken ? "Another rule has this name" : idSchema.safeParse(name).error?.issues[0]?.message;
  function faultOf(field: string): string | undefined {
    const issue = rule.error?.issues.find(({ path }) => path[0] === field);
    if (!isChecked || !issue) return undefined;
    if (issue.code === "invalid_type" && field === "game") return "Name the game";
    const unit = NUMBERS[field as keyof typeof NUMBERS]?.[1] ?? 1;
    if (issue.code === "too_big") return `At most ${Number(issue.maximum) / unit}`;
    if (issue.code === "too_small") return `${issue.inclusive ? "At least" : "Over"} ${Number(issue.minimum) / unit}`;
    return issue.message;
  }
  const text = (field: string) => ({
    value: textOf(field),
    error: faultOf(field),
    autoComplete: "off",
    flex: "1 1 140px",
  });
  function submit(event: FormEvent): void {
    event.preventDefault();
    setChecked(true);
    if (rule.success && !nameFault) save.mutate({ params: { name }, body: rule.data });
  }

  const games = known?.games.map((one) => one.game) ?? [];
  const tags = [...new Set(known?.devices.flatMap((one) => (one.game === game ? one.tags : [])))].sort();
  return (
    <Modal opened title={alert ? `Edit ${alert.name}` : "New rule"} onClose={onClose}>
      <Stack component="form" gap="sm" onSubmit={submit}>
        {!alert && (
          <TextInput
            label="Name"
            data-autofocus
            autoComplete="off"
            value={textOf("name")}
            error={isChecked && nameFault}
            onChange={(event) => set("name", event.currentTarget.value)}
          />
        )}
        <NativeSelect
          label="When"
          description={KINDS[when][1]}
          inputWrapperOrder={["label", "input", "description"]}
          data={Object.entries(KINDS).map(([value, [label]]) => ({ value, label }))}
          value={when}
          onChange={({ currentTarget: { value } }) =>
            setDraft({ ...draft, ...defaultsOf(value as When), game: draft.game })
          }
        />
        {hasField(when, "game") && (
          <Group gap="xs" align="start">
            <Autocomplete
              label="Game"
              description={game && known && !games.includes(game) && "No device of it has connected yet."}
              inputWrapperOrder={["label", "input", "description", "error"]}
              data={games}
              {...text("game")}
              onChange={(value) => set("game", value)}
            />
            {hasField(when, "tag") && (
              <Autocomplete
                label="Tag"
                placeholder="All devices"
                data={tags}
                {...text("tag")}
                onChange={(value) => set("tag", value)}
              />
            )}
          </Group>
        )}
        {hasField(when, "sql") && (
          <Textarea
            label="SQL"
            rows={4}
            spellCheck={false}
            styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
            {...text("sql")}
            flex="none"
            onChange={(event) => set("sql", event.currentTarget.value)}
          />
        )}
        <Group gap="xs" align="start">
          {Object.entries(NUMBERS)
            .filter(([field]) => hasField(when, field))
            .map(([field, [label, unit]]) => (
              <NumberInput
                key={`${when} ${field}`}
                label={label}
                flex="1 1 150px"
                placeholder={`${Number(defaultsOf(when)[field]) / unit}`}
                value={draft[field] === undefined ? undefined : Number(draft[field]) / unit}
                error={faultOf(field)}
                onChange={(value) => set(field, value === undefined ? undefined : value * unit)}
              />
            ))}
        </Group>
        {Object.entries(SWITCHES)
          .filter(([field]) => hasField(when, field))
          .map(([field, label]) => (
            <Checkbox
              key={field}
              label={label}
              checked={draft[field] === true}
              onChange={(event) => set(field, event.currentTarget.checked)}
            />
          ))}
        <Group gap="xs" align="start">
          <TextInput
            label="Webhook"
            description="Only operators can see this address."
            inputWrapperOrder={["label", "input", "description", "error"]}
            placeholder="https://hooks.slack.com/services/…"
            inputMode="url"
            {...text("webhook")}
            flex="3 1 200px"
            onChange={(event) => set("webhook", event.currentTarget.value)}
          />
          <NativeSelect
            label="Form"
            data={FORMATS}
            {...text("format")}
            flex="1 1 120px"
            onChange={(event) => set("format", event.currentTarget.value)}
          />
        </Group>
        {textOf("webhook") && (
          <TextInput
            label="Links lead to"
            description="This console's address, as the readers of a notice reach it."
            inputWrapperOrder={["label", "input", "description", "error"]}
            inputMode="url"
            {...text("dashboardUrl")}
            flex="none"
            onChange={(event) => set("dashboardUrl", event.currentTarget.value)}
          />
        )}
        <Group justify="end">
          <Button type="submit" loading={save.isPending}>
            Save
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
