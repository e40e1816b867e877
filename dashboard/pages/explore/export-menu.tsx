import { Button, Menu } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { exportQuery, type ResultFormat } from "../../../shared/api/query.ts";
import { api, showError } from "../../data/api.ts";
import { useAddressState } from "../../ui/address-state.ts";
import { saveFile } from "../../ui/save-file.ts";

const FORMATS: Record<ResultFormat, string> = { csv: "CSV", parquet: "Parquet", jsonl: "JSON Lines" };
/** How long the file's blob address is kept. The browser has begun to save it by then. */
const KEEP_MS = 60_000;

/** Runs the query again, into a file. A file may have more rows than the page shows. */
export function ExportMenu({ sql }: { sql?: string }): ReactNode {
  const [address] = useAddressState();
  const { mutate, isPending } = useMutation({
    async mutationFn(format: ResultFormat): Promise<void> {
      const response = await api(exportQuery, { body: { sql: sql ?? "", format } });
      const href = URL.createObjectURL(await response.blob());
      saveFile(href, `${address.get("saved") ?? "query"}.${format}`);
      setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
    },
    onError: showError,
  });
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button variant="default" leftSection={<Download size={14} />} disabled={!sql} loading={isPending}>
          Export
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {Object.entries(FORMATS).map(([format, label]) => (
          <Menu.Item key={format} onClick={() => mutate(format as ResultFormat)}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
