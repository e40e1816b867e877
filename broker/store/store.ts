import type { FrameSummary } from "../../shared/analysis/summary.ts";
import type { StoreUsage } from "../../shared/api/console.ts";
import type { BuildEndings, EndingsQuery } from "../../shared/api/endings.ts";
import type { ListedSession, Session, SessionDetail, SessionLabels, SessionQuery } from "../../shared/api/sessions.ts";
import type { Manifest } from "../../shared/kinds/manifest.ts";
import type { Status } from "../../shared/kinds/status.ts";
import type { Message, Publish, Range, StoredMessage } from "../../shared/protocol/message.ts";
import type { UpKind } from "../../shared/protocol/registry.ts";
import type { DeviceKey, SessionKey } from "../../shared/protocol/topics.ts";
import type { Placed } from "../../shared/timeline/entry.ts";
import type { StoredAssets } from "./assets.ts";
import type { Backlog, Change, Checkpoint, FollowedKinds } from "./changes.ts";
import type { Intake } from "./intake.ts";
import type { SummaryPage } from "./summary-page.ts";

/** What the console understood of a readable `up` message. Its value may be only its kind's `outline`. */
export interface Reading {
  key: SessionKey;
  /** Its `game/device`. */
  path: string;
  placed: Placed;
  /** When its session began, if the host's clock has been set since its last message. */
  startedAt?: number;
  /** The earlier message that this one corrects (see `placed.corrects`), at its new `t`. */
  corrected?: Message;
}

export interface LateWrite {
  /** Counted in the backlog until it is written. */
  bytes: number;
  /** It must resolve, and within a bounded time. Without it, the write only waits for its turn. */
  ready?: Promise<void>;
  write(): void;
}

export interface MessageQuery extends Range {
  /** An MQTT filter. Without one, every topic matches, `$` topics too. */
  filter?: string;
  /** Only this session's messages; `from` and `to` are then session milliseconds, not Unix ones. */
  session?: SessionKey;
  /** Leaves out imported messages. */
  liveOnly?: boolean;
  /** Leave out what was stored before and after these messages. */
  firstId?: number;
  lastId?: number;
  /** Only those that come before this message in the order of arrival, whatever the host's clock said meanwhile. */
  before?: Pick<StoredMessage, "time" | "id">;
  newestFirst?: boolean;
  limit?: number;
}

/** `session` is a whole session id. `running` has the paths of the sessions that run, for a search by `ending`. */
export type SessionSearch = SessionQuery & { session?: string; running?: readonly string[] };

export interface WindowQuery extends Range {
  kinds?: readonly UpKind[];
}

/** If devices have more than `past` topics, about `size` of those are listed. */
export interface DeviceSample {
  past: number;
  size: number;
}

export interface TopicTotals {
  topic: string;
  messages: number;
  bytes: number;
  /** The topic's first and last arrival, in Unix milliseconds. Trimming and deleting do not move them. */
  firstTime: number;
  lastTime: number;
}

export type TopicSpan = Pick<TopicTotals, "topic" | "firstTime" | "lastTime">;

export interface TableQuery {
  prefix?: string;
  /** Begins past this key. */
  after?: string;
  reverse?: boolean;
  limit?: number;
}

/** Durable values by key, for the console's own state. Values may hold `Uint8Array`s. Never trimmed. */
export interface Table<T> {
  get(key: string): Promise<T | undefined>;
  /** In order of key. A list of hundreds may also show writes made while it is read. */
  list(query?: TableQuery): Promise<[key: string, value: T][]>;
  /** The same in pages, for a table that is too large to hold. */
  pages(query?: TableQuery): AsyncIterable<[key: string, value: T][]>;
  /**
   * `getNow` and `listNow` block the thread until the store answers, which takes up to one commit. They are for state
   * that is needed seldom but at once, such as that of a returning device. Ask for many keys in one call.
   */
  getNow(keys: readonly string[]): (T | undefined)[];
  listNow(prefix: string): [key: string, value: T][];
  /** Durable once `committed` resolves, as is `delete`. */
  put(key: string, value: T): void;
  delete(key: string): void;
}

/** What the store reads of a value in the table `devices`, to list and count devices without loading them. */
export interface ListedDevice extends DeviceKey {
  clock: { lastSeen: number };
  status?: Status;
  manifest?: Manifest;
}

/** A device's place in the list of all, which begins with the one seen last. */
export interface DevicePlace {
  path: string;
  lastSeen: number;
}

export interface DeviceQuery {
  game?: string;
  /** Lower-case words, each of which must be in the device's `deviceText`. */
  words?: string[];
  /** Only those whose last status was online. */
  saidOnline?: boolean;
  after?: DevicePlace;
  /** About how many the caller will take. */
  expected?: number;
}

/** The devices of a game that have the same build, tags and manifest. `sample` is the path of one. */
export interface Cohort {
  game: string;
  count: number;
  sample: string;
}

/** The tables of the retained messages of devices that are away, by topic. */
export type ShelfName = "shelf-up" | "shelf-down";

export interface Shelved {
  message: Publish;
  bytes: number;
  /** When its device was last seen, in Unix milliseconds. */
  awayAt: number;
}

/**
 * The recording, its catalogue and the console's tables.
 *
 * Writes return at once and are committed in the order of the calls; those made in one synchronous run
 * share a commit. A read reflects every write made before it. Long reads come in batches, in flat memory,
 * and never hold up a commit for long.
 */
export type SessionBrief = Pick<Session, "missing" | "errors" | "kinds" | "holding">;

