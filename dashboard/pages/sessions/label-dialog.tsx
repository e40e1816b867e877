import { Button, Group, Modal, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { type ChangeEvent, type FormEvent, type ReactNode, useState } from "react";
import { getSession, labelSession, type Session } from "../../../shared/api/sessions.ts";
import { useApi, useApiMutation } from "../../data/api.ts";

const FIELDS = ["name", "note"] as const;
type Field = (typeof FIELDS)[number];

/** Saves only the fields that were edited. The others keep showing what other operators write. */
export function LabelDialog({ session: opened, onClose }: { session: Session; onClose(): void }): ReactNode {
  const session = useApi(getSession, { params: opened }, { forget: true }).data ?? opened;
  /** `base` is the field as it was when the editing began. */
  const [edits, setEdits] = useState<Partial<Record<Field, { base: string; text: string }>>>({});
  const save = useApiMutation(labelSession, { onSuccess: onClose });
  const edited = FIELDS.filter((field) => edits[field]?.text !== edits[field]?.base);
  const overtaken = edited.filter((field) => ![edits[field]?.base, edits[field]?.text].includes(session[field]));
  const bind = (field: Field) => ({
    value: edits[field]?.text ?? session[field],
    onChange: ({ currentTarget }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) =>
      setEdits({ ...edits, [field]: { base: edits[field]?.base ?? session[field], text: currentTarget.value } }),
  });
  function submit(event: FormEvent): void {
    event.preventDefault();
    const textOf = (field: Field): string | undefined => (edited.includes(field) ? edits[field]?.text : undefined);
    save.mutate({ params: opened, body: { name: textOf("name")?.trim(), note: textOf("note") } });
  }
  return (
    <Modal opened onClose={onClose} title="Name and note" closeOnClickOutside={edited.length === 0}>
      <Stack component="form" gap="sm" onSubmit={submit}>
        <TextInput data-autofocus label="Name" placeholder={session.session} maxLength={256} {...bind("name")} />
        <Textarea label="Note" rows={5} maxLength={10_000} {...bind("note")} />
        {!save.isPending &&
          overtaken.map((field) => (
            <Text
              key={field}
              size="xs"
              c="yellow"
              role="alert"
              style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}
            >
              Someone changed the {field} while you were editing, to: {session[field] || "(nothing)"}
            </Text>
          ))}
        <Group justify="end">
          <Button type="submit" loading={save.isPending}>
            {overtaken.length > 0 ? "Replace theirs" : "Save"}
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
