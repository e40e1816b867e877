import { Anchor, Button, Group, NativeSelect, Progress, Stack, Text } from "@mantine/core";
import { useQueryClient } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "wouter";
import { describeFinding, hintFlags, type ImportReport, type ReadHints } from "../../../shared/api/recordings.ts";
import { sessionPath } from "../../../shared/protocol/topics.ts";
import { refetchSubject } from "../../data/api.ts";
import { sessionAddress } from "../../ui/addresses.ts";
import { formatBytes, formatCount, plural } from "../../ui/format.ts";
import { Status } from "../../ui/status.tsx";
import { upload } from "./upload.ts";

const MAX_LINKS = 5;

function Report({ format, messages, added, sessions, findings }: ImportReport): ReactNode {
  return (
    <>
      <Status icon={CircleCheck} tone="good">
        Imported {formatCount(added)} of {plural(messages, "message")} ({format})
      </Status>
      {messages > added && <Text size="xs">{formatCount(messages - added)} were in the recording already.</Text>}
      {findings.map((finding) => (
        <Group key={finding.text} gap={6} wrap="nowrap" align="start" c={finding.kind === "skipped" ? "red" : "yellow"}>
          <TriangleAlert size={13} style={{ marginTop: 2 }} />
          <Text size="xs">{describeFinding(finding)}.</Text>
        </Group>
      ))}
      {sessions.slice(0, MAX_LINKS).map((key) => (
        <Anchor key={sessionPath(key)} component={Link} href={sessionAddress(key)} size="xs">
          Open {sessionPath(key)}
        </Anchor>
      ))}
    </>
  );
}

function ZoneQuestion({ onAnswer }: { onAnswer(hints: ReadHints): void }): ReactNode {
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

/** An ambiguous file is refused with the flag that settles it, which is asked for here. */
function Refusal({ error, onAnswer }: { error: string; onAnswer(hints: ReadHints): void }): ReactNode {
  if (error.includes(hintFlags.timeZone)) return <ZoneQuestion onAnswer={onAnswer} />;
  if (!error.includes(hintFlags.payloads)) {
    return (
      <Group gap={6} wrap="nowrap" align="start" c="red" role="alert">
        <CircleAlert size={13} style={{ marginTop: 2 }} />
        <Text size="xs">{error}</Text>
      </Group>
    );
  }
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

/** One file's import, from its start. It stops if it is taken off the page. */
export function ImportJob({ file }: { file: File }): ReactNode {
  const queries = useQueryClient();
  const [hints, setHints] = useState<ReadHints>({});
  const [state, setState] = useState<{ fraction?: number; report?: ImportReport; error?: string }>({});
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    setState({});
    void upload({ file, hints, signal, onProgress: (fraction) => setState({ fraction }) })
      .then(
        (report) => setState({ report }),
        (error: Error) => signal.aborted || setState({ error: error.message }),
      )
      .then(() => refetchSubject(queries, "topics"));
    return () => leaving.abort();
  }, [file, hints, queries]);

  const { fraction = 0, report, error } = state;
  return (
    <Stack gap={6} role="group" aria-label={file.name} style={{ overflowWrap: "anywhere" }}>
      <Text size="sm" fw={600}>
        {file.name}{" "}
        <Text span size="xs" c="dimmed">
          {formatBytes(file.size)}
        </Text>
      </Text>
      {report && <Report {...report} />}
      {error && <Refusal error={error} onAnswer={setHints} />}
      {!report && !error && <Progress aria-label="Import" value={fraction * 100} />}
    </Stack>
  );
}
