import { pick, type Random } from "../../engine/random.ts";
import { impulseOf, lengthOf } from "./aim.ts";
import { chance, type Outcome, shooterOf } from "./run.ts";
import type { Impulse, Run, Tuning } from "./schemas.ts";
import { simulate, type Vector } from "./turn.ts";
import { sideOf, type Unit } from "./units.ts";

export const CANDIDATES = 16;

/** The places in the ranking from which each difficulty picks. */
const RANKS: Record<Tuning["difficulty"], number[]> = { hard: [0], normal: [1, 2, 3, 4], easy: [5, 6, 7, 8] };
const WEIGHTS = { damage: 1, kill: 12, distance: 0.3, danger: 1.5 };

const between = (from: Vector, to: Vector): Vector => ({ x: to.x - from.x, y: to.y - from.y });
const foesOf = (shooter: Unit, units: Unit[]): Unit[] => units.filter((unit) => sideOf(unit) !== sideOf(shooter));

/** Every other one goes roughly at a foe, and the rest anywhere, to find the shots off a wall. */
function candidate(run: Run, shooter: Unit, index: number, random: Random): Impulse {
  const foes = foesOf(shooter, run.units).filter((foe) => foe.hp > 0);
  const aim = index % 2 === 0 ? between(shooter, pick(foes, random)) : { x: 0, y: 0 };
  const direction = { x: aim.x + random() - 0.5, y: aim.y + random() - 0.5 };
  return impulseOf(direction, 0.7 + 0.3 * random(), shooter, run.tuning);
}

/** Damage is good, and so is ending near a foe, but not within easy reach of many. */
export function scoreOf(shooter: Unit, before: Unit[], after: Outcome["units"]): number {
  const place = after.find((unit) => unit.id === shooter.id) ?? shooter;
  const hpBefore = new Map(before.map((unit) => [unit.id, unit.hp]));
  let score = 0;
  let nearest = Infinity;
  for (const foe of foesOf(shooter, after)) {
    const damage = (hpBefore.get(foe.id) ?? 0) - foe.hp;
    score += damage * WEIGHTS.damage + (damage > 0 && foe.hp === 0 ? WEIGHTS.kill : 0);
    if (foe.hp === 0) continue;
    const distance = lengthOf(between(place, foe));
    nearest = Math.min(nearest, distance);
    score -= (WEIGHTS.danger * foe.attack * 3) / (1 + distance);
  }
  return score - (nearest === Infinity ? 0 : nearest * WEIGHTS.distance);
}

/**
 * Tries shots on a snapshot of the run, and returns the one that the difficulty picks. It yields after each, so that
 * a caller can spread the work over frames. The choice follows from the run alone, so a referee can repeat it.
 */
export function* searchShots(run: Run): Generator<void, Impulse> {
  const shooter = shooterOf(run);
  if (!shooter) throw new Error("Nobody shoots outside a fight.");
  const random = chance(run, "aim", run.turn);
  const ranking: { impulse: Impulse; score: number }[] = [];
  for (let index = 0; index < CANDIDATES; index++) {
    const impulse = candidate(run, shooter, index, random);
    ranking.push({ impulse, score: scoreOf(shooter, run.units, simulate(run, impulse).units) });
    yield;
  }
  ranking.sort((a, b) => b.score - a.score);
  const ranks = RANKS[sideOf(shooter) === "enemy" ? run.tuning.difficulty : "normal"];
  return pick(
    ranking.filter((_, rank) => ranks.includes(rank)),
    random,
  ).impulse;
}

export function chooseShot(run: Run): Impulse {
  for (const search = searchShots(run); ; ) {
    const { done, value } = search.next();
    if (done) return value;
  }
}
