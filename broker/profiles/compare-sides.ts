import { cutBlocks, MIN_FRAMES } from "../../shared/analysis/compare/blocks.ts";
import { compare } from "../../shared/analysis/compare/compare.ts";
import { type Digest, digest, type Group } from "../../shared/analysis/compare/digest.ts";
import { readingOrder } from "../../shared/analysis/compare/reading-order.ts";
import { type NamedSession, parseSide, type Side } from "../../shared/analysis/compare/side.ts";
import { clip, extent, join, type Span, spanOf, within } from "../../shared/analysis/span.ts";
import { SUMMARY_MS } from "../../shared/analysis/summary.ts";
import { ApiError } from "../../shared/api/endpoint.ts";
import type { CompareQuery, Comparison } from "../../shared/api/profiles.ts";
import type { Session, SessionQuery } from "../../shared/api/sessions.ts";
import { sessionKeyOf, sessionPath } from "../../shared/protocol/topics.ts";
import type { DigestCache } from "./digest-cache.ts";
import type { ProfileReader, SessionConfigs } from "./profile-reader.ts";

/** Of a build's or a game's newest sessions. */
const MAX_SEARCHED_SESSIONS = 2000;
/** A comparison of revisions reads up to this many times as many, if it must. */
const MAX_STRETCHES = 5;

/** The frames of one session that belong to a side. */
interface Part {
  session: Session;
  spans: Span[];
}

/** Ranges of one session make one part: they are not independent of each other. */
async function namedParts(reader: ProfileReader, game: string, named: NamedSession[]): Promise<Part[]> {
  const parts = new Map<string, Part>();
  for (const item of named) {
    const path = sessionPath({ game, ...item });
    const { session, spans } = parts.get(path) ?? { session: await reader.session({ game, ...item }), spans: [] };
    parts.set(path, { session, spans: join([...spans, spanOf(item)]) });
  }
  return [...parts.values()];
}

type Filter = Pick<SessionQuery, "game" | "device" | "tag">;

/** Searches the sessions' configs once for both sides of a comparison. */
function revisionFinder(reader: ProfileReader, filter: Filter, wanted: number): (rev: string) => Promise<Part[]> {
  /** Of the newest sessions, and of each older stretch that a side has needed. */
  const stretches: Promise<SessionConfigs[]>[] = [];
  const stretchAt = (at: number): Promise<SessionConfigs[]> => {
    stretches[at] ??= reader.configsOfEach({
      ...filter,
      offset: at * MAX_SEARCHED_SESSIONS,
      limit: MAX_SEARCHED_SESSIONS,
    });
    return stretches[at];
  };
  return async (rev) => {
    // By path, since a session that begins meanwhile moves another into the next stretch.
    const found = new Map<string, Span[]>();
    for (let at = 0; at < MAX_STRETCHES && found.size < wanted; at++) {
      for (const { path, configs } of await stretchAt(at)) {
        const spans = join(configs.filter((config) => config.rev === rev));
        if (spans.length > 0 && (at === 0 || found.size < wanted)) found.set(path, spans);
      }
    }
    const sessions = await reader.sessionsByKey([...found.keys()].map(sessionKeyOf));
    return sessions.flatMap((session) => (session ? { session, spans: found.get(sessionPath(session)) ?? [] } : []));
  };
}

async function buildParts(reader: ProfileReader, filter: Filter, build: string): Promise<Part[]> {
  const sessions = await reader.sessions({ ...filter, build, limit: MAX_SEARCHED_SESSIONS });
  return sessions.map((session) => ({ session, spans: [spanOf()] }));
}

/** Returns the function that finds a side's parts, newest first. */
function partFinder(reader: ProfileReader, game: string, query: CompareQuery): (side: Side) => Promise<Part[]> {
  const filter = { game, device: query.device, tag: query.tag };
  const revisionParts = revisionFinder(reader, filter, query.sessions);
  return async (side) => {
    if (side.by === "session") return namedParts(reader, game, side.sessions);
    const parts = await (side.by === "build" ? buildParts(reader, filter, side.name) : revisionParts(side.name));
    if (parts.length > 0) return parts;
    const narrowed = filter.device || filter.tag ? " on the chosen devices" : "";
    const wanted = side.by === "build" ? "build" : "config revision";
    throw new ApiError(
      404,
      `No session of ${game}${narrowed} has frames of the ${wanted} "${side.name}". Check the name, or record one.`,
    );
  };
}

const isTrimmed = ({ session, spans }: Part): boolean =>
  session.trimmed.some(
    ({ kind, fromT, toT }) => kind === "profile" && clip(spans, { from: fromT, to: toT }).length > 0,
  );

async function bySession(reader: ProfileReader, cache: DigestCache, parts: Part[], most: number): Promise<Group> {
  const sessions: Group["sessions"] = [];
  let trimmed = 0;
  for (const { session, spans } of parts) {
    if (sessions.length === most) break;
    trimmed += Number(isTrimmed({ session, spans }));
    const measure = async (): Promise<Digest> => digest((await reader.analyse(session, spans))[0]);
    const measured = await cache.get(session, spans, measure);
    if (measured.frames >= MIN_FRAMES)
      sessions.push({ device: session.device, platform: session.platform, digest: measured });
  }
  return { sessions, leftOut: parts.length - sessions.length, trimmed };
}

async function byBlock(reader: ProfileReader, { session, spans }: Part): Promise<Group> {
  const seconds = (await reader.seconds(session, extent(spans))).filter(({ t }) => within(spans, t + SUMMARY_MS / 2));
  const [whole, ...blocks] = await reader.analyse(session, spans, cutBlocks(spans, seconds));
  return {
    sessions: [{ device: session.device, digest: digest(whole) }],
    blocks: blocks.filter((block) => block.frames > 0).map(digest),
    leftOut: 0,
    trimmed: Number(isTrimmed({ session, spans })),
  };
}

export async function compareSides(
  reader: ProfileReader,
  cache: DigestCache,
  game: string,
  query: CompareQuery,
): Promise<Comparison> {
  const [sideA, sideB] = [parseSide(query.a), parseSide(query.b)];
  const partsOf = partFinder(reader, game, query);
  const [a, b] = [await partsOf(sideA), await partsOf(sideB)];
  const [onlyA, onlyB] = [a, b].map((parts) => (parts.length === 1 ? parts[0] : undefined));
  // One session of a build cannot speak for the build, however many frames it has.
  const named = sideA.by === "session" && sideB.by === "session";
  if (onlyA && onlyB && (named || sessionPath(onlyA.session) === sessionPath(onlyB.session))) {
    return compare(await byBlock(reader, onlyA), await byBlock(reader, onlyB), query);
  }
  const group = (parts: Part[]): Promise<Group> => bySession(reader, cache, parts, query.sessions);
  const [firstOfA, firstOfB] = readingOrder(a, b, (part) => part.session);
  return compare(await group(firstOfA), await group(firstOfB), query);
}

/** Newest first. */
export async function listRevisions(reader: ProfileReader, game: string): Promise<{ rev: string; sessions: number }[]> {
  const counts = new Map<string, number>();
  for (const { configs } of await reader.configsOfEach({ game, limit: MAX_SEARCHED_SESSIONS })) {
    const inForce = configs.filter(({ from, to }) => from < to);
    for (const rev of new Set(inForce.map((config) => config.rev).reverse())) {
      if (rev !== undefined) counts.set(rev, (counts.get(rev) ?? 0) + 1);
    }
  }
  return [...counts].map(([rev, sessions]) => ({ rev, sessions }));
}
