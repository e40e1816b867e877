import { Paper, Text } from "@mantine/core";
import type { ReactNode } from "react";
import classes from "../profiler.module.css";
import type { Look } from "./change-table.tsx";

interface VerdictBoxProps {
  look: Look;
  verdict: string;
  summary: string;
  advice?: string;
  /** The evidence for the verdict. */
  children: ReactNode;
}

export function VerdictBox({
  look: { icon: Icon, tone },
  verdict,
  summary,
  advice,
  children,
}: VerdictBoxProps): ReactNode {
  return (
    <Paper withBorder p="sm" role="status" aria-label="Verdict" style={{ borderLeft: `3px solid var(--pt-${tone})` }}>
      <Text size="lg" fw={600} className={classes.verdict}>
        <Icon size={18} color={`var(--pt-${tone})`} />
        {verdict}
      </Text>
      <Text size="sm" className={classes.wraps}>
        {summary}
      </Text>
      {advice && (
        <Text size="sm" mt={4} className={classes.wraps}>
          <b>What to record next:</b> {advice}
        </Text>
      )}
      <Text size="xs" c="dimmed" mt={4}>
        {children}
      </Text>
    </Paper>
  );
}
