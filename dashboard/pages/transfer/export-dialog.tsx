import { Button, Checkbox, Group, Modal, Progress, SegmentedControl, Stack, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import {
  describeMissing,
  type ExportFormat,
  exportFormats,
  exportRecording,
  getExportProgress,
  type Selection,
} from "../../../shared/api/recordings.ts";
import { urlOf, useApi } from "../../data/api.ts";
import { formatCount, plural } from "../../ui/format.ts";
import { saveFile } from "../../ui/save-file.ts";
import { filterFault, SelectionFields } from "./selection-fields.tsx";

const POLL_MS = 250;

const formats: Record<ExportFormat, { label: string; use: string }> = {
  mcap: { label: "MCAP", use: "Exact and compact. Lichtblick plots it, and shows its world in 3D." },
  jsonl: { label: "JSON Lines", use: "Exact, a message a line, for scripts." },
  csv: { label: "CSV", use: "For spreadsheets. No cell runs as a formula." },
};

function ExportProgress({ id }: { id: string }): ReactNode {
  const { data } = useApi(
    getExportProgress,
    { params: { id } },
    {
      // Keep polling while there is no answer, since the download may not have begun yet.
      refetchInterval: ({ state }) => ((state.data?.state ?? "running") === "running" ? POLL_MS : false),
    },
  );
  const { state = "running", fraction = 0, messages = 0, replayedLeftOut, missing, error } = data ?? {};
  return (
    <Stack gap={4} role="status">
      <Progress aria-label="Export" value={fraction * 100} color={error || missing ? "red" : undefined} />
      <Text size="xs" c={error ? "red" : "dimmed"}>
        {error ?? `${state === "done" ? "Exported" : "Exporting:"} ${plural(messages, "message")}`}
        {!error && replayedLeftOut && `. Left out: ${formatCount(replayedLeftOut)} from replays`}
      </Text>
      {missing && (
        <Text size="xs" c="red">
          The file is not whole. {describeMissing(missing)}
        </Text>
      )}
    </Stack>
  );
}

export function ExportDialog({ offered, onClose }: { offered: Selection; onClose(): void }): ReactNode {
  const [selection, setSelection] = useState(offered);
  const [format, setFormat] = useState<ExportFormat>("mcap");
  const [withReplayed, setWithReplayed] = useState(false);
  const [id, setId] = useState<string>();
  function start(): void {
    // `crypto.randomUUID` is missing where the console is shared over plain HTTP.
    const next = crypto.getRandomValues(new Uint32Array(4)).join("-");
    saveFile(
      urlOf(exportRecording, {
        query: { ...selection, format, withReplayed: withReplayed || undefined, partial: true, id: next },
      }),
    );
    setId(next);
  }
  return (
    <Modal opened onClose={onClose} title="Export">
      <Stack gap="sm">
        <SelectionFields offered={offered} value={selection} onChange={setSelection} />
        <Stack gap={4}>
          <SegmentedControl
            aria-label="Format"
            value={format}
            onChange={setFormat}
            data={exportFormats.map((value) => ({ value, label: formats[value].label }))}
          />
          <Text size="xs" c="dimmed">
            {formats[format].use}
          </Text>
        </Stack>
        {!offered.session && (
          <Checkbox
            label="Include the copies that replays made"
            checked={withReplayed}
            onChange={(event) => setWithReplayed(event.currentTarget.checked)}
          />
        )}
        {id && <ExportProgress key={id} id={id} />}
        <Group justify="end">
          <Button onClick={start} disabled={!!filterFault(selection.topic)}>
            Download
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
