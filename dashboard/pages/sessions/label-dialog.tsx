import { Button, Group, Modal, Stack, Textarea, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { labelSession, type Session } from "../../../shared/api/sessions.ts";
import { useApiMutation } from "../../data/api.ts";

export function LabelDialog({ session, onClose }: { session: Session; onClose(): void }): ReactNode {
  const [name, setName] = useState(session.name);
  const [note, setNote] = useState(session.note);
  const save = useApiMutation(labelSession, { onSuccess: onClose });
  return (
    <Modal opened onClose={onClose} title="Name and note">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate({ params: session, body: { name: name.trim(), note } });
        }}
      >
        <Stack gap="sm">
          <TextInput
            data-autofocus
            label="Name"
            placeholder={session.session}
            maxLength={256}
            value={name}
            onChange={(event) => setName(event.currentTarget.value)}
          />
          <Textarea
            label="Note"
            rows={5}
            maxLength={10_000}
            value={note}
            onChange={(event) => setNote(event.currentTarget.value)}
          />
          <Group justify="end">
            <Button type="submit" loading={save.isPending}>
              Save
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
