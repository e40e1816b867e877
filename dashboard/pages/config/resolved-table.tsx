import { Group, Stack, Table, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Resolved } from "../../../shared/api/config.ts";
import { resolvedRows } from "../../../shared/config/resolved-rows.ts";
import { formatPath, formatValue } from "../../../shared/config/values.ts";
import classes from "./config.module.css";
import { ConfigStateBadge } from "./config-state.tsx";

const MAX_ROWS = 300;

export function StateLine({ status }: { status: Pick<Resolved, "state" | "reason"> }): ReactNode {
  return (
    <Group gap="2px 8px" role="status" aria-label="Config state">
      <ConfigStateBadge state={status} />
      <Text size="xs" c={status.state === "rejected" ? "red" : "dimmed"} className={classes.wrap}>
        {status.reason}
      </Text>
    </Group>
  );
}

/** Desired against reported, with the layer that set each value. */
export function ResolvedTable({ resolved }: { resolved: Resolved }): ReactNode {
  const rows = resolvedRows(resolved);
  if (rows.length === 0) return null;
  const body = rows
    .slice(0, MAX_ROWS)
    .map(({ path, desired, reported, source }) => [
      formatPath(path),
      desired === undefined ? "–" : formatValue(desired),
      reported === undefined ? "–" : formatValue(reported),
      source,
    ]);
  return (
    <Stack gap={4}>
      <Table
        aria-label="Desired against reported"
        fz="xs"
        layout="fixed"
        verticalSpacing={3}
        horizontalSpacing={4}
        className={classes.wrap}
        data={{ head: ["Key", "Desired", "Reported", "Set by"], body }}
      />
      {rows.length > MAX_ROWS && <Text size="xs">and {rows.length - MAX_ROWS} more keys</Text>}
    </Stack>
  );
}
