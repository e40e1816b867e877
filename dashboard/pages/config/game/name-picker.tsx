import { Autocomplete } from "@mantine/core";
import { Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ID_RULE, isId } from "../../../../shared/protocol/topics.ts";

interface NamePickerProps {
  noun: "game" | "tag" | "device";
  known: string[];
  onPick(name: string): void;
}

/** Picks a known name, or takes one that has not connected yet. */
export function NamePicker({ noun, known, onPick }: NamePickerProps): ReactNode {
  const [text, setText] = useState("");
  const name = text.trim();
  const valid = noun === "tag" || name === "" || isId(name);
  function pick(picked: string): void {
    onPick(picked);
    // Mantine writes the chosen option into the field after this returns.
    queueMicrotask(() => setText(""));
  }
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (name && valid) pick(name);
      }}
    >
      <Autocomplete
        aria-label={`Find or name a ${noun}`}
        placeholder={`Find or name a ${noun}`}
        leftSection={<Search size={13} />}
        data={known}
        limit={20}
        value={text}
        error={!valid && `An id ${ID_RULE}`}
        onChange={setText}
        onOptionSubmit={pick}
      />
    </form>
  );
}
