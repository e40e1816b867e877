import { Button, Checkbox, Group, Modal, Stack, Text, TextInput } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Selection } from "../../../shared/api/recordings.ts";
import { type ReplayOptions, startReplay } from "../../../shared/api/replays.ts";
import { isTopicName } from "../../../shared/protocol/topic-name.ts";
import { describeError, useApiMutation } from "../../data/api.ts";
import { NumberInput } from "../../ui/number-input.tsx";
import { ReplayAudience } from "./replay-audience.tsx";
import { ReplayList } from "./replay-list.tsx";
import { filterFault, SelectionFields } from "./selection-fields.tsx";

const DEFAULT_PREFIX = "replay";

const switches = [
  ["loop", "Loop until stopped", undefined],
  ["sendDown", "Send down topics", "Live devices obey the recorded config and commands"],
  ["keepRetain", "Keep retain flags", "Overwrites the broker's retained messages"],
  ["keepDevices", "Keep device ids", "Mixes with the real devices, in place of fresh replay ids"],
] as const;

export function ReplayDialog({ offered, onClose }: { offered: Selection; onClose(): void }): ReactNode {
  const [selection, setSelection] = useState(offered);
  const [options, setOptions] = useState<Partial<ReplayOptions> & { url?: string }>(
    // A session is replayed under a new device id, and gets no prefix, which would keep it from showing as a twin.
    offered.session ? {} : { prefix: DEFAULT_PREFIX },
  );
  const { url, ...rewriting } = options;
  const [speed, setSpeed] = useState<number | undefined>(1);
  const start = useApiMutation(startReplay, { onError: () => {} });
  const prefixFault = options.prefix && !isTopicName(options.prefix) ? "A prefix has no + or #" : undefined;
  const isValid = !filterFault(selection.topic) && !prefixFault;
  const set = (change: typeof options): void => setOptions({ ...options, ...change });
  return (
    <Modal opened onClose={onClose} title="Replay onto a broker">
      <Stack gap="sm">
        <SelectionFields offered={offered} value={selection} onChange={setSelection} />
        <TextInput
          label="Broker"
          placeholder="This console, or mqtt://user:password@host:1883"
          autoComplete="off"
          onChange={(event) => set({ url: event.currentTarget.value.trim() || undefined })}
        />
        <Group grow gap="xs">
          <NumberInput label="Speed" rightSection="×" value={speed} onChange={setSpeed} />
          <TextInput
            label="Topic prefix"
            placeholder="None"
            value={options.prefix ?? ""}
            error={prefixFault}
            onChange={(event) => set({ prefix: event.currentTarget.value || undefined })}
          />
        </Group>
        {switches.map(([name, label, description]) => (
          <Checkbox
            key={name}
            label={label}
            description={description}
            onChange={(event) => set({ [name]: event.currentTarget.checked })}
          />
        ))}
        {isValid && <ReplayAudience selection={selection} options={rewriting} isElsewhere={!!url} />}
        {start.error && (
          <Text size="xs" c="red" role="alert">
            {describeError(start.error)}
          </Text>
        )}
        {start.data && <ReplayList only={start.data.id} />}
        <Group justify="end">
          <Button
            loading={start.isPending}
            disabled={!isValid || !(Number(speed) > 0)}
            onClick={() => start.mutate({ body: { ...options, speed: Number(speed), selection } })}
          >
            Start replay
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
