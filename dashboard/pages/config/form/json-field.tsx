import { Textarea, type TextareaProps } from "@mantine/core";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { sameValue, whyUnsendable } from "../../../../shared/config/values.ts";
import { isJsonObject } from "../../../../shared/protocol/fields.ts";

interface JsonFieldProps extends Pick<TextareaProps, "aria-label" | "id" | "minRows" | "disabled"> {
  value: unknown;
  objectOnly?: boolean;
  onChange(value: unknown): void;
}

function read(text: string, objectOnly?: boolean): { value?: unknown; fault?: string } {
  if (text.trim() === "") return { value: objectOnly ? {} : undefined };
  try {
    const value: unknown = JSON.parse(text);
    if (objectOnly && !isJsonObject(value)) return { fault: "This must be a JSON object: {…}" };
    const fault = whyUnsendable(value);
    return fault ? { fault: `The values ${fault}.` } : { value };
  } catch (error) {
    return { fault: `This is not JSON: ${error instanceof Error ? error.message : error}` };
  }
}

/** Text that is not JSON makes its form invalid, so that the last good value is never sent in its place. */
export function JsonField({ value, objectOnly, onChange, ...area }: JsonFieldProps): ReactNode {
  const [typed, setTyped] = useState<{ text: string; value: unknown; fault?: string }>();
  const shown = typed && sameValue(typed.value, value) ? typed : undefined;
  const element = useRef<HTMLTextAreaElement>(null);
  useEffect(() => element.current?.setCustomValidity(shown?.fault ?? ""), [shown?.fault]);
  return (
    <Textarea
      {...area}
      ref={element}
      autosize
      maxRows={24}
      spellCheck={false}
      styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
      value={shown?.text ?? JSON.stringify(value, null, objectOnly ? 2 : 0) ?? ""}
      error={shown?.fault}
      onChange={({ currentTarget: { value: text } }) => {
        const { value: next, fault } = read(text, objectOnly);
        setTyped({ text, value: fault ? value : next, fault });
        if (!fault) onChange(next);
      }}
    />
  );
}
