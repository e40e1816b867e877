import { Button, Group, Modal, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { SlidersHorizontal, SquareTerminal, Trash2 } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { forgetDevice } from "../../../shared/api/devices.ts";
import type { DeviceKey } from "../../../shared/protocol/topics.ts";
import { api, showError } from "../../data/api.ts";
import { useCanOperate } from "../../data/role.ts";
import { formatCount, plural } from "../../ui/format.ts";

interface DialogProps {
  devices: DeviceKey[];
  onClose(): void;
}

function ForgetDialog({ devices, onClose }: DialogProps): ReactNode {
  const forget = useMutation({
    mutationFn: async () => {
      for (const params of devices) await api(forgetDevice, { params });
    },
    onError: showError,
    onSettled: onClose,
  });
  return (
    <Modal opened onClose={onClose} title={`Forget ${plural(devices.length, "device")}?`}>
      <Text size="sm">
        A forgotten device leaves the fleet, and its retained telemetry is cleared. Its sessions and its config stay, and it comes back with its next message.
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

const actions = [
  {
    label: "Configure",
    icon: SlidersHorizontal,
    Dialog: lazy(async () => ({ default: (await import("../config/configure-dialog.tsx")).ConfigureDialog })),
  },
  {
    label: "Command",
    icon: SquareTerminal,
    Dialog: lazy(async () => ({ default: (await import("../commands/command-dialog.tsx")).CommandDialog })),
  },
  { label: "Forget", icon: Trash2, Dialog: ForgetDialog },
];

/** What can be done to the selected devices. A dialog keeps those that it was opened for. */
export function SelectionBar({ devices }: { devices: DeviceKey[] }): ReactNode {
  const canOperate = useCanOperate();
  const [open, setOpen] = useState<{ Dialog: (typeof actions)[number]["Dialog"]; devices: DeviceKey[] }>();
  return (
    <>
      {devices.length > 0 && (
        <Group gap={6}>
          <Text size="xs" c="dimmed" role="status">
            {formatCount(devices.length)} selected
          </Text>
          {actions.map(({ label, icon: Icon, Dialog }) => (
            <Button
              key={label}
              variant="default"
              disabled={!canOperate}
              leftSection={<Icon size={14} />}
              onClick={() => setOpen({ Dialog, devices: devices.map(({ game, device }) => ({ game, device })) })}
            >
              {label}
            </Button>
          ))}
        </Group>
      )}
      <Suspense>{open && <open.Dialog devices={open.devices} onClose={() => setOpen(undefined)} />}</Suspense>
    </>
  );
}
