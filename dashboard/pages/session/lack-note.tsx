import { Text, type TextProps } from "@mantine/core";
import type { ReactNode } from "react";
import type { UpKind } from "../../../shared/protocol/registry.ts";
import { lackAt } from "../../data/playback/lacks.ts";
import { useSession, useSessionEvery } from "../../data/session-context.ts";
import { useSessionCondition } from "../../data/use-condition.ts";
import { conditionLooks } from "../../ui/presence.tsx";

const PERIOD_MS = 120;

/** A warning for a page that follows a device which is not live. */
export function useLastKnown(): string | undefined {
  const condition = useSessionCondition() ?? "live";
  const follows = useSession((state) => state.live);
  if (!follows || condition === "live") return undefined;
  return `This is the last known state. ${conditionLooks[condition].title}.`;
}

/** Why the values of some kinds are not those of the moment at the cursor, if they are not. */
export function useLack(kinds: UpKind[]): string | undefined {
  return useSessionEvery(PERIOD_MS, (state) => {
    if (!state.ready) return state.error && "This moment could not be loaded.";
    return lackAt(state, ...kinds);
  });
}

export const LackNote = ({ children, ...props }: TextProps & { children?: ReactNode }): ReactNode =>
  children && (
    <Text role="note" size="xs" c="yellow" {...props}>
      {children}
    </Text>
  );
