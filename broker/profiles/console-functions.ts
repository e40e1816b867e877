import type { Span } from "../../shared/analysis/span.ts";
import type { SessionQuery } from "../../shared/api/sessions.ts";
import type { CodeFunction } from "../../shared/kinds/profile/code-run.ts";
import type { SessionKey } from "../../shared/protocol/topics.ts";
import type { Core } from "../feature.ts";
import { findSession } from "../fleet/twin-reader.ts";
import type { WindowQuery } from "../store/store.ts";

/** All that the console itself does for an analysis: it passes stored bytes on, unread. */
export const consoleFunctions = ({ store, sourceMaps }: Pick<Core, "store" | "sourceMaps">) => ({
  window: (key: SessionKey, query: WindowQuery) => store.windowBlocks(key, query),
  configs: (query: SessionQuery) => store.configBlocks(query),
  summaries: (key: SessionKey, span: Span) => store.summaryPages(key, span),
  session: (key: SessionKey) => findSession(store, key),
  sessions: (query: SessionQuery) => store.sessions(query),
  sessionsByKey: (keys: SessionKey[]) => store.sessionsByKey(keys),
  async originals(key: SessionKey, ran: CodeFunction[]) {
    const { game, build } = await findSession(store, key);
    return build ? sourceMaps.functions({ game, build }, ran) : ran;
  },
});

export type ConsoleFunctions = ReturnType<typeof consoleFunctions>;
