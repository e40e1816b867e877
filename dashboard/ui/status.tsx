import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import classes from "./status.module.css";

export type Tone = "good" | "warn" | "bad" | "dimmed" | "accent";

interface StatusProps {
  icon: LucideIcon;
  tone: Tone;
  title?: string;
  children: ReactNode;
}

/** A state in a word, with an icon and a colour that repeat it. */
export function Status({ icon: Icon, tone, title, children }: StatusProps): ReactNode {
  return (
    <span className={classes.status} style={{ color: `var(--pt-${tone})` }} title={title}>
      <Icon size={13} />
      {children}
    </span>
  );
}
