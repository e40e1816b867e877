import { Loader } from "@mantine/core";
import { useDocumentVisibility } from "@mantine/hooks";
import { type Query, useIsFetching } from "@tanstack/react-query";
import { type ReactNode, useMemo } from "react";
import { useLocation } from "wouter";
import { useConnected } from "../data/connection-context.ts";
import classes from "./shell.module.css";

/** A poll may be this late. */
const GRACE_MS = 3000;

const missedPolls = ({ observers, state }: Query, untilMs: number): boolean =>
  state.data !== undefined &&
  observers.some(
    ({ options: { refetchInterval: period } }) =>
      period && state.dataUpdatedAt + (typeof period === "number" ? period : 0) + GRACE_MS < untilMs,
  );

/**
 * Nothing is polled for a hidden tab or a page that was left. On return, this dims the page until every outdated answer
 * has been refreshed.
 */
export function CatchingUp(): ReactNode {
  const [path] = useLocation();
  const returnedAtMs = useMemo(Date.now, [path, useDocumentVisibility()]);
  const behind = useIsFetching({ predicate: (query) => missedPolls(query, returnedAtMs) }) > 0;
  // While the console is unreachable, the banner already says that the page is out of date.
  if (!useConnected() || !behind) return null;
  return (
    <div className={classes.veil}>
      <span role="status">
        <Loader size={14} color="gray" />
        Catching up. What you see is from earlier.
      </span>
    </div>
  );
}
