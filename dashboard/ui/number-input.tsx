import { TextInput, type TextInputProps } from "@mantine/core";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { readNumber } from "../../shared/config/typed-number.ts";

interface NumberInputProps extends Omit<TextInputProps, "value" | "onChange" | "step"> {
  value: number | undefined;
  /** What the arrow keys add and take. */
  step?: number;
  /** `undefined` for an empty field. */
  onChange(value: number | undefined): void;
  /** Called when the text is not a number, or is ambiguous. By default the value then becomes `undefined`. */
  onUnreadable?(): void;
}

const NO_NUMBER = { value: undefined, fault: "This is not a number." };
const STEPS: Record<string, number> = { ArrowUp: 1, ArrowDown: -1 };

/**
 * A field for one number. It keeps every character that is typed, since dropping one makes another number.
 * Text that it cannot read gets a message and makes its form invalid.
 */
export function NumberInput({ value, step = 1, onChange, onUnreadable, ...field }: NumberInputProps): ReactNode {
  const [typed, setTyped] = useState<{ text: string; fault?: string }>();
  const element = useRef<HTMLInputElement>(null);
  useEffect(() => element.current?.setCustomValidity(typed?.fault ?? ""), [typed?.fault]);
  // A value from elsewhere, such as a slider, replaces what was typed.
  useEffect(() => {
    if (document.activeElement !== element.current) setTyped(undefined);
  }, [value]);

  function type(text: string): void {
    const read = text.trim() === "" ? undefined : (readNumber(text, { decimalComma: true }) ?? NO_NUMBER);
    setTyped({ text, fault: read?.fault });
    if (read?.fault && onUnreadable) onUnreadable();
    else onChange(read?.value);
  }
  function onKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    field.onKeyDown?.(event);
    const direction = STEPS[event.key];
    if (!direction) return;
    event.preventDefault();
    type(`${Number(((value ?? 0) + direction * step).toPrecision(15))}`);
  }
  return (
    <TextInput
      {...field}
      ref={element}
      autoComplete="off"
      value={typed?.text ?? value ?? ""}
      error={typed?.fault ?? field.error}
      onChange={(event) => type(event.currentTarget.value)}
      onKeyDown={onKeyDown}
      onBlur={(event) => {
        field.onBlur?.(event);
        if (!typed?.fault) setTyped(undefined);
      }}
    />
  );
}
