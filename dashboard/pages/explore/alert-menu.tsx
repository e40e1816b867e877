import { Button, Menu } from "@mantine/core";
import { Bell } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useLocation } from "wouter";
import { listAlerts } from "../../../shared/api/alerts.ts";
import { useApi } from "../../data/api.ts";
import { useCanOperate } from "../../data/console.ts";
import { useAddressState } from "../../ui/address-state.ts";
import { onDemand } from "../../ui/on-demand.tsx";

const RuleDialog = onDemand(
  async () => (await import("../alerts/rule-dialog.tsx")).RuleDialog,
  () => null,
);

/** One number of a query that an alert can watch. */
export interface Watchable {
  label: string;
  sql: string;
  /** True if the alert should fire when the number falls below its threshold. */
  below?: boolean;
}

/** Opens the Alerts page's own form for a rule on the query. */
export function AlertMenu({ choices }: { choices: Watchable[] }): ReactNode {
  const [address] = useAddressState();
  const [, navigate] = useLocation();
  const [chosen, setChosen] = useState<Watchable>();
  const button = useRef<HTMLButtonElement>(null);
  const canOperate = useCanOperate();
  const alerts = useApi(listAlerts, {}, { enabled: canOperate }).data;
  if (!canOperate) return null;
  const name = (address.get("saved") ?? "")
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join("-");
  return (
    <>
      <Menu position="bottom-end" returnFocus={!chosen}>
        <Menu.Target>
          <Button ref={button} variant="default" leftSection={<Bell size={14} />} disabled={choices.length === 0}>
            Alert
          </Button>
        </Menu.Target>
        <Menu.Dropdown mah="70vh" maw="min(90vw, 420px)" style={{ overflowY: "auto" }}>
          <Menu.Label>Tell me when this passes a threshold</Menu.Label>
          {choices.map((choice, i) => (
            <Menu.Item
              key={i}
              onClick={() => {
                // Focus the button first, because the dialog returns the focus to where it found it.
                button.current?.focus();
                setChosen(choice);
              }}
            >
              {choice.label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      {chosen && alerts && (
        <RuleDialog
          initial={{ when: "query", name, sql: chosen.sql, below: chosen.below ?? false }}
          taken={alerts.map((alert) => alert.name)}
          onClose={() => setChosen(undefined)}
          onSaved={() => navigate("/alerts")}
        />
      )}
    </>
  );
}
