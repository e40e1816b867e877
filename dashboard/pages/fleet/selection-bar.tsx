import { Button, Group, Modal, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { forgetDevice } from "../../../shared/api/devices.ts";
import type { DeviceKey } from "../../../shared/protocol/topics.ts";
import { api, showError } from "../../data/api.ts";
import { useCanOperate } from "../../data/console.ts";
import { formatCount, plural } from "../../ui/format.ts";
import { SelectionActions } from "../config/selection-actions.tsx";

interface DialogProps {
  devices: DeviceKey[];
  onClose(): void;
  onForgotten(): void;
}

function ForgetDialog({ devices, onClose, onForgotten }: DialogProps): ReactNode {
  const forget = useMutation({
    mutationFn: async () => {
      for (const params of devices) await api(forgetDevice, { params });
    },
    onError: showError,
    onSuccess: onForgotten,
  });
  return (
    <Modal opened onClose={onClose} title={`Forget ${plural(devices.length, "device")}?`}>
      <Text size="sm">
        A forgotten device leaves the fleet, and its retained telemetry is cleared. Its sessions and its config stay,
        and it comes back with its next message.
      </Text>
      <Group justify="end" mt="md" gap={6}>
        <Button variant="default" onClick={onClose}>
          Cancel
        </Button>
        <Button color="red.9" loading={forget.isPending} onClick={() => forget.mutate()}>
          Forget
        </Button>
      </Group>
    </Modal>
  );
}

/** What can be done to the selected devices. */
export function SelectionBar({ devices, onForgotten }: { devices: DeviceKey[]; onForgotten(): void }): ReactNode {
  const canOperate = useCanOperate();
  const keys = devices.map(({ game, device }) => ({ game, device }));
  const [forgetting, setForgetting] = useState<DeviceKey[]>();
  return (
    <>
      <Text size="xs" c="dimmed" role="status">
        {formatCount(keys.length)} selected
      </Text>
      <SelectionActions devices={keys} />

      <Button
        variant="default"
        disabled={!canOperate || keys.length === 0}
        leftSection={<Trash2 size={14} />}
        onClick={() => setForgetting(keys)}
      >
        Forget
      </Button>
      {forgetting && (
        <ForgetDialog devices={forgetting} onClose={() => setForgetting(undefined)} onForgotten={onForgotten} />
      )}
    </>
  );
}
