import { ActionIcon, Anchor, Badge, Checkbox, Group, Menu, Table, Text } from "@mantine/core";
import { Download, Ellipsis, NotebookPen, RadioTower, Trash } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Link } from "wouter";
import { type ListedSession, lengthMsOf, type Session } from "../../../shared/api/sessions.ts";
import { sessionPath } from "../../../shared/protocol/topics.ts";
import { useCanOperate } from "../../data/console.ts";
import { describeTrimmed } from "../../data/playback/lacks.ts";
import { sessionAddress } from "../../ui/addresses.ts";
import { formatBytes, formatCount, formatDateTime, formatDuration, formatMs } from "../../ui/format.ts";
import type { Tone } from "../../ui/status.tsx";
import { useLater } from "../../ui/use-later.ts";
import { EndingStatus } from "./ending.tsx";
import { ReportMenu } from "./report-menu.tsx";
import { type OpenDialog, PinButton } from "./session-dialogs.tsx";
import classes from "./sessions.module.css";

/** For the columns that a phone has no room for. */
export const wide = { className: "mantine-visible-from-sm" };

function RowMenu({ session, open }: { session: Session; open: OpenDialog }): ReactNode {
  const disabled = !useCanOperate();
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <ActionIcon aria-label="More actions">
          <Ellipsis size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item leftSection={<NotebookPen size={14} />} disabled={disabled} onClick={() => open("label", session)}>
          Name and note
        </Menu.Item>
        <Menu.Item leftSection={<Download size={14} />} onClick={() => open("export", session)}>
          Export
        </Menu.Item>
        <Menu.Item leftSection={<RadioTower size={14} />} disabled={disabled} onClick={() => open("replay", session)}>
          Replay onto a broker
        </Menu.Item>
        <Menu.Item
          color="red"
          leftSection={<Trash size={14} />}
          disabled={disabled || session.pinned}
          onClick={() => open("delete", session)}
        >
          {session.pinned ? "Delete (unpin it first)" : "Delete"}
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

function Identity({ session }: { session: Session }): ReactNode {
  const { game, device, name, imported, tags } = session;
  const note = session.note || session.reports.at(-1)?.note;
  return (
    <>
      <Group gap="0 6px">
        <Anchor component={Link} href={sessionAddress(session)} size="sm" fw={500} truncate>
          {name || session.session}
        </Anchor>
        {[...(imported ? ["imported"] : []), ...new Set(tags.slice(0, 3))].map((word) => (
          <Badge key={word} size="sm" color="gray">
            {word}
          </Badge>
        ))}
        <ReportMenu session={session} />
        {session.trimmed.length > 0 && (
          <Badge size="sm" color="yellow" title={`Retention has removed the ${describeTrimmed(session)}`}>
            trimmed
          </Badge>
        )}
      </Group>
      <Text size="xs" c="dimmed" truncate title={note}>
        <bdi>
          {game} / {device}
        </bdi>
        {note && ` · ${note}`}
      </Text>
    </>
  );
}

interface SessionRowProps {
  session: ListedSession;
  chosen: boolean;
  onChoose(session: Session): void;
  open: OpenDialog;
}

/** Its cells are plain elements, which render many times as fast as Mantine's. Its controls follow its text. */
export const SessionRow = memo(({ session, chosen, onChoose, open }: SessionRowProps): ReactNode => {
  const hasControls = useLater();
  const figure = (text: string, tone?: Tone): ReactNode => (
    <td className={`${classes.figure} ${wide.className}`} style={tone && { color: `var(--pt-${tone})` }}>
      {text}
    </td>
  );
  const trouble = (count: number, tone: Tone): ReactNode => figure(formatCount(count), count > 0 ? tone : "dimmed");
  return (
    <Table.Tr>
      <td>
        {hasControls && (
          <Checkbox
            aria-label={`Choose ${sessionPath(session)} to compare`}
            checked={chosen}
            onChange={() => onChoose(session)}
          />
        )}
      </td>
      <td>
        <Identity session={session} />
      </td>
      <td {...wide} title={session.platform}>
        {session.build ?? "–"}
      </td>
      {figure(formatDateTime(session.startedAt))}
      <td className={classes.figure}>
        {formatDuration(lengthMsOf(session))}
        <div className="mantine-hidden-from-sm">
          <EndingStatus ending={session.ending} />
        </div>
      </td>
      <td {...wide}>
        <EndingStatus ending={session.ending} />
      </td>
      {figure(formatMs(session.p95Ms))}
      {trouble(session.errors, "bad")}
      {trouble(session.missing, "warn")}
      {figure(formatBytes(session.bytes))}
      <td>
        {hasControls && (
          <Group gap={2} wrap="nowrap" justify="end">
            <PinButton session={session} />
            <RowMenu session={session} open={open} />
          </Group>
        )}
      </td>
    </Table.Tr>
  );
});
