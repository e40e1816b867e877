import { Tabs } from "@mantine/core";
import { PanelRightClose, PanelRightOpen } from "lucide-react";
import { lazy, type ReactNode, Suspense } from "react";
import { useSearchParams } from "wouter";
import { Loading } from "../../../ui/answer.tsx";
import { FaultBoundary } from "../../../ui/fault-boundary.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import classes from "../session.module.css";
import { EventsPanel } from "./events-panel.tsx";
import { OverviewPanel } from "./overview-panel.tsx";

const panels = [
  { name: "overview", label: "Overview", Content: OverviewPanel },
  { name: "events", label: "Events", Content: EventsPanel },
  {
    name: "profiler",
    label: "Profiler",
    Content: lazy(async () => ({ default: (await import("../../profiler/profiler-panel.tsx")).ProfilerPanel })),
  },
  {
    name: "config",
    label: "Config",
    Content: lazy(async () => ({ default: (await import("../../config/config-panel.tsx")).ConfigPanel })),
  },
  {
    name: "commands",
    label: "Commands",
    Content: lazy(async () => ({ default: (await import("../../commands/commands-panel.tsx")).CommandsPanel })),
  },
];

/** The open panel, which is part of the address. */
export function usePanelName(): [string, (name: string) => void] {
  const [query, setQuery] = useSearchParams();
  const open = (name: string): void =>
    setQuery(new URLSearchParams({ ...Object.fromEntries(query), panel: name }), { replace: true });
  return [panels.find(({ name }) => name === query.get("panel"))?.name ?? "overview", open];
}

export function SidePanel({ wide, onWide }: { wide?: boolean; onWide?(wide: boolean): void }): ReactNode {
  const [open, setOpen] = usePanelName();
  function change(name: string | null): void {
    if (!name) return;
    // The profiler needs width, and gives it back.
    if (name === "profiler" || open === "profiler") onWide?.(name === "profiler");
    setOpen(name);
  }
  return (
    <Tabs value={open} onChange={change} className={classes.side} classNames={{ tab: classes.tab }}>
      <div className={classes.tabs}>
        <Tabs.List flex={1} style={{ flexWrap: "nowrap", "--tab-border-color": "transparent" }}>
          {panels.map(({ name, label }) => (
            <Tabs.Tab key={name} value={name}>
              {label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {onWide && (
          <IconButton
            icon={wide ? PanelRightClose : PanelRightOpen}
            label={wide ? "Narrow the panel" : "Widen the panel"}
            onClick={() => onWide(!wide)}
          />
        )}
      </div>
      {panels.map(({ name, Content }) => (
        <Tabs.Panel key={name} value={name} className={classes.panel} tabIndex={0}>
          {name === open && (
            <FaultBoundary>
              <Suspense fallback={<Loading />}>
                <Content />
              </Suspense>
            </FaultBoundary>
          )}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
