import { type Span, spanOf } from "../../shared/analysis/span.ts";
import type { SessionQuery } from "../../shared/api/sessions.ts";
import type { CodeFunction } from "../../shared/kinds/profile/code-run.ts";
import type { SessionKey } from "../../shared/protocol/topics.ts";
import type { Core } from "../feature.ts";
import { findSession } from "../fleet/twin-reader.ts";
import type { WindowQuery } from "../store/store.ts";

/** Commits wait while the store reads these. */
const SESSIONS_AT_ONCE = 16;

/** All that the console itself does for an analysis: it passes stored bytes on, unread. */
export const consoleFunctions = ({ store, sourceMaps }: Pick<Core, "store" | "sourceMaps">) => ({
  window: (key: SessionKey, query: WindowQuery) => store.windowBlocks(key, query),
  /** The blocks of `reported` of each of many sessions, a few sessions at a time. */
  async *reported(keys: SessionKey[]) {
    const blocksOf = async (key: SessionKey): Promise<Uint8Array[]> => {
      const blocks: Uint8Array[] = [];
      for await (const block of store.windowBlocks(key, { ...spanOf(), kinds: ["reported"] })) blocks.push(block);
      return blocks;
    };
    for (let at = 0; at < keys.length; at += SESSIONS_AT_ONCE)
      yield await Promise.all(keys.slice(at, at + SESSIONS_AT_ONCE).map(blocksOf));
  },
  summaries: (key: SessionKey, span: Span) => store.summaryPages(key, span),
  session: (key: SessionKey) => findSession(store, key),
  sessions: (query: SessionQuery) => store.sessions(query),
  async originals(key: SessionKey, ran: CodeFunction[]) {
    const { game, build } = await findSession(store, key);
    return build ? sourceMaps.functions({ game, build }, ran) : ran;
  },
});

export type ConsoleFunctions = ReturnType<typeof consoleFunctions>;
