import { ActionIcon, Tooltip } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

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

export function IconButton({ icon: Icon, label, hotkey, pressed, ...button }: IconButtonProps): ReactNode {
  return (
    <Tooltip label={hotkey ? `${label} (${hotkey})` : label}>
      <ActionIcon
        aria-label={label}
        aria-pressed={pressed}
        {...(pressed && { variant: "light", color: "indigo" })}
        {...(button.disabled && { bg: "transparent" })}
        {...button}
      >
        <Icon size={16} />
      </ActionIcon>
    </Tooltip>
  );
}
