import { useDocumentVisibility } from "@mantine/hooks";
import { useEffect } from "react";
import { type DeviceKey, isId, watchTopic } from "../../../shared/protocol/topics.ts";
import { useConnection } from "../../data/connection-context.ts";

/** Asks a device for its detail, for as long as it is wanted and the tab is visible. */
export function useWatching(key: DeviceKey, isWanted: boolean): void {
  const connection = useConnection();
  const isVisible = useDocumentVisibility() === "visible";
  const topic = isWanted && isVisible && isId(key.game) && isId(key.device) ? watchTopic(key) : undefined;
  useEffect(() => (topic ? connection.subscribe(topic, () => {}) : undefined), [connection, topic]);
}