export interface Store {
  /** Records a live message and returns its id. `reading` is given for a readable `up` message. */
  append(message: Message, reading?: Reading): number;
  /** Calls `write` before the next commit closes and before any later read, so that its writes count as made now. */
  beforeCommit(write: () => void): void;
  /**
   * Makes the next commit wait for a write that cannot be made yet. Later commits and reads wait behind it. Late writes
   * are made in the order of these calls, and what one writes belongs to the commit that it held.
   */
  holdCommit(late: LateWrite): void;
  /** Resolves once every write so far is synced. On a full disk it waits for room. One commit has one promise. */
  committed(): Promise<void>;
  /** Bytes written but not yet committed or indexed. Sources slow down while this is high. */
  readonly backlogBytes: number;
  /** Bytes being compacted right now. That is routine, so they do not count as backlog. */
  readonly compactingBytes: number;
  /** The id of the last message, live or imported; 0 in a new store. */
  readonly lastId: number;

  /** Empty, unless this data folder began as a copy of another. */
  readonly identity: string;
  /** Records that the host's clock was set back to this time, after the last message so far. */
  noteSetback(time: number): void;

  /**
   * Starts one import, which waits for earlier ones to end. Identical messages are counted over all its batches. One
   * within `nearMs` of an equal live message is taken to be that one.
   */
  beginImport(nearMs?: number): {
    /** Stores those that the recording lacks, with their own times, and resolves to how many those were. */
    add(batch: { message: Message; reading?: Reading }[]): Promise<number>;
    /** Resolves once all is committed. Call it after a failure too. */
    end(): Promise<void>;
  };

  /**
   * The raw recording in order of arrival, with imports by their times. It ends with what was stored when it began. It
   * includes what is trimmed or deleted meanwhile, or else throws an error that says what is missing. A long search
   * yields an empty batch now and then, so that its reader can cancel it.
   */
  messages(query: MessageQuery): AsyncIterable<StoredMessage[]>;
  /** Describes which of a query's messages were lost to damage, including any that a read has just skipped. */
  losses(query: MessageQuery): Promise<string[]>;
  /** The live messages with a greater id, in order of id. */
  after(id: number): AsyncIterable<StoredMessage[]>;
  /** All that has become of the sessions since a checkpoint: messages, imports, labels and removals. */
  changes(kinds: FollowedKinds, from?: Checkpoint): AsyncIterable<Change[]>;
  changeBacklog(kinds: FollowedKinds, from?: Checkpoint): Promise<Backlog>;
  /**
   * What a `Timeline` needs to answer for a range of session time, `to` included: per kind, the readable messages
   * in it, and before it those back to the last one that stands alone. Each `seq` comes once, in no set order.
   */
  window(key: SessionKey, query: WindowQuery): AsyncIterable<StoredMessage[]>;
  /** Like `window`, as blocks for `readBlock`, for a caller that passes them on unread. */
  windowBlocks(key: SessionKey, query: WindowQuery): AsyncIterable<Uint8Array>;
  /** The `reported` messages of the matching sessions that have frames, likewise, one session after another. */
  configBlocks(query: SessionQuery): AsyncIterable<Uint8Array>;
  /** Every topic in the recording that matches, as of the call. */
  topics(filter?: string, sample?: DeviceSample): Promise<TopicTotals[]>;
  /** The last message of each topic that arrived at or before a Unix time. It is sought within the topic's span. */
  latest(topics: readonly TopicSpan[], time?: number): AsyncIterable<StoredMessage[]>;

  sessions(query: SessionSearch): Promise<Session[]>;
  session(key: SessionKey): Promise<SessionDetail | undefined>;
  /** Every session that matches, in pages, for a caller that passes them on and marks those that are `running`. */
  sessionPages(query: SessionSearch): AsyncIterable<ListedSession[]>;
  countEndings(query: EndingsQuery, running: readonly string[]): Promise<BuildEndings[]>;
  /** Many sessions for the price of one call, in the order of the keys. */
  sessionsByKey(keys: readonly SessionKey[]): Promise<(Session | undefined)[]>;
  /** The same with only what a device's row shows, which is several times quicker. */
  sessionBriefs(keys: readonly SessionKey[]): Promise<(SessionBrief | undefined)[]>;
  /** One for each second of the range that has frames, in order. They outlast the frames in retention. */
  summaries(key: SessionKey, range: Range): Promise<FrameSummary[]>;
  /** Like `summaries`, in pages of up to 1,200, for a caller that passes them on unread. */
  summaryPages(key: SessionKey, range: Range): AsyncIterable<SummaryPage>;
  labelSession(key: SessionKey, labels: Partial<SessionLabels>): Promise<void>;
  deleteSession(key: SessionKey): Promise<void>;

  /** The devices that match, as they were last saved, in pages. A page may be empty. */
  findDevices(query: DeviceQuery): AsyncIterable<DevicePlace[]>;
  /** The paths of all devices, or of a game's, in order of name and in pages. */
  deviceNames(game?: string): AsyncIterable<string[]>;
  cohorts(game?: string): Promise<Cohort[]>;
  /** How many devices each game has. */
  deviceCounts(): Promise<Map<string, number>>;
  /** Deletes the messages of the devices that are longest away, until the shelf holds no more than this. */
  trimShelf(name: ShelfName, maxBytes: number): Promise<void>;

  readonly assets: StoredAssets;
  table<T>(name: string): Table<T>;
  usage(): StoreUsage;
  /** How much each game has lately added to the store. */
  intake(): Promise<Intake>;
  /** A consistent copy of the database file, as the pieces that `writeBackup` puts together. */
  backup(): AsyncIterable<Uint8Array>;
  /** Commits what is waiting, and frees the data folder. */
  close(): Promise<void>;
}
