import { Button, FileButton, Modal, Portal, Stack } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { Upload } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useCanOperate } from "../../data/console.ts";
import { Empty } from "../../ui/empty.tsx";
import { ImportJob } from "./import-job.tsx";
import classes from "./transfer.module.css";

/** The Import button. While it is on the page, files can also be dropped anywhere. */
export function Importer(): ReactNode {
  const canOperate = useCanOperate();
  const [files, setFiles] = useState<File[]>([]);
  const [dragging, setDragging] = useState(false);
  const reset = useRef<() => void>(null);
  const add = (more: File[]): void => {
    setFiles((known) => [...known, ...more]);
    reset.current?.();
  };
  const takes = (event: DragEvent): boolean => canOperate && !!event.dataTransfer?.types.includes("Files");

  useWindowEvent("dragover", (event) => {
    if (!takes(event)) return;
    event.preventDefault();
    setDragging(true);
  });
  useWindowEvent("dragleave", ({ relatedTarget }) => relatedTarget || setDragging(false));
  useWindowEvent("drop", (event) => {
    if (!takes(event)) return;
    event.preventDefault();
    setDragging(false);
    add([...(event.dataTransfer?.files ?? [])]);
  });

  return (
    <>
      <FileButton multiple onChange={add} resetRef={reset} inputProps={{ "aria-label": "Files to import" }}>
        {(props) => (
          <Button {...props} variant="default" leftSection={<Upload size={14} />} disabled={!canOperate}>
            Import
          </Button>
        )}
      </FileButton>
      {dragging && (
        <Portal>
          <div className={classes.drop}>
            <Empty icon={Upload} title="Drop to import">
              Playtwin's MCAP, JSON Lines or CSV, or a file from mosquitto_sub, mqtt_recorder or MQTTX.
            </Empty>
          </div>
        </Portal>
      )}
      {files.length > 0 && (
        <Modal opened onClose={() => setFiles([])} closeOnClickOutside={false} title="Import" size="lg">
          <Stack>
            {files.map((file, i) => (
              <ImportJob key={i} file={file} />
            ))}
          </Stack>
        </Modal>
      )}
    </>
  );
}
