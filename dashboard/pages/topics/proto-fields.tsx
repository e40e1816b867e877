import { Button, FileButton, Group, NativeSelect, Pill, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { FilePlus, FolderPlus } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { listMessageTypes, type MessageTypes, type PayloadFormat } from "../../../shared/api/payload-formats.ts";
import { api, describeError } from "../../data/api.ts";
import { withChosen } from "./proto-files.ts";

interface ProtoFieldsProps {
  draft: PayloadFormat;
  /** The topic or filter whose newest message the types are tried on. */
  sample: string;
  onChange(change: Partial<PayloadFormat>): void;
}

const isOwn = ({ name }: MessageTypes[number]): boolean => !name.startsWith("google.protobuf.");

function choicesOf(types: MessageTypes) {
  const groups = {
    "Fit the newest message": types.filter(({ fits }) => fits),
    "In these files": types.filter((type) => !type.fits && isOwn(type)),
    "Well-known types": types.filter((type) => !isOwn(type)),
  };
  return Object.entries(groups)
    .filter(([, members]) => members.length > 0)
    .map(([group, members]) => ({ group, items: members.map(({ name }) => name) }));
}

/** The type to choose without asking: the files' only type, or the only one that fits the message. */
function obviousType(types: MessageTypes): string | undefined {
  return [types.filter(isOwn), types.filter(({ fits }) => fits)].find(({ length }) => length === 1)?.[0]?.name;
}

export function ProtoFields({ draft: { files, type }, sample, onChange }: ProtoFieldsProps): ReactNode {
  const [fileFault, setFileFault] = useState<Error>();
  /** A counter stands for the files in the query's key, since they are too large for it. */
  const [version, setVersion] = useState(0);
  const { data: types, error } = useQuery({
    queryKey: ["message-types", sample, version],
    queryFn: ({ signal }) => api(listMessageTypes, { body: { files, filter: sample }, signal }),
    enabled: files.length > 0,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const chosen = types && (types.some(({ name }) => name === type) ? type : obviousType(types));
  useEffect(() => void (types && chosen !== type && onChange({ type: chosen })), [types, chosen, type, onChange]);

  function setFiles(changed: PayloadFormat["files"]): void {
    onChange(changed.length > 0 ? { files: changed } : { files: [], type: undefined });
    setVersion((last) => last + 1);
    setFileFault(undefined);
  }

  const add = (picked: File[]): void =>
    void (picked.length > 0 && withChosen(files, picked).then(setFiles, setFileFault));
  const fault = fileFault ?? error;
  return (
    <Stack gap="xs">
      <Group key={version} gap={6}>
        <FileButton multiple accept=".proto" onChange={add} inputProps={{ "aria-label": ".proto files" }}>
          {(props) => (
            <Button {...props} variant="default" leftSection={<FilePlus size={14} />}>
              Add .proto files
            </Button>
          )}
        </FileButton>
        <FileButton multiple onChange={add} inputProps={{ "aria-label": "A folder", ...{ webkitdirectory: "" } }}>
          {(props) => (
            <Button {...props} variant="default" leftSection={<FolderPlus size={14} />}>
              Add a folder
            </Button>
          )}
        </FileButton>
        {files.length > 1 && (
          <Button variant="subtle" onClick={() => setFiles([])}>
            Remove all {files.length}
          </Button>
        )}
      </Group>
      {files.length === 0 ? (
        <Text size="xs" c="dimmed">
          Add the file that defines the message, and those that it imports. Without any, fields are shown by number.
        </Text>
      ) : (
        <Pill.Group mah={110} style={{ overflowY: "auto" }}>
          {files.map(({ name }) => (
            <Pill
              key={name}
              title={name}
              withRemoveButton
              removeButtonProps={{ "aria-label": `Remove ${name}`, "aria-hidden": false, tabIndex: 0 }}
              onRemove={() => setFiles(files.filter((file) => file.name !== name))}
            >
              {name.split("/").at(-1)}
            </Pill>
          ))}
        </Pill.Group>
      )}
      {fault && (
        <Text size="xs" c="var(--pt-bad)" role="alert">
          {describeError(fault)}
        </Text>
      )}
      {types && (
        <NativeSelect
          label="Message type"
          data={[{ value: "", label: "Choose one" }, ...choicesOf(types)]}
          value={type ?? ""}
          onChange={({ currentTarget }) => onChange({ type: currentTarget.value || undefined })}
        />
      )}
    </Stack>
  );
}
