import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import { type Random, randomStream } from "../../engine/random.ts";
import { type Block, randomArena, sortedBlocks } from "./arena.ts";
import { type FloorMap, type MapNode, randomEnemies, randomMap } from "./map.ts";
import type { Run, Tuning } from "./schemas.ts";
import { healed, linedUp, newUnit, sideOf, type Unit } from "./units.ts";
import { randomUpgrades, type Upgrade } from "./upgrades.ts";

export const CAMP_HEALING = 0.5;
/** The share of its HP with which a fallen unit gets up after a won fight. */
const REVIVAL = 0.25;
const FIRST_BUFF = { holder: 1, level: 1 };

/** What a shot leaves behind. */
export type Outcome = Pick<Run, "units" | "buff">;

const purposes = ["map", "arena", "enemies", "upgrades", "aim"] as const;

/** Chance in a run: it follows from the seed, the purpose, and the node or turn. */
export const chance = (run: Run, purpose: (typeof purposes)[number], index = 0): Random =>
  randomStream(run.seed, index * purposes.length + purposes.indexOf(purpose));

const nodeIndex = ({ path }: Run): number => path.length * 8 + (path.at(-1) ?? 0);

export const mapOf = (run: Run): FloorMap => randomMap(run.floors, chance(run, "map"));
export const nodeOf = (run: Run): MapNode | undefined => mapOf(run)[run.path.length - 1]?.[run.path.at(-1) ?? 0];
export const partyOf = (run: Run): Unit[] => run.units.filter((unit) => sideOf(unit) === "player");

export function shooterOf(run: Run): Unit | undefined {
  return run.phase === "fight" ? run.units.find((unit) => unit.id === run.active) : undefined;
}

export function openSlots(run: Run): number[] {
  if (run.phase !== "map") return [];
  return nodeOf(run)?.next ?? mapOf(run)[0]?.map((_, slot) => slot) ?? [];
}

export function blocksOf(run: Run): Block[] {
  const chosen = [run.tuning.arena, run.ownArena].find((blocks) => blocks.length > 0);
  return chosen ? sortedBlocks(chosen) : randomArena(chance(run, "arena", nodeIndex(run)));
}

export function upgradesOf(run: Run): Upgrade[] {
  if (run.phase !== "reward") return [];
  return randomUpgrades(partyOf(run), nodeOf(run)?.kind === "elite" ? 2 : 1, chance(run, "upgrades", nodeIndex(run)));
}

/** The SHA-256 of the seed, and of each unit's position in millimetres and HP. */
export function hashOf({ seed, units }: Run): string {
  const rows = units.map(({ id, x, y, hp }) => [id, Math.round(x * 1000), Math.round(y * 1000), hp].join(","));
  return bytesToHex(sha256([seed, ...rows].join(";")));
}

export function newRun(seed: number, floors: number, tuning: Tuning, ownArena: Block[]): Run {
  const units = linedUp([newUnit(1, "scout"), newUnit(2, "ranger"), newUnit(3, "knight")]);
  return {
    seed,
    version: 0,
    floors,
    tuning,
    ownArena,
    path: [],
    phase: "map",
    units,
    turn: 0,
    active: 1,
    buff: FIRST_BUFF,
  };
}

const changed = (run: Run, change: Partial<Run>): Run => ({ ...run, ...change, version: run.version + 1 });

/** New blocks could land on a unit, so a new arena sends everyone back to their ends. */
export function tune(run: Run, tuning: Tuning): Run {
  const tuned = changed(run, { tuning });
  const rebuilt = JSON.stringify(blocksOf(tuned)) !== JSON.stringify(blocksOf(run));
  return rebuilt ? { ...tuned, units: linedUp(run.units) } : tuned;
}

/** Goes up one floor. Nothing, if no path leads to that slot. */
export function enter(run: Run, slot: number): Run | undefined {
  if (!openSlots(run).includes(slot)) return undefined;
  const next = changed(run, { path: [...run.path, slot] });
  const kind = nodeOf(next)?.kind ?? "fight";
  if (kind === "camp") return { ...next, units: run.units.map((unit) => healed(unit, CAMP_HEALING)) };
  const enemies = randomEnemies(kind, run.path.length, run.units.length + 1, chance(next, "enemies", nodeIndex(next)));
  return { ...next, phase: "fight", units: linedUp([...run.units, ...enemies]), active: 1, buff: FIRST_BUFF };
}

export function endTurn(run: Run, { units, buff }: Outcome): Run {
  const standing = units.filter((unit) => unit.hp > 0);
  const party = standing.filter((unit) => sideOf(unit) === "player");
  const ended = changed(run, { units, buff, turn: run.turn + 1 });
  const [first] = party;
  if (!first) return { ...ended, phase: "lost" };
  if (party.length === standing.length) return { ...ended, phase: run.path.length === run.floors ? "won" : "reward" };
  const active = (standing.find((unit) => unit.id > run.active) ?? first).id;
  const holderStands = party.some((unit) => unit.id === buff.holder);
  return { ...ended, active, buff: holderStands ? buff : { holder: first.id, level: 1 } };
}

/** Takes one of `upgradesOf`, and returns to the map with the HP that is left. Nothing, if there is no such choice. */
export function upgrade(run: Run, choice: number): Run | undefined {
  const party = partyOf(run).map((unit) => (unit.hp > 0 ? unit : healed(unit, REVIVAL)));
  const units = upgradesOf(run)[choice]?.apply(party);
  return units && changed(run, { phase: "map", units: linedUp(units) });
}
