import { Button, Group, Modal, Stack, TextInput } from "@mantine/core";
import { Save } from "lucide-react";
import { type FormEvent, type ReactNode, useState } from "react";
import {
  listSavedQueries,
  putSavedQuery,
  type Saveable,
  savedNameSchema,
} from "../../../../shared/api/saved-queries.ts";
import { useApi, useApiMutation } from "../../../data/api.ts";
import { useCanOperate } from "../../../data/console.ts";
import { useAddressState } from "../../../ui/address-state.ts";

interface SaveButtonProps {
  /** The query to save. Undefined while there is none. */
  query?: Saveable;
  /** Puts the name into the address. */
  onSaved(name: string): void;
}

export function SaveButton({ query, onSaved }: SaveButtonProps): ReactNode {
  const [address] = useAddressState();
  const [draft, setDraft] = useState<{ name: string; isChecked?: boolean }>();
  const names = useApi(listSavedQueries).data?.map(({ name }) => name) ?? [];
  const save = useApiMutation(putSavedQuery, {
    onSuccess({ name }) {
      setDraft(undefined);
      onSaved(name);
    },
  });
  if (!useCanOperate()) return null;
  const { data: name, error } = savedNameSchema.safeParse(draft?.name);
  const isTaken = name !== undefined && names.includes(name);
  function submit(event: FormEvent): void {
    event.preventDefault();
    setDraft({ name: draft?.name ?? "", isChecked: true });
    if (name !== undefined && query) save.mutate({ params: { name }, body: query });
  }
  return (
    <>
      <Button
        variant="default"
        leftSection={<Save size={14} />}
        disabled={!query}
        onClick={() => setDraft({ name: address.get("saved") ?? "" })}
      >
        Save
      </Button>
      <Modal opened={draft !== undefined} title="Save the query" onClose={() => setDraft(undefined)}>
        <Stack component="form" gap="sm" onSubmit={submit}>
          <TextInput
            label="Name"
            description={
              isTaken ? "This replaces the saved query of that name." : "All who use this console can open it."
            }
            inputWrapperOrder={["label", "input", "description", "error"]}
            data-autofocus
            autoComplete="off"
            value={draft?.name ?? ""}
            error={draft?.isChecked && error && `The name ${error.issues[0]?.message}.`}
            onChange={({ target }) => setDraft({ ...draft, name: target.value })}
          />
          <Group justify="end">
            <Button type="submit" loading={save.isPending}>
              {isTaken ? "Replace" : "Save"}
            </Button>
          </Group>
        </Stack>
      </Modal>
    </>
  );
}
