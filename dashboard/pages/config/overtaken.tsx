import { Button, Text } from "@mantine/core";
import type { ReactNode } from "react";

/** Replaces the preview when another operator has changed what is being edited. `children` show their change. */
export function Overtaken({
  what,
  children,
  onRebase,
}: {
  what: string;
  children: ReactNode;
  onRebase(): void;
}): ReactNode {
  return (
    <div role="alert">
      <Text size="xs" c="yellow">
        Someone changed {what} while you were editing:
      </Text>
      {children}
      <Button mt={6} variant="default" onClick={onRebase}>
        Put my change on top of theirs
      </Button>
    </div>
  );
}
