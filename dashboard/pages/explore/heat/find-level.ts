import { ApiError } from "../../../../shared/api/endpoint.ts";
import { listSessions } from "../../../../shared/api/sessions.ts";
import { type Level, levelAt } from "../../../../shared/heat/level.ts";
import type { LevelMoment } from "../../../../shared/heat/sample.ts";
import { api } from "../../../data/api.ts";
import { fetchTimeline } from "../../../data/entries.ts";
import { type LevelChoice, NO_LEVEL } from "./heat-address.ts";

/** Load this much after the moment, since later steps may name art that its own step lacks. */
const AHEAD_MS = 3000;
const TRIES = 4;
const LATEST_SESSIONS = 50;

export interface FoundLevel {
  level: Level;
  moment: LevelMoment;
  /** True if no session of the map had a world, so this one is from another session and may show another level. */
  isBorrowed: boolean;
}

async function levelOf(game: string, moment: LevelMoment, signal: AbortSignal): Promise<Level | undefined> {
  const { device, session, t } = moment;
  try {
    const span = { from: t, to: t + AHEAD_MS };
    return levelAt(
      await fetchTimeline(api, { game, device, session }, { ...span, kinds: ["scene", "physics"] }, signal),
      t,
    );
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  }
}

/**
 * The game's latest worlds. The map's sessions may have none: physics is trimmed first, and few devices may send it.
 */
async function latestWorlds(game: string, signal: AbortSignal): Promise<LevelMoment[]> {
  const sessions = await api(listSessions, { query: { game, limit: LATEST_SESSIONS }, signal });
  return sessions
    .filter(({ kinds }) => kinds.includes("physics") || kinds.includes("scene"))
    .map(({ device, session, build, fromT, durationMs }) => ({
      device,
      session,
      build,
      t: Math.max(fromT, durationMs - AHEAD_MS),
    }));
}

/** The chosen level; or else the first of `fitting` that has a world; or else the game's latest world. */
export async function findLevel(
  game: string,
  choice: LevelChoice,
  fitting: LevelMoment[],
  signal: AbortSignal,
): Promise<FoundLevel | undefined> {
  async function firstOf(moments: LevelMoment[], isBorrowed: boolean): Promise<FoundLevel | undefined> {
    for (const moment of moments.slice(0, TRIES)) {
      const level = await levelOf(game, moment, signal);
      if (level) return { level, moment, isBorrowed };
    }
    return undefined;
  }
  if (choice) return choice === NO_LEVEL ? undefined : firstOf([choice], false);
  const own = await firstOf(fitting, false);
  if (own) return own;
  const latest = await latestWorlds(game, signal);
  const untried = fitting
    .slice(TRIES)
    .filter((one) => latest.some(({ device, session }) => device === one.device && session === one.session));
  return (await firstOf(untried, false)) ?? firstOf(latest, true);
}
