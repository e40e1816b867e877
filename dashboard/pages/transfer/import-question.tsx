import { Button, Group, NativeSelect, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { hintFlags, type ReadHints } from "../../../shared/api/recordings.ts";

interface QuestionProps {
  refusal: string;
  onAnswer(hints: ReadHints): void;
  onDecline(): void;
}

function ZoneQuestion({ onAnswer }: QuestionProps): ReactNode {
  const [timeZone, setTimeZone] = useState(Intl.DateTimeFormat().resolvedOptions().timeZone);
  return (
    <Group align="end" gap="xs">
      <NativeSelect
        flex={1}
        label="The file's times have no zone. Where was it recorded?"
        data={[...new Set(["UTC", timeZone, ...Intl.supportedValuesOf("timeZone")])].sort()}
        value={timeZone}
        onChange={(event) => setTimeZone(event.currentTarget.value)}
      />
      <Button onClick={() => onAnswer({ timeZone })}>Import</Button>
    </Group>
  );
}

function PayloadsQuestion({ onAnswer }: QuestionProps): ReactNode {
  return (
    <Group gap="xs">
      <Text size="xs" w="100%">
        The payloads could be base64 or text. Did mqtt_recorder run with --encode_b64?
      </Text>
      <Button onClick={() => onAnswer({ payloads: "base64" })}>Yes, base64</Button>
      <Button variant="default" onClick={() => onAnswer({ payloads: "text" })}>
        No, text
      </Button>
    </Group>
  );
}

function AgainQuestion({ refusal, onAnswer, onDecline }: QuestionProps): ReactNode {
  return (
    <Group gap="xs">
      <Text size="xs" w="100%">
        {refusal.split(` Give ${hintFlags.again}`)[0]}
      </Text>
      <Button onClick={onDecline}>Leave it out</Button>
      <Button variant="default" onClick={() => onAnswer({ again: true })}>
        Import all the same
      </Button>
    </Group>
  );
}

const questions = [
  [hintFlags.timeZone, ZoneQuestion],
  [hintFlags.payloads, PayloadsQuestion],
  [hintFlags.again, AgainQuestion],
] as const;

/**
 * The console refuses an ambiguous file by naming the CLI flag that settles it. This finds the question for that flag.
 */
export const questionOf = (refusal: string): ((props: QuestionProps) => ReactNode) | undefined =>
  questions.find(([flag]) => refusal.includes(flag))?.[1];
