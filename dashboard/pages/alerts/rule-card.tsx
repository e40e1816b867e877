import { Button, Group, Text, Title } from "@mantine/core";
import { BellOff } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { describeRule, gameOf } from "../../../shared/analysis/alert-words.ts";
import type { Alert } from "../../../shared/api/alerts.ts";
import { useCanOperate } from "../../data/console.ts";
import { useAddressState } from "../../ui/address-state.ts";
import { Ago } from "../../ui/ago.tsx";
import { formatCount, formatDateTime } from "../../ui/format.ts";
import { Status } from "../../ui/status.tsx";
import classes from "./alerts.module.css";
import { RuleActions, small } from "./rule-actions.tsx";
import { RuleHistory } from "./rule-history.tsx";
import { DeliveryState, FindingLine, State } from "./states.tsx";

const SHOWN_DETAILS = 5;
const SENDS = { default: "Sends to a webhook", slack: "Sends to Slack", discord: "Sends to Discord" };

export function RuleCard({ alert, onEdit }: { alert: Alert; onEdit(): void }): ReactNode {
  const { name, state, status } = alert;
  const { firing, pending, details, waitsFor, silencedUntil, sends, delivery } = status;
  const [address, change] = useAddressState();
  const isOpen = address.get("rule") === name;
  const shown = isOpen ? details : details.slice(0, SHOWN_DETAILS);
  const canOperate = useCanOperate();
  const card = useRef<HTMLLIElement>(null);
  // A notice links to one rule, so scroll that one into view.
  useEffect(() => {
    if (isOpen) card.current?.firstElementChild?.scrollIntoView({ block: "nearest" });
  }, [isOpen]);
  return (
    <li ref={card} className={classes.rule} data-state={state} aria-label={name}>
      <Group justify="space-between" gap="6px 12px">
        <Group gap="2px 10px" miw={0}>
          <Title order={2} fz="sm">
            {name}
          </Title>
          <State state={state} />
          {silencedUntil && (
            <Status icon={BellOff} tone="dimmed">
              Silenced until {formatDateTime(silencedUntil)}
            </Status>
          )}
        </Group>
        <Group gap={6}>
          <Button {...small} aria-expanded={isOpen} onClick={() => change({ rule: isOpen ? undefined : name })}>
            History
          </Button>
          {canOperate && <RuleActions {...{ alert, onEdit }} />}
        </Group>
      </Group>
      <Text size="xs" c="dimmed">
        {describeRule(alert)}. {sends ? SENDS[sends] : "Has no webhook"}. {waitsFor}
      </Text>
      {(firing > 0 || pending > 0 || delivery?.fault) && (
        <ul className={classes.lines}>
          {shown.map((finding) => (
            <li key={finding.group ?? finding.device ?? `${finding.since} ${finding.text}`}>
              <FindingLine game={gameOf(alert)} finding={finding} />{" "}
              <Text span inherit c="dimmed">
                · <Ago unixMs={finding.since} />
              </Text>
            </li>
          ))}
          {firing > shown.length && <li>and {formatCount(firing - shown.length)} more</li>}
          {pending > 0 && <li>{formatCount(pending)} pending</li>}
          {delivery?.fault && (
            <li>
              <DeliveryState delivery={delivery} />
            </li>
          )}
        </ul>
      )}
      {isOpen && <RuleHistory name={name} />}
    </li>
  );
}
