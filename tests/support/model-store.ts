import { BlockWriter } from "../../broker/store/block.ts";
import type { Reading, Store, Table, TableQuery, TopicTotals } from "../../broker/store/store.ts";
import { type FrameSummary, mergeSummaries, summarise } from "../../shared/analysis/summary.ts";
import type { SessionDetail, SessionLabels } from "../../shared/api/sessions.ts";
import { topicMatcher } from "../../shared/protocol/filters.ts";
import type { Message, Range, StoredMessage } from "../../shared/protocol/message.ts";
import { upKinds } from "../../shared/protocol/registry.ts";
import { parseTopic, type SessionKey, sessionPath } from "../../shared/protocol/topics.ts";
import type { Entry } from "../../shared/timeline/entry.ts";
import { Timeline } from "../../shared/timeline/timeline.ts";

interface Row {
  message: StoredMessage;
  reading?: Reading;
  imported: boolean;
  key?: SessionKey;
  path?: string;
}

const within = (value: number, { from = -Infinity, to = Infinity }: Range): boolean => value >= from && value < to;

async function* batch(rows: Row[]): AsyncIterable<StoredMessage[]> {
  if (rows.length > 0) yield rows.map((row) => row.message);
}

/** The plainest store that keeps the interface's promises, in memory. Tests hold the real one against it. */
export function modelStore(): Store {
  let rows: Row[] = [];
  let lastId = 0;
  const labels = new Map<string, Partial<SessionLabels>>();
  const deleted = new Set<string>();
  const tables = new Map<string, Map<string, unknown>>();
  const inOrder = (): Row[] => rows.toSorted((a, b) => a.message.time - b.message.time);
  const ofSession = (key: SessionKey): Row[] => rows.filter((row) => row.path === sessionPath(key));
  const matching = (filter?: string): Row[] => {
    const matches = filter === undefined ? () => true : topicMatcher(filter);
    return inOrder().filter((row) => matches(row.message.topic));
  };
  function add(message: Message, reading: Reading | undefined, imported: boolean): number {
    const parts = parseTopic(message.topic);
    const key = parts && message.session ? { ...parts, session: message.session } : undefined;
    rows.push({ message: { ...message, id: ++lastId }, reading, imported, key, path: key && sessionPath(key) });
    return lastId;
  }
  function timelineOf(key: SessionKey): Timeline {
    const timeline = new Timeline();
    for (const { message, reading } of ofSession(key)) if (reading) timeline.add({ ...reading.placed, id: message.id });
    return timeline;
  }
  function detail(key: SessionKey): SessionDetail | undefined {
    const own = ofSession(key);
    if (own.length === 0) return undefined;
    const imported = own.every((row) => row.imported);
    const beginsLate = own.some((row) => row.message.inForce) || deleted.has(sessionPath(key));
    const timeline = timelineOf(key);
    const gaps = upKinds.flatMap((kind) => {
      const counted = (timeline.range(kind) as Entry[]).filter((entry) => entry.seq !== undefined);
      return counted
        .sort((a, b) => (a.seq ?? 0) - (b.seq ?? 0))
        .flatMap((entry, i) => {
          const fromSeq = (counted[i - 1]?.seq ?? -1) + 1;
          const count = (entry.seq ?? 0) - fromSeq;
          return count > 0 && !(beginsLate && i === 0)
            ? [{ kind, fromT: counted[i - 1]?.endT ?? 0, toT: entry.t, fromSeq, count }]
            : [];
        });
    });
    const status = timeline
      .range("status")
      .sort((a, b) => a.t - b.t || a.id - b.id)
      .findLast((entry) => entry.value.online)?.value;
    const inForceIds = new Set(own.flatMap(({ message }) => (message.inForce ? message.id : [])));
    const entries = upKinds.flatMap((kind) => timeline.range(kind) as Entry[]);
    const firstT = Math.min(timeline.endT, ...entries.flatMap(({ id, t }) => (inForceIds.has(id) ? [] : t)));
    const inForceTs = entries.flatMap(({ id, t }) => (inForceIds.has(id) ? t : []));
    return {
      fromT: !beginsLate ? 0 : inForceTs.length > 0 ? Math.min(firstT, Math.max(...inForceTs)) : firstT,
      ...{ game: key.game, device: key.device, session: key.session, name: "", note: "", pinned: false },
      ...labels.get(sessionPath(key)),
      startedAt: own.reduce((min, { message }) => Math.min(min, message.time - (message.t ?? 0)), Infinity),
      durationMs: timeline.endT,
      missing: gaps.reduce((sum, gap) => sum + gap.count, 0),
      errors: timeline.range("event").filter((entry) => entry.value.level === "error").length,
      messages: own.length,
      bytes: own.reduce((sum, row) => sum + row.message.payload.length, 0),
      kinds: upKinds.filter((kind) => timeline.range(kind).length > 0),
      ...{ build: status?.build, platform: status?.platform, tags: status?.tags ?? [] },
      ...{ imported, gaps, trimmed: [], reports: [] },
      pauses: timeline
        .range("profile")
        .flatMap((entry) => entry.value.pauses)
        .sort((a, b) => a.t - b.t),
    };
  }
  const identity = (m: Message): string => JSON.stringify([m.time, m.topic, Buffer.from(m.payload).toString("base64")]);
  return {
    append: (message, reading) => add(message, reading, false),
    committed: () => new Promise((resolve) => setImmediate(resolve)),
    backlogBytes: 0,
    compactingBytes: 0,
    beforeCommit: queueMicrotask,
    holdCommit() {
      throw new Error("The model holds no commits. Test readers on the real store.");
    },
    get lastId() {
      return lastId;
    },
    beginImport() {
      const known = new Map<string, number>();
      for (const { message } of rows) known.set(identity(message), (known.get(identity(message)) ?? 0) + 1);
      return {
        add: async (items) =>
          items.filter(({ message, reading }) => {
            const left = known.get(identity(message)) ?? 0;
            known.set(identity(message), left - 1);
            return left <= 0 && add(message, reading, true);
          }).length,
        end: async () => {},
      };
    },
    messages({ filter, session, liveOnly, newestFirst, limit, ...range }) {
      const found = matching(filter).filter(
        ({ message, imported, path }) =>
          !(liveOnly && imported) &&
          (session ? path === sessionPath(session) && within(message.t ?? 0, range) : within(message.time, range)),
      );
      return batch((newestFirst ? found.reverse() : found).slice(0, limit));
    },
    after: (id) => batch(rows.filter((row) => !row.imported && row.message.id > id)),
    async *windowBlocks(key, query) {
      const writer = new BlockWriter();
      for await (const messages of this.window(key, query)) {
        for (const message of messages) writer.add(message, message.id);
        yield writer.finish();
      }
    },
    window(key, { from = -Infinity, to = Infinity, kinds = upKinds }) {
      const timeline = timelineOf(key);
      const needed = kinds.flatMap((kind) => [...timeline.chainAt(kind, from), ...timeline.range(kind, from)]);
      const ids = new Set(needed.filter((entry) => entry.t <= to).map((entry) => entry.id));
      return batch(rows.filter((row) => ids.has(row.message.id)));
    },
    async topics(filter) {
      const totals = new Map<string, TopicTotals>();
      for (const { topic, time, payload } of matching(filter).map((row) => row.message)) {
        const { messages = 0, bytes = 0, firstTime = time } = totals.get(topic) ?? {};
        totals.set(topic, { topic, messages: messages + 1, bytes: bytes + payload.length, firstTime, lastTime: time });
      }
      return [...totals.values()];
    },
    latest(topics, time = Infinity) {
      const names = new Set(topics.map(({ topic }) => topic));
      const arrived = matching(undefined).filter(({ message }) => names.has(message.topic) && message.time <= time);
      return batch([...new Map(arrived.map((row) => [row.message.topic, row])).values()]);
    },
    async sessions({ game, device, offset = 0, limit = Infinity }) {
      const keys = new Map(rows.flatMap((row) => (row.key ? [[row.path, row.key]] : [])));
      return [...keys.values()]
        .filter((key) => (game ?? key.game) === key.game && (device ?? key.device) === key.device)
        .flatMap((key) => detail(key) ?? [])
        .sort((a, b) => b.startedAt - a.startedAt)
        .slice(offset, offset + limit);
    },
    session: async (key) => detail(key),
    sessionsByKey: async (keys) => keys.map(detail),
    async summaries(key, range) {
      const seconds = new Map<number, FrameSummary>();
      for (const entry of timelineOf(key).range("profile")) {
        for (const summary of summarise(entry.value)) {
          const known = seconds.get(summary.t);
          seconds.set(summary.t, known ? mergeSummaries(known, summary) : summary);
        }
      }
      return [...seconds.values()].filter((summary) => within(summary.t, range)).sort((a, b) => a.t - b.t);
    },
    async labelSession(key, given) {
      if (detail(key)) labels.set(sessionPath(key), { ...labels.get(sessionPath(key)), ...given });
    },
    async deleteSession(key) {
      rows = rows.filter((row) => row.path !== sessionPath(key));
      labels.delete(sessionPath(key));
      deleted.add(sessionPath(key));
    },
    table<T>(name: string): Table<T> {
      const values = (tables.get(name) ?? new Map()) as Map<string, T>;
      tables.set(name, values);
      const list = ({ prefix = "", after, reverse, limit }: TableQuery = {}): [string, T][] => {
        const isAhead = (key: string): boolean => after === undefined || (reverse ? key < after : key > after);
        const found = [...values]
          .filter(([key]) => key.startsWith(prefix) && isAhead(key))
          .sort(([a], [b]) => (a < b ? -1 : 1));
        return structuredClone((reverse ? found.reverse() : found).slice(0, limit));
      };
      return {
        get: async (key) => structuredClone(values.get(key)),
        getNow: (keys) => keys.map((key) => structuredClone(values.get(key))),
        list: async (query) => list(query),
        listNow: (prefix) => list({ prefix }),
        async *pages(query) {
          yield list(query);
        },
        put: (key, value) => void values.set(key, structuredClone(value)),
        delete: (key) => void values.delete(key),
      };
    },
    usage: () => ({ bytes: 0, maxBytes: 1, messages: rows.length, state: "ok" }),
    async *summaryPages(key, range) {
      yield [JSON.stringify(await this.summaries(key, range))];
    },
    async *sessionPages(query) {
      yield (await this.sessions(query)).map((session) => ({ ...session, ending: "unknown" }));
    },
    // The model has no lists. What needs them is tested on the real store.
    async *findDevices() {},
    cohorts: async () => [],
    countEndings: async () => [],
    deviceCounts: async () => new Map(),
    trimShelf: async () => {},
    identity: "",
    noteSetback() {},
    async *backup() {},
    close: async () => {},
  };
}
