import { Button, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useAddressState } from "../../ui/address-state.ts";

/** Pages through the offline devices, the most recently seen first. A fleet that fits one page has no pager. */
export function FleetPager({ next }: { next?: string }): ReactNode {
  const [query, change] = useAddressState();
  const isFirst = !query.get("after");
  if (isFirst && !next) return null;
  return (
    <Group component="nav" aria-label="Pages of devices" gap="xs" justify="center" py={6}>
      <Text size="xs" c="dimmed">
        {isFirst ? "Offline devices seen last. A search looks through all." : "Offline devices seen earlier."}
      </Text>
      <Button size="compact-xs" variant="default" disabled={isFirst} onClick={() => change({ after: "" })}>
        Latest
      </Button>
      <Button size="compact-xs" variant="default" disabled={!next} onClick={() => change({ after: next })}>
        Earlier
      </Button>
    </Group>
  );
}
