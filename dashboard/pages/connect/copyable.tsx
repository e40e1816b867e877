import { Box, Code } from "@mantine/core";
import { useClipboard } from "@mantine/hooks";
import { Check, Copy } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../../ui/icon-button.tsx";

/** Text to paste elsewhere. Browsers give the clipboard only to secure pages; on others a click selects it all. */
export function Copyable({ text, label }: { text: string; label: string }): ReactNode {
  const { copy, copied } = useClipboard();
  return (
    <Box pos="relative" miw={0}>
      <Code
        block
        pr={40}
        aria-label={label}
        role="figure"
        style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere", userSelect: isSecureContext ? "text" : "all" }}
      >
        {text}
      </Code>
      {isSecureContext && (
        <Box pos="absolute" top={6} right={6}>
          <IconButton
            icon={copied ? Check : Copy}
            label={copied ? "Copied" : `Copy ${label}`}
            onClick={() => copy(text)}
          />
        </Box>
      )}
    </Box>
  );
}
