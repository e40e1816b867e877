import type { Span } from "../../shared/analysis/span.ts";
import type { SessionQuery } from "../../shared/api/sessions.ts";
import type { SessionKey } from "../../shared/protocol/topics.ts";
import { findSession } from "../fleet/twin-reader.ts";
import type { Store, WindowQuery } from "../store/store.ts";

/** All that the console itself does for an analysis: it passes stored bytes on, unread. */
export const storeStreams = (store: Store) => ({
  window: (key: SessionKey, query: WindowQuery) => store.windowBlocks(key, query),
  summaries: (key: SessionKey, span: Span) => store.summaryPages(key, span),
  async *session(key: SessionKey) {
    yield await findSession(store, key);
  },
  async *sessions(query: SessionQuery) {
    yield await store.sessions(query);
  },
});

export type StoreStreams = ReturnType<typeof storeStreams>;
