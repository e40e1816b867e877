import type { UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import { ApiError } from "../../../shared/api/endpoint.ts";
import { getSession, listSessions, type SessionDetail } from "../../../shared/api/sessions.ts";
import { type DeviceKey, sessionPath } from "../../../shared/protocol/topics.ts";
import { useApi } from "../../data/api.ts";

/** The page polls, since the console announces neither a change of presence nor backlog for a past session. */
export const POLL_MS = 2000;

/** `gone` stays true through the next refetch, which clears the query's error. */
function useDetail({ game, device }: DeviceKey, session: string | undefined) {
  const params = { game, device, session: session ?? "" };
  // `forget`, because the cursor starts at the session's end, and an answer from an earlier visit has an old end.
  const detail = useApi(
    getSession,
    { params },
    { forget: true, enabled: session !== undefined, refetchInterval: POLL_MS },
  );
  const [missing, setMissing] = useState<string>();
  const notFound = detail.error instanceof ApiError && detail.error.status === 404;
  const gone = notFound || (missing === sessionPath(params) && !detail.isSuccess);
  if (gone !== (missing === sessionPath(params))) setMissing(gone ? sessionPath(params) : undefined);
  return { detail, gone };
}

/**
 * The session that a page shows. With `orLatest`, the device's latest session replaces one that is not in the
 * recording. `none` means that there is nothing to show.
 */
export function useShownSession(
  key: DeviceKey,
  wanted: string | undefined,
  orLatest: boolean,
): { detail: UseQueryResult<SessionDetail>; none: boolean } {
  const first = useDetail(key, wanted);
  const fallsBack = orLatest && (wanted === undefined || first.gone);
  const listed = useApi(
    listSessions,
    { query: { ...key, limit: 1 } },
    { enabled: fallsBack, forget: true, stamp: `${fallsBack}` },
  );
  const latest = useDetail(key, fallsBack ? listed.data?.[0]?.session : undefined);
  if (!fallsBack) return { detail: first.detail, none: first.gone };
  return { detail: latest.detail, none: listed.data?.length === 0 };
}
