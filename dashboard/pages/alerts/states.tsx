import { Anchor, Group } from "@mantine/core";
import { BellOff, BellRing, Check, CircleCheck, Clock, List, type LucideIcon, RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Alert, Delivery, Finding, Notice } from "../../../shared/api/alerts.ts";
import { groupAddress, twinAddress } from "../../../shared/api/page-addresses.ts";
import { Status, type Tone } from "../../ui/status.tsx";

const LOOKS: Record<Alert["state"] | Notice["state"] | Delivery["state"], [LucideIcon, Tone, string]> = {
  ok: [CircleCheck, "good", "OK"],
  pending: [Clock, "warn", "Pending"],
  firing: [BellRing, "bad", "Firing"],
  resolved: [CircleCheck, "good", "Resolved"],
  waiting: [RotateCw, "warn", "Waits to be sent"],
  delivered: [Check, "dimmed", "Delivered"],
  failed: [X, "bad", "Not delivered"],
  silenced: [BellOff, "dimmed", "Silenced"],
  listed: [List, "dimmed", "No webhook"],
};

export function State({ state }: { state: keyof typeof LOOKS }): ReactNode {
  const [icon, tone, word] = LOOKS[state];
  return <Status {...{ icon, tone }}>{word}</Status>;
}

export function DeliveryState({ delivery: { state, attempts, fault } }: { delivery: Delivery }): ReactNode {
  return (
    <Group gap="0 8px">
      <State state={state} /> {fault} {attempts > 1 && `(${attempts} attempts)`}
    </Group>
  );
}

/** What is wrong, with links to the twin just before it and to its error group. */
export function FindingLine({ game, finding }: { game?: string; finding: Finding }): ReactNode {
  const { device, group, text } = finding;
  const link = (href: string, children: ReactNode): ReactNode => (
    <Anchor component={Link} href={href} inherit underline="always">
      {children}
    </Anchor>
  );
  const twin = game && twinAddress(game, finding);
  // The error's title, which stands in quotes, becomes the link to its group.
  const [, words = text, title] = (group && /^([^"]*)(".*)$/.exec(text)) || [];
  return (
    <>
      {twin && link(twin, device)} <bdi>{words}</bdi>
      {game && group && title && link(groupAddress(game, group), <bdi>{title}</bdi>)}
    </>
  );
}
