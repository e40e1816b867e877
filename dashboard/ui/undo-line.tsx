import { Button, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";

interface UndoLineProps {
  /** What was just done. */
  children: ReactNode;
  pending: boolean;
  onUndo(): void;
}

/** An offer to undo. It stands where the change was made, so that the keyboard can reach it inside a dialog too. */
export function UndoLine({ children, pending, onUndo }: UndoLineProps): ReactNode {
  return (
    <Group gap="xs" wrap="nowrap" justify="space-between" role="status">
      <Text size="xs" miw={0} style={{ overflowWrap: "anywhere" }}>
        {children}
      </Text>
      <Button size="compact-xs" variant="default" flex="none" loading={pending} onClick={onUndo}>
        Undo
      </Button>
    </Group>
  );
}
