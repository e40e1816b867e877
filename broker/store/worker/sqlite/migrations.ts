import { DamageError } from "../damage/checks.ts";
import type { Database } from "./database.ts";

/**
 * Step N takes a store from format N to format N + 1. A released step never changes, and none drops a
 * table: where a damaged store has lost its schema, the same steps say on which page each table begins.
 */
export const migrations: readonly string[] = [
  `
  CREATE TABLE journal (id INTEGER PRIMARY KEY, generation INTEGER, storedAt REAL, block BLOB);
  -- The last generation that is wholly compacted, and its last message.
  CREATE TABLE progress (generation INTEGER, lastId INTEGER);
  INSERT INTO progress VALUES (0, 0);

  CREATE TABLE segments (id INTEGER PRIMARY KEY, fromTime REAL, toTime REAL, firstId INTEGER, lastId INTEGER);
  CREATE TABLE chunks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, segment INTEGER, tier INTEGER, storedAt REAL, messages INTEGER, bytes INTEGER,
    fromTime REAL, toTime REAL, firstId INTEGER, lastId INTEGER,
    session TEXT, kind TEXT, fromT REAL, toT REAL, baseT REAL, fromSeq REAL, toSeq REAL,
    lastTopic BLOB, topicHashes BLOB
  );
  CREATE INDEX chunksByTopic ON chunks (segment, lastTopic);
  CREATE INDEX chunksBySession ON chunks (session, kind, fromT, toT) WHERE session IS NOT NULL;
  CREATE INDEX chunksByTier ON chunks (tier);
  CREATE TABLE chunkData (id INTEGER PRIMARY KEY, data BLOB);
  -- The most session time that one chunk spans, which bounds the search for those that reach a moment.
  CREATE TABLE reach (session TEXT, kind TEXT, ms REAL, PRIMARY KEY (session, kind)) WITHOUT ROWID;
  CREATE TABLE tiers (tier INTEGER PRIMARY KEY, messages INTEGER, bytes INTEGER);

  -- A row's generation is the last that it includes, so compaction can be repeated after a crash.
  CREATE TABLE topics (
    topic BLOB PRIMARY KEY, generation INTEGER, messages INTEGER, bytes INTEGER, firstTime REAL, lastTime REAL
  ) WITHOUT ROWID;
  CREATE TABLE sessions (session TEXT PRIMARY KEY, generation INTEGER, state TEXT);
  CREATE TABLE summaries (
    session TEXT, minute INTEGER, generation INTEGER, storedAt REAL, data BLOB, PRIMARY KEY (session, minute, generation)
  );
  CREATE INDEX summariesByAge ON summaries (storedAt);
  CREATE TABLE labels (session TEXT PRIMARY KEY, labels TEXT);
  -- The sessions that are being removed, and those that were.
  CREATE TABLE removals (session TEXT PRIMARY KEY, done INTEGER) WITHOUT ROWID;

  CREATE TABLE entries (name TEXT, key BLOB, value BLOB, PRIMARY KEY (name, key));
  `,
  `
  -- These lists are derived from the sessions and the entries. A row in staleLists has them built again.
  CREATE TABLE staleLists (reason TEXT);
  INSERT INTO staleLists VALUES ('upgrade');
  -- A rank is a time negated, so that the newest comes first. The three figures to sort by are negated too.
  CREATE TABLE sessionList (
    path TEXT PRIMARY KEY, rank REAL, endedAt REAL, durationMs REAL, errors INTEGER, p95Ms REAL, pinned INTEGER,
    build TEXT, tags TEXT, text TEXT, words INTEGER
  ) WITHOUT ROWID;
  CREATE INDEX sessionListByRank ON sessionList (rank);
  CREATE INDEX sessionListByDurationMs ON sessionList (durationMs, rank);
  CREATE INDEX sessionListByErrors ON sessionList (errors, rank);
  CREATE INDEX sessionListByP95Ms ON sessionList (p95Ms, rank);
  CREATE INDEX sessionListBySpan ON sessionList (endedAt + rank) WHERE endedAt + rank > 3600000;
  CREATE INDEX sessionListByPinned ON sessionList (pinned) WHERE pinned = 1;
  CREATE INDEX sessionListByWords ON sessionList (words);
  CREATE INDEX sessionListByBlock ON sessionList (words / 16384, rank);
  CREATE VIRTUAL TABLE sessionListWords USING fts5 (
    text, content = '', contentless_delete = 1, detail = none, tokenize = 'trigram case_sensitive 1'
  );
  CREATE TABLE deviceList (
    path TEXT PRIMARY KEY, rank REAL, cohort INTEGER, online INTEGER, text TEXT, words INTEGER
  ) WITHOUT ROWID;
  CREATE INDEX deviceListByOnline ON deviceList (online) WHERE online = 1;
  CREATE INDEX deviceListByWords ON deviceList (words);
  CREATE INDEX deviceListByBlock ON deviceList (words / 16384, rank);
  CREATE TABLE deviceNames (name TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE VIRTUAL TABLE deviceListWords USING fts5 (
    text, content = '', contentless_delete = 1, detail = none, tokenize = 'trigram case_sensitive 1'
  );
  CREATE INDEX deviceListByRank ON deviceList (rank);
  CREATE INDEX deviceListByCohort ON deviceList (cohort);
  CREATE TABLE cohorts (id INTEGER PRIMARY KEY, game TEXT, devices INTEGER);
  CREATE TABLE shelfList (topic BLOB PRIMARY KEY, shelf TEXT, awayAt REAL, bytes INTEGER) WITHOUT ROWID;
  CREATE INDEX shelfListByAge ON shelfList (shelf, awayAt);
  CREATE TABLE shelves (shelf TEXT PRIMARY KEY, bytes INTEGER) WITHOUT ROWID;

  ALTER TABLE journal ADD checksum INTEGER;
  ALTER TABLE entries ADD checksum INTEGER;
  ALTER TABLE sessions ADD checksum INTEGER;
  CREATE TABLE damage (time REAL, message TEXT, loss TEXT);
  -- The chunks that damage has taken.
  CREATE TABLE losses (
    id INTEGER, tier INTEGER, session TEXT, kind TEXT, fromT REAL, toT REAL, fromTime REAL, toTime REAL,
    lastTopic BLOB, topicHashes BLOB, text TEXT, pastTopic BLOB
  );

  -- The journal's messages of the session up to this id are removed too.
  ALTER TABLE removals ADD lastId INTEGER;
  CREATE INDEX removalsById ON removals (lastId);
  CREATE INDEX removalsToDo ON removals (session) WHERE NOT done;

  -- After the message lastId the host's clock was set back to this time.
  CREATE TABLE setbacks (lastId INTEGER PRIMARY KEY, time REAL);
  -- Where the store was last opened. A copy that is opened elsewhere takes a new identity.
  CREATE TABLE home (identity TEXT, address TEXT, folder TEXT);
  `,
  `
  CREATE TABLE assetFiles (
    id INTEGER PRIMARY KEY AUTOINCREMENT, game TEXT, name TEXT, device TEXT, state TEXT, parts INTEGER, inParts INTEGER,
    received INTEGER DEFAULT 0, bytes INTEGER DEFAULT 0, cause TEXT, storedAt REAL
  );
  CREATE INDEX assetFilesByName ON assetFiles (game, name);
  CREATE INDEX assetFilesByState ON assetFiles (state, storedAt);
  CREATE TABLE assetParts (
    file INTEGER, part INTEGER, headBytes INTEGER, payload BLOB, checksum INTEGER, PRIMARY KEY (file, part)
  );
  -- The session times of the first and last mention, and the id of the last message with one.
  CREATE TABLE assetUses (
    session TEXT, kind TEXT, name TEXT, game TEXT, fromT REAL, toT REAL, lastId INTEGER, PRIMARY KEY (session, kind, name)
  ) WITHOUT ROWID;
  CREATE INDEX assetUsesByName ON assetUses (game, name);
  CREATE INDEX assetUsesByEnd ON assetUses (session, kind, toT);
  `,
  `
  -- What has changed other than by new messages, for the tables that are derived from the recording.
  CREATE TABLE changes (
    id INTEGER PRIMARY KEY, stamp INTEGER, session TEXT, what TEXT, kind TEXT, firstId INTEGER, lastId INTEGER,
    fromT REAL, toT REAL
  );
  `,
  `
  -- How a session ended by its own messages, and when it was last online. Its owner is its game and device.
  ALTER TABLE sessionList ADD owner TEXT;
  ALTER TABLE sessionList ADD fate TEXT;
  ALTER TABLE sessionList ADD onlineAt REAL;
  CREATE INDEX sessionListByOnlineAt ON sessionList (owner, onlineAt);
  INSERT INTO staleLists VALUES ('upgrade');
  `,
  `
  -- The listed sessions that began on a day. None of them began after "last".
  CREATE TABLE endingCounts (
    game TEXT, day REAL, build TEXT, ending TEXT, count INTEGER, last REAL, PRIMARY KEY (game, day, build, ending)
  ) WITHOUT ROWID;
  CREATE INDEX endingCountsEmpty ON endingCounts (count) WHERE count = 0;
  INSERT INTO staleLists VALUES ('upgrade');
  `,
  "CREATE INDEX chunksByKind ON chunks (segment, kind)",
  `
  -- Large messages as they were committed. The id is the first one's. A chunk without a row in chunkData has a bundle.
  CREATE TABLE bundles (id INTEGER PRIMARY KEY, generation INTEGER, checksum INTEGER, block BLOB);
  -- How many bundles were taken out of the block.
  ALTER TABLE journal ADD bundles INTEGER;
  `,
];

/** A format above this is taken to be damage, and not a later release. */
const MOST_FORMAT = 255;

export class LaterFormatError extends Error {}

export function refuseLaterFormat(format: number, latest: number): void {
  if (format > latest && format <= MOST_FORMAT)
    throw new LaterFormatError(`its format is ${format}, and this one reads ${latest}`);
}

/** Each step is one transaction, so a failure or a crash leaves the store whole in the format before it. */
export function migrate(db: Database, steps = migrations): void {
  const format = db.pragma("user_version");
  refuseLaterFormat(format, steps.length);
  if (format < 0 || format > steps.length) throw new DamageError("Its format cannot be read");
  for (const [from, step] of steps.entries()) {
    if (from >= format) db.transaction(() => db.exec(`${step}; PRAGMA user_version = ${from + 1}`), true);
  }
}
