import { CircleDot, CircleOff, Clock } from "lucide-react";
import type { ReactNode } from "react";
import type { Presence } from "../../shared/timeline/presence.ts";
import { Status } from "./status.tsx";

const looks = {
  live: { icon: CircleDot, tone: "good", children: "Live" },
  stale: { icon: Clock, tone: "warn", children: "Stale", title: "It has missed three heartbeats" },
  offline: { icon: CircleOff, tone: "dimmed", children: "Offline" },
} as const;

export const PresenceStatus = ({ presence, terse }: { presence: Presence; terse?: boolean }): ReactNode => (
  <Status {...looks[presence]} terse={terse} />
);
