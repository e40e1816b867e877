import {
  ActionIcon,
  Anchor,
  Badge,
  Checkbox,
  Group,
  Menu,
  Table,
  Text,
  UnstyledButton,
  VisuallyHidden,
} from "@mantine/core";
import { ArrowDown, ArrowUp, Download, Ellipsis, NotebookPen, RadioTower, Trash } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Session, SessionQuery } from "../../../shared/api/sessions.ts";
import { sessionPath } from "../../../shared/protocol/topics.ts";
import { useCanOperate } from "../../data/role.ts";
import { sessionAddress } from "../../ui/addresses.ts";
import { formatBytes, formatCount, formatDateTime, formatDuration, formatMs } from "../../ui/format.ts";
import { type OpenDialog, PinButton } from "./session-dialogs.tsx";
import classes from "./sessions.module.css";

export type Sorting = Pick<SessionQuery, "sort" | "order">;

interface SessionTableProps {
  sessions: Session[];
  sorting: Sorting;
  onSort(sorting: Sorting): void;
  chosen: Session[];
  onChoose(session: Session): void;
  open: OpenDialog;
}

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
  const { game, device, name, note, imported, tags } = session;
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
      </Group>
      <Text size="xs" c="dimmed" truncate title={note}>
        {game} / {device}
        {note && ` · ${note}`}
      </Text>
    </>
  );
}

export function SessionTable({ sessions, sorting, onSort, chosen, onChoose, open }: SessionTableProps): ReactNode {
  const wide = { visibleFrom: "sm" };
  function sortable(label: string, sort: Sorting["sort"], props: { w: number }): ReactNode {
    const order = sorting.sort === sort ? sorting.order : undefined;
    const Arrow = order === "asc" ? ArrowUp : ArrowDown;
    return (
      <Table.Th ta="right" {...props} aria-sort={order && `${order}ending`}>
        <UnstyledButton
          className={classes.sort}
          onClick={() => onSort({ sort, order: order === "desc" ? "asc" : "desc" })}
        >
          {order && <Arrow size={12} />}
          {label}
        </UnstyledButton>
      </Table.Th>
    );
  }
  const trouble = (count: number, color: string): ReactNode => (
    <Table.Td ta="right" {...wide} c={count > 0 ? color : "dimmed"}>
      {formatCount(count)}
    </Table.Td>
  );
  return (
    <Table stickyHeader highlightOnHover layout="fixed" verticalSpacing={4} className={classes.table}>
      <Table.Thead>
        <Table.Tr>
          <Table.Th w={40}>
            <VisuallyHidden>Compare</VisuallyHidden>
          </Table.Th>
          <Table.Th>Session</Table.Th>
          <Table.Th w={110} {...wide}>
            Build
          </Table.Th>
          {sortable("Started", "startedAt", { w: 190, ...wide })}
          {sortable("Length", "durationMs", { w: 100 })}
          {sortable("p95 frame", "p95Ms", { w: 100, ...wide })}
          {sortable("Errors", "errors", { w: 76, ...wide })}
          <Table.Th w={76} ta="right" {...wide}>
            Missing
          </Table.Th>
          <Table.Th w={84} ta="right" {...wide}>
            Size
          </Table.Th>
          <Table.Th w={84}>
            <VisuallyHidden>Actions</VisuallyHidden>
          </Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {sessions.map((session) => (
          <Table.Tr key={sessionPath(session)}>
            <Table.Td>
              <Checkbox
                aria-label={`Choose ${sessionPath(session)} to compare`}
                checked={chosen.some((other) => sessionPath(other) === sessionPath(session))}
                onChange={() => onChoose(session)}
              />
            </Table.Td>
            <Table.Td>
              <Identity session={session} />
            </Table.Td>
            <Table.Td {...wide} title={session.platform}>
              {session.build ?? "–"}
            </Table.Td>
            <Table.Td ta="right" {...wide}>
              {formatDateTime(session.startedAt)}
            </Table.Td>
            <Table.Td ta="right">{formatDuration(session.durationMs)}</Table.Td>
            <Table.Td ta="right" {...wide}>
              {formatMs(session.p95Ms)}
            </Table.Td>
            {trouble(session.errors, "red")}
            {trouble(session.missing, "yellow")}
            <Table.Td ta="right" {...wide}>
              {formatBytes(session.bytes)}
            </Table.Td>
            <Table.Td>
              <Group gap={2} wrap="nowrap" justify="end">
                <PinButton session={session} />
                <RowMenu session={session} open={open} />
              </Group>
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
