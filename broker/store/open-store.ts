import { deserialize, serialize } from "node:v8";
import type { Limits } from "../../shared/protocol/limits.ts";
import type { StoredMessage } from "../../shared/protocol/message.ts";
import { sessionPath } from "../../shared/protocol/topics.ts";
import type { Problems } from "../problems.ts";
import { StoredAssets } from "./assets.ts";
import { readBlock } from "./block.ts";
import { importsThrough } from "./imports.ts";
import type { Store, Table, TableQuery } from "./store.ts";
import { summariesIn } from "./summary-page.ts";
import { fromColumns, toColumns } from "./topic-columns.ts";
import { WorkerLink } from "./worker-link.ts";
import { type Entry, INTERRUPTED } from "./worker-protocol.ts";

export interface StoreOptions {
  dataDir: string;
  limits: Limits;
  problems: Problems;
  /** Added to each commit, to measure the console as it would run on a slower disk. */
  commitDelayMs?: number;
}

async function* decoded(blocks: AsyncIterable<Uint8Array>): AsyncIterable<StoredMessage[]> {
  for await (const block of blocks) yield readBlock(block).map((record) => record.toMessage());
}

async function joined<Part, Item>(parts: AsyncIterable<Part>, itemsOf: (part: Part) => Item[]): Promise<Item[]> {
  const items: Item[] = [];
  for await (const part of parts) for (const item of itemsOf(part)) items.push(item);
  return items;
}

/** A read that resumes where it was if a repair of the store interrupts it. */
async function* resumed<Query, Page>(
  query: Query,
  read: (rest: Query) => AsyncIterable<Page>,
  past: (rest: Query, page: Page) => Query,
): AsyncIterable<Page> {
  let rest = query;
  try {
    for await (const page of read(query)) {
      rest = past(rest, page);
      yield page;
    }
  } catch (error) {
    if ((error as Error).message !== INTERRUPTED) throw error;
    yield* resumed(rest, read, past);
  }
}

function tableThrough<T>(link: WorkerLink, table: string): Table<T> {
  const decode = (entries: Entry[]) => entries.map(([key, value]): [string, T] => [key, deserialize(value)]);
  const past = (rest: TableQuery, page: Entry[]): TableQuery => ({
    ...rest,
    after: page.at(-1)?.[0],
    limit: (rest.limit ?? Infinity) - page.length,
  });
  async function* pages(query: TableQuery = {}): AsyncIterable<[string, T][]> {
    for await (const page of resumed(query, (rest) => link.read("tableList", table, rest), past)) yield decode(page);
  }
  return {
    async get(key) {
      const value = await link.call("tableGet", table, key);
      return value && deserialize(value);
    },
    list: (query) => joined(pages(query), (page) => page),
    pages,
    getNow(keys) {
      const found = link.readNow({ table, keys });
      return keys.map((key) => found.get(key)).map((value) => value && deserialize(value));
    },
    listNow: (prefix) => decode([...link.readNow({ table, prefix })].sort(([a], [b]) => (a < b ? -1 : 1))),
    put: (key, value) => link.commits.writeTable([table, key, serialize(value)]),
    delete: (key) => link.commits.writeTable([table, key]),
  };
}

/** Rejects with one clear line if the folder is unwritable, in use, or from a later release. */
export async function openStore({ dataDir, limits, problems, commitDelayMs = 0 }: StoreOptions): Promise<Store> {
  const link = await WorkerLink.start({ dataDir, limits, commitDelayMs }, problems);
  const assets = new StoredAssets(link);
  const summaryPages: Store["summaryPages"] = (key, range) => link.read("summaries", sessionPath(key), range);
  return {
    append(message, reading) {
      link.commits.block().add(message, link.lastId + 1, reading?.placed, undefined, reading?.startedAt);
      if (reading?.placed.kind === "asset") assets.emit("written");
      return ++link.lastId;
    },
    beforeCommit: (write) => link.commits.beforeCommit(write),
    holdCommit: (late) => link.commits.holdCommit(late),
    committed: () => link.commits.committed(),
    get backlogBytes() {
      return link.commits.uncommittedBytes + link.status.waitingBytes;
    },
    get compactingBytes() {
      return link.status.compactingBytes;
    },
    get lastId() {
      return link.lastId;
    },
    identity: link.identity,
    // It fails only once the store has closed.
    noteSetback: (time) => void link.call("noteSetback", link.lastId, time).catch(() => {}),
    beginImport: importsThrough(link, assets),

    messages: (query) => decoded(link.read("messages", query)),
    losses: (query) => link.call("losses", query),
    after: (id) => decoded(link.read("after", id)),
    changes: (kinds, from) => link.read("changes", kinds, from),
    changeBacklog: (kinds, from) => link.call("changeBacklog", kinds, from),
    window: (key, query) => decoded(link.read("window", key, query)),
    windowBlocks: (key, query) => link.read("window", key, query),
    configBlocks: (query) => link.read("configs", query),
    topics: (filter, sample) => joined(link.read("topics", filter, link.lastId, sample), fromColumns),
    latest: (topics, time = Infinity) => decoded(link.read("latest", toColumns(topics), time)),

    sessions: (query) => joined(link.read("sessions", query), (part) => part),
    sessionPages: (query) => link.read("sessions", query),
    countEndings: (query, running) => link.call("countEndings", query, running),
    session: (key) => link.call("session", sessionPath(key)),
    sessionsByKey: (keys) => joined(link.read("sessionsByPath", keys.map(sessionPath)), (part) => part),
    sessionBriefs: (keys) => joined(link.read("sessionBriefs", keys.map(sessionPath)), (part) => part),
    summaries: (key, range) => joined(summaryPages(key, range), summariesIn),
    summaryPages,
    labelSession: (key, labels) => link.call("labelSession", sessionPath(key), labels),
    deleteSession: (key) => link.call("deleteSession", sessionPath(key)),

    findDevices: (query) =>
      resumed(
        query,
        (rest) => link.read("findDevices", rest),
        (rest, page) => ({ ...rest, after: page.at(-1) ?? rest.after }),
      ),
    deviceNames: (game) =>
      resumed<string | undefined, string[]>(
        undefined,
        (after) => link.read("deviceNames", game, after),
        (after, page) => page.at(-1) ?? after,
      ),
    cohorts: (game) => joined(link.read("cohorts", game), (part) => part),
    intake: () => link.call("intake"),
    deviceCounts: () => link.call("deviceCounts"),
    trimShelf: (name, maxBytes) => link.call("trimShelf", name, maxBytes),

    assets,
    table: (name) => tableThrough(link, name),
    usage: () => link.status.usage,
    backup: () => link.read("backup"),
    close: () => link.close(),
  };
}
