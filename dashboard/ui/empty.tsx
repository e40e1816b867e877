import { Center, EmptyState } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps): ReactNode {
  return (
    <Center flex={1} p="xl" miw={0}>
      <EmptyState
        size="sm"
        maw="min(100%, 560px)"
        icon={<Icon strokeWidth={1.5} />}
        title={title}
        description={children}
      >
        {action && <EmptyState.Actions maw="100%">{action}</EmptyState.Actions>}
      </EmptyState>
    </Center>
  );
}
