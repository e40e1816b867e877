import type { Span } from "../../shared/analysis/span.ts";
import type { SessionQuery } from "../../shared/api/sessions.ts";
import { encodeRecords } from "../../shared/protocol/records.ts";
import type { SessionKey } from "../../shared/protocol/topics.ts";
import { findSession } from "../fleet/twin-reader.ts";
import type { Store, WindowQuery } from "../store/store.ts";

/** All that the console itself does for an analysis: it passes stored bytes on, unread. */
export const storeStreams = (store: Store) => ({
  async *window(key: SessionKey, query: WindowQuery) {
    // One buffer crosses to the other process far faster than thousands of objects.
    for await (const messages of store.window(key, query)) yield encodeRecords(messages);
  },
  summaries: (key: SessionKey, span: Span) => store.summaryPages(key, span),
  async *session(key: SessionKey) {
    yield await findSession(store, key);
  },
  async *sessions(query: SessionQuery) {
    yield await store.sessions(query);
  },
});

export type StoreStreams = ReturnType<typeof storeStreams>;
