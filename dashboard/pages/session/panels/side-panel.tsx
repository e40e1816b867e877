import { Tabs } from "@mantine/core";
import { PanelRightClose, PanelRightOpen } from "lucide-react";
import type { ReactNode } from "react";
import { useChoice } from "../../../ui/address-state.ts";
import { FaultBoundary } from "../../../ui/fault-boundary.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { onDemand } from "../../../ui/on-demand.tsx";
import classes from "../session.module.css";
import { EventsPanel } from "./events-panel.tsx";
import { OverviewPanel } from "./overview-panel.tsx";

const panels = [
  { name: "overview", label: "Overview", Content: OverviewPanel },
  {
    name: "inspector",
    label: "Inspector",
    Content: onDemand(async () => (await import("../inspector/inspector-panel.tsx")).InspectorPanel),
  },
  { name: "events", label: "Events", Content: EventsPanel },
  {
    name: "profiler",
    label: "Profiler",
    Content: onDemand(async () => (await import("../../profiler/profiler-panel.tsx")).ProfilerPanel),
  },
  {
    name: "config",
    label: "Config",
    Content: onDemand(async () => (await import("../../config/config-panel.tsx")).ConfigPanel),
  },
  {
    name: "commands",
    label: "Commands",
    Content: onDemand(async () => (await import("../../commands/commands-panel.tsx")).CommandsPanel),
  },
];

/** The open panel, which is part of the address. */
export const usePanelName = (): [string, (name: string) => void] =>
  useChoice(
    "panel",
    panels.map(({ name }) => name),
  );

export function SidePanel({ wide, onWide }: { wide?: boolean; onWide?(wide: boolean): void }): ReactNode {
  const [open, setOpen] = usePanelName();
  function change(name: string | null): void {
    if (!name) return;
    // The profiler widens the panel, and leaving it narrows the panel again.
    if (name === "profiler" || open === "profiler") onWide?.(name === "profiler");
    setOpen(name);
  }
  return (
    <Tabs value={open} onChange={change} className={classes.side} classNames={{ tab: classes.tab }}>
      <div className={classes.tabs}>
        <Tabs.List
          flex={1}
          style={{
            flexWrap: "nowrap",
            overflow: "auto hidden",
            scrollbarWidth: "none",
            "--tab-border-color": "transparent",
          }}
        >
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
              <Content />
            </FaultBoundary>
          )}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
