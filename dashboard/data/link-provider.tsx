import { useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { changedTopic } from "../../shared/protocol/topics.ts";
import { refetchSubject } from "./api.ts";
import { ConnectedContext, LinkContext } from "./link-context.ts";
import { WorkerLink } from "./worker/worker-link.ts";

/** Holds the page's one link, and refetches API answers when the console says that they have changed. */
export function LinkProvider({ children }: { children: ReactNode }): ReactNode {
  const queries = useQueryClient();
  const [link, setLink] = useState<WorkerLink>();
  const [connected, setConnected] = useState(true);

  useEffect(() => {
    const opened = new WorkerLink();
    opened.onConnected(setConnected);
    opened.subscribe(
      changedTopic("+"),
      (topic) => refetchSubject(queries, topic.slice(changedTopic("").length)),
      () => refetchSubject(queries),
    );
    setLink(opened);
    return () => opened.close();
  }, [queries]);

  return (
    <LinkContext value={link}>
      <ConnectedContext value={connected}>{link && children}</ConnectedContext>
    </LinkContext>
  );
}
