import { ActionIcon, Tooltip } from "@mantine/core";
import { useTimeout, useWindowEvent } from "@mantine/hooks";
import type { LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";

const TIP_DELAY_MS = 300;

interface TipProps {
  target: HTMLElement;
  label: string;
}

function Tip({ target, label }: TipProps): ReactNode {
  const [opened, setOpened] = useState(false);
  useTimeout(() => setOpened(true), TIP_DELAY_MS, { autoInvoke: true });
  useWindowEvent("keydown", ({ key }) => key === "Escape" && setOpened(false));
  return <Tooltip {...{ target, label, opened }} />;
}

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  /** The key that does the same. */
  hotkey?: string;
  /** Makes it a toggle. */
  pressed?: boolean;
  disabled?: boolean;
  onClick(): void;
}

/** A tooltip costs more to render than its button, so only the one that is pointed at or tabbed to has one. */
export function IconButton({ icon: Icon, label, hotkey, pressed, ...button }: IconButtonProps): ReactNode {
  const [target, setTarget] = useState<HTMLElement>();
  const leave = (): void => setTarget(undefined);
  return (
    <>
      <ActionIcon
        aria-label={label}
        aria-pressed={pressed}
        {...(pressed && { variant: "light", color: "indigo" })}
        {...(button.disabled && { bg: "transparent" })}
        {...button}
        onPointerEnter={({ currentTarget, pointerType }) => pointerType !== "touch" && setTarget(currentTarget)}
        onFocus={({ currentTarget }) => currentTarget.matches(":focus-visible") && setTarget(currentTarget)}
        onPointerLeave={leave}
        onBlur={leave}
      >
        <Icon size={16} />
      </ActionIcon>
      {target && <Tip target={target} label={hotkey ? `${label} (${hotkey})` : label} />}
    </>
  );
}
