import { useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { changedTopic } from "../../shared/protocol/topics.ts";
import { refetchSubject } from "./api.ts";
import { ConnectedContext, ConnectionContext } from "./connection-context.ts";
import { WorkerConnection } from "./worker/worker-connection.ts";

/** Holds the page's one connection, and refetches API answers when the console says that they have changed. */
export function ConnectionProvider({ children }: { children: ReactNode }): ReactNode {
  const queries = useQueryClient();
  const [connection, setConnection] = useState<WorkerConnection>();
  const [connected, setConnected] = useState(true);

  useEffect(() => {
    const opened = new WorkerConnection();
    opened.onConnected(setConnected);
    opened.subscribe(
      changedTopic("+"),
      (topic) => refetchSubject(queries, topic.slice(changedTopic("").length)),
      () => refetchSubject(queries),
    );
    setConnection(opened);
    return () => opened.close();
  }, [queries]);

  return (
    <ConnectionContext value={connection}>
      <ConnectedContext value={connected}>{connection && children}</ConnectedContext>
    </ConnectionContext>
  );
}
