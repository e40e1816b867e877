import { deserialize, serialize } from "node:v8";
import type { Limits } from "../../shared/protocol/limits.ts";
import type { StoredMessage } from "../../shared/protocol/message.ts";
import { sessionPath } from "../../shared/protocol/topics.ts";
import type { Problems } from "../problems.ts";
import { StoredAssets } from "./assets.ts";
import { readBlock } from "./block.ts";
import { importsThrough } from "./imports.ts";
import type { Store, Table, TableQuery } from "./store.ts";
import { StoreClient } from "./store-client.ts";
import { summariesIn } from "./summary-page.ts";
import { fromColumns, toColumns } from "./topic-columns.ts";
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

function tableThrough<T>(client: StoreClient, table: string): Table<T> {
  const decode = (entries: Entry[]) => entries.map(([key, value]): [string, T] => [key, deserialize(value)]);
  const past = (rest: TableQuery, page: Entry[]): TableQuery => ({
    ...rest,
    after: page.at(-1)?.[0],
    limit: (rest.limit ?? Infinity) - page.length,
  });
  async function* pages(query: TableQuery = {}): AsyncIterable<[string, T][]> {
    for await (const page of resumed(query, (rest) => client.read("tableList", table, rest), past)) yield decode(page);
  }
  return {
    async get(key) {
      const value = await client.call("tableGet", table, key);
      return value && deserialize(value);
    },
    list: (query) => joined(pages(query), (page) => page),
    pages,
    getNow(keys) {
      const found = client.readNow({ table, keys });
      return keys.map((key) => found.get(key)).map((value) => value && deserialize(value));
    },
    listNow: (prefix) => decode([...client.readNow({ table, prefix })].sort(([a], [b]) => (a < b ? -1 : 1))),
    put: (key, value) => client.commits.writeTable([table, key, serialize(value)]),
    delete: (key) => client.commits.writeTable([table, key]),
  };
}

/** Rejects with one clear line if the folder is unwritable, in use, or from a later release. */
export async function openStore({ dataDir, limits, problems, commitDelayMs = 0 }: StoreOptions): Promise<Store> {
  const client = await StoreClient.start({ dataDir, limits, commitDelayMs }, problems);
  const assets = new StoredAssets(client);
  const summaryPages: Store["summaryPages"] = (key, range) => client.read("summaries", sessionPath(key), range);
  return {
    append(message, reading) {
      client.commits.block().add(message, client.lastId + 1, reading?.placed, undefined, reading?.startedAt);
      if (reading?.placed.kind === "asset") assets.emit("written");
      return ++client.lastId;
    },
    beforeCommit: (write) => client.commits.beforeCommit(write),
    holdCommit: (late) => client.commits.holdCommit(late),
    committed: () => client.commits.committed(),
    get backlogBytes() {
      return client.commits.uncommittedBytes + client.status.waitingBytes;
    },
    get compactingBytes() {
      return client.status.compactingBytes;
    },
    get lastId() {
      return client.lastId;
    },
    identity: client.identity,
    // It fails only once the store has closed.
    noteSetback: (time) => void client.call("noteSetback", client.lastId, time).catch(() => {}),
    beginImport: importsThrough(client, assets),

    messages: (query) => decoded(client.read("messages", query)),
    losses: (query) => client.call("losses", query),
    after: (id) => decoded(client.read("after", id)),
    changes: (kinds, from) => client.read("changes", kinds, from),
    changeBacklog: (kinds, from) => client.call("changeBacklog", kinds, from),
    window: (key, query) => decoded(client.read("window", key, query)),
    windowBlocks: (key, query) => client.read("window", key, query),
    configBlocks: (query) => client.read("configs", query),
    topics: (filter, sample) => joined(client.read("topics", filter, client.lastId, sample), fromColumns),
    latest: (topics, time = Infinity) => decoded(client.read("latest", toColumns(topics), time)),

    sessions: (query) => joined(client.read("sessions", query), (part) => part),
    sessionPages: (query) => client.read("sessions", query),
    countEndings: (query, running) => client.call("countEndings", query, running),
    session: (key) => client.call("session", sessionPath(key)),
    sessionsByKey: (keys) => joined(client.read("sessionsByPath", keys.map(sessionPath)), (part) => part),
    sessionBriefs: (keys) => joined(client.read("sessionBriefs", keys.map(sessionPath)), (part) => part),
    summaries: (key, range) => joined(summaryPages(key, range), summariesIn),
    summaryPages,
    labelSession: (key, labels) => client.call("labelSession", sessionPath(key), labels),
    deleteSession: (key) => client.call("deleteSession", sessionPath(key)),

    findDevices: (query) =>
      resumed(
        query,
        (rest) => client.read("findDevices", rest),
        (rest, page) => ({ ...rest, after: page.at(-1) ?? rest.after }),
      ),
    deviceNames: (game) =>
      resumed<string | undefined, string[]>(
        undefined,
        (after) => client.read("deviceNames", game, after),
        (after, page) => page.at(-1) ?? after,
      ),
    cohorts: (game) => joined(client.read("cohorts", game), (part) => part),
    intake: () => client.call("intake"),
    deviceCounts: () => client.call("deviceCounts"),
    trimShelf: (name, maxBytes) => client.call("trimShelf", name, maxBytes),

    assets,
    table: (name) => tableThrough(client, name),
    usage: () => client.status.usage,
    backup: () => client.read("backup"),
    close: () => client.close(),
  };
}
