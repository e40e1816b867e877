import { Button, Menu, Popover } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import type { ReactNode } from "react";
import { type Alert, deleteAlert, silenceAlert, testAlert } from "../../../shared/api/alerts.ts";
import { useApiMutation } from "../../data/api.ts";

const HOUR_MS = 3_600_000;
const SILENCES = { "1 hour": HOUR_MS, "8 hours": 8 * HOUR_MS, "1 day": 24 * HOUR_MS, "1 week": 168 * HOUR_MS };

export const small = { variant: "default", size: "compact-xs" };

/** What an operator does to a rule. */
export function RuleActions({ alert: { name, status }, onEdit }: { alert: Alert; onEdit(): void }): ReactNode {
  const params = { name };
  const silence = useApiMutation(silenceAlert);
  const remove = useApiMutation(deleteAlert);
  const test = useApiMutation(testAlert, {
    onSuccess: ({ fault }) =>
      notifications.show({
        color: fault ? "red" : "green",
        title: fault ? "The webhook did not take the test" : "The webhook took the test",
        message: fault ?? `The notices of ${name} will arrive there.`,
      }),
  });
  const silenceFor = (forMs: number) => () => silence.mutate({ params, body: { forMs } });
  return (
    <>
      {status.sends && (
        // The button is not disabled while it waits, since it would lose the focus.
        <Button {...small} aria-busy={test.isPending} onClick={() => test.isPending || test.mutate({ params })}>
          {test.isPending ? "Testing…" : "Test"}
        </Button>
      )}
      <Menu position="bottom-end">
        <Menu.Target>
          <Button {...small}>Silence</Button>
        </Menu.Target>
        <Menu.Dropdown>
          {status.silencedUntil && <Menu.Item onClick={silenceFor(0)}>End the silence</Menu.Item>}
          {Object.entries(SILENCES).map(([label, forMs]) => (
            <Menu.Item key={label} onClick={silenceFor(forMs)}>
              For {label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      <Button {...small} onClick={onEdit}>
        Edit
      </Button>
      <Popover position="bottom-end" trapFocus returnFocus>
        <Popover.Target>
          <Button {...small}>Delete</Button>
        </Popover.Target>
        <Popover.Dropdown p="xs">
          <Button color="red.9" loading={remove.isPending} onClick={() => remove.mutate({ params })}>
            Delete it and its history
          </Button>
        </Popover.Dropdown>
      </Popover>
    </>
  );
}
