import { VisuallyHidden } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import classes from "./status.module.css";

export type Tone = "good" | "warn" | "bad" | "dimmed" | "accent";

interface StatusProps {
  icon: LucideIcon;
  tone: Tone;
  title?: string;
  /** Leaves the word to screen readers, where there is room only for the icon. */
  terse?: boolean;
  children: ReactNode;
}

/** A state in a word, with an icon and a colour that repeat it. */
export function Status({ icon: Icon, tone, title, terse, children }: StatusProps): ReactNode {
  return (
    <span className={classes.status} style={{ color: `var(--pt-${tone})` }} title={title}>
      <Icon size={13} />
      {terse ? <VisuallyHidden>{children}</VisuallyHidden> : children}
    </span>
  );
}
