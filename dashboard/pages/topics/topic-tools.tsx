import { Button, Group, TextInput } from "@mantine/core";
import { Download, Funnel, RadioTower, Search, Send } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { isTopicName } from "../../../shared/protocol/topic-name.ts";
import { useCanOperate } from "../../data/console.ts";
import { type AddressChange, useTyped } from "../../ui/address-state.ts";
import { ExportDialog } from "../transfer/export-dialog.tsx";
import { Importer } from "../transfer/importer.tsx";
import { ReplayDialog } from "../transfer/replay-dialog.tsx";
import { filterFault } from "../transfer/selection-fields.tsx";
import { PublishDialog } from "./publish-dialog.tsx";
import classes from "./topics.module.css";

/** `topic` is the chosen topic or filter, and `at` the cursor, from which the dialogs begin. */
export function TopicActions({ topic, at }: { topic?: string; at?: number }): ReactNode {
  const [dialog, setDialog] = useState<"publish" | "export" | "replay">();
  const disabled = !useCanOperate();
  const onClose = (): void => setDialog(undefined);
  return (
    <Group gap={6} className={classes.actions}>
      <Importer />
      <Button variant="default" leftSection={<Download size={14} />} onClick={() => setDialog("export")}>
        Export
      </Button>
      <Button
        variant="default"
        leftSection={<RadioTower size={14} />}
        disabled={disabled}
        onClick={() => setDialog("replay")}
      >
        Replay
      </Button>
      <Button leftSection={<Send size={14} />} disabled={disabled} onClick={() => setDialog("publish")}>
        Publish
      </Button>
      {dialog === "export" && <ExportDialog offered={{ topic }} onClose={onClose} />}
      {dialog === "replay" && <ReplayDialog offered={{ topic, from: at }} onClose={onClose} />}
      {dialog === "publish" && <PublishDialog topic={topic && isTopicName(topic) ? topic : ""} onClose={onClose} />}
    </Group>
  );
}

interface TopicFiltersProps {
  filter: string;
  search: string;
  onChange(change: AddressChange): void;
}

export const TopicFilters = memo(function TopicFilters({ onChange, ...given }: TopicFiltersProps): ReactNode {
  const [filter, typeFilter] = useTyped(given.filter, (value) => onChange({ filter: value, topic: undefined }));
  const [search, typeSearch] = useTyped(given.search, (value) => onChange({ search: value }));
  return (
    <Group className={classes.filters} gap={6} align="start" grow role="search">
      <TextInput
        type="search"
        aria-label="Topic filter"
        placeholder="Filter: hall/+/temp or hall/#"
        leftSection={<Funnel size={14} />}
        value={filter}
        error={filterFault(filter)}
        onChange={(event) => typeFilter(event.currentTarget.value)}
      />
      <TextInput
        type="search"
        aria-label="Search topics and payloads"
        placeholder="Search topics and payloads"
        leftSection={<Search size={14} />}
        value={search}
        onChange={(event) => typeSearch(event.currentTarget.value)}
      />
    </Group>
  );
});
