import { TextInput, type TextInputProps } from "@mantine/core";
import type { ReactNode } from "react";

interface TimeInputProps extends Omit<TextInputProps, "value" | "onChange"> {
  /** Unix milliseconds. */
  value?: number;
  onChange(value: number | undefined): void;
}

function localText(time: number | undefined): string {
  const date = new Date(time ?? Number.NaN);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return Number.isNaN(local.getTime()) ? "" : local.toISOString().slice(0, 19);
}

/** A date and time in the browser's zone. */
export function TimeInput({ value, onChange, ...props }: TimeInputProps): ReactNode {
  return (
    <TextInput
      {...props}
      type="datetime-local"
      step={1}
      value={localText(value)}
      onChange={({ currentTarget }) =>
        onChange(currentTarget.value ? new Date(currentTarget.value).getTime() : undefined)
      }
    />
  );
}
