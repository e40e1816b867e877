import { Group, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import classes from "./page.module.css";

interface PageProps {
  title: string;
  /** Stands beside the title. */
  summary?: ReactNode;
  actions?: ReactNode;
  /** Gives the children the full height as a flex column, with no padding and no scrolling. */
  fill?: boolean;
  children: ReactNode;
}

export function Page({ title, summary, actions, fill, children }: PageProps): ReactNode {
  useDocumentTitle(`${title} · Playtwin`);
  return (
    <>
      <div className={classes.header}>
        <Group gap="4px 12px" miw={0}>
          <Title order={1} className={classes.title}>
            {title}
          </Title>
          {summary}
        </Group>
        {actions && <Group gap={6}>{actions}</Group>}
      </div>
      <div className={fill ? classes.fill : classes.body}>{children}</div>
    </>
  );
}
