import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import {
  type Evidence,
  type Finding,
  type Judge,
  judgeOf,
  LATE_RESUME,
  malformed,
  type Ruling,
} from "../engine/referee.ts";
import { fullImpulse, lengthOf } from "./rules/aim.ts";
import { endTurn, enter, hashOf, newRun, shooterOf, tune, upgrade } from "./rules/run.ts";
import {
  type Config,
  configSchema,
  type Impulse,
  impulseSchema,
  type Run,
  runSchema,
  tuningSchema,
} from "./rules/schemas.ts";
import { chooseShot } from "./rules/search.ts";
import { simulate } from "./rules/turn.ts";
import { kinds, sideOf } from "./rules/units.ts";
import { loadPhysics } from "./rules/world.ts";

const action = <Name extends string, Shape extends z.ZodRawShape>(name: Name, details: Shape) =>
  z.object({ name: z.literal(name), data: z.object({ ...details, run: runSchema }) });

const eventSchema = z.discriminatedUnion("name", [
  action("start", {}),
  action("resume", { resumes: z.string() }),
  action("tune", {}),
  action("enter", { slot: z.int() }),
  action("upgrade", { choice: z.int() }),
  action("turn", { turn: z.int(), hash: z.string() }),
  z.object({ name: z.literal("shot"), data: z.object({ turn: z.int(), unit: z.int(), impulse: impulseSchema }) }),
]);
type GameEvent = z.output<typeof eventSchema>;

const eventNames = new Set<unknown>(eventSchema.options.map(({ shape }) => shape.name.value));

/** Plays each action and each shot again, and compares the run that results with the one that the device sent. */
export default async function* referee(evidence: Evidence): AsyncIterable<Ruling> {
  await loadPhysics();
  /** Unknown after a lost event, until the next one that carries a run. */
  let run: Run | undefined;
  let shot: Impulse | undefined;
  let lost = false;
  for (const claim of await evidence.claims("event")) {
    lost ||= claim.lostBefore > 0;
    if (!eventNames.has(claim.payload.name)) continue;
    const { data: event, error } = eventSchema.safeParse(claim.payload);
    if (!event) return yield { claim, ...malformed(error) };
    const judge = judgeOf(evidence, claim, configSchema, event.name !== "shot");

    let finding: Finding;
    if (event.name === "start") finding = checkStart(event.data.run, judge);
    else if (event.name === "resume")
      finding = run ? LATE_RESUME : await checkResume(evidence, event.data.resumes, event.data.run);
    else if (lost) finding = { unchecked: "an event before it was lost" };
    else if (!run) finding = { fault: "no run has started" };
    else if (shot && event.name !== "turn") finding = { fault: "the shot before it never came to rest" };
    else finding = checkAction(run, shot, event, judge);
    yield { claim, ...finding };

    shot = event.name === "shot" ? event.data.impulse : undefined;
    if (event.name === "shot") continue;
    run = event.data.run;
    lost = false;
  }
}

function checkAction(run: Run, shot: Impulse | undefined, event: GameEvent, judge: Judge<Config>): Finding {
  if ("turn" in event.data && event.data.turn !== run.turn)
    return { fault: "the turn's number is wrong", expected: run.turn, actual: event.data.turn };
  if (event.name === "shot") return checkShot(run, event.data.unit, event.data.impulse, judge);
  const actual = event.data.run;
  if (event.name === "enter") return compare(enter(run, event.data.slot), actual, "this step on the map");
  if (event.name === "upgrade") return compare(upgrade(run, event.data.choice), actual, "this upgrade");
  if (event.name !== "turn")
    return judge((config) => compare(tune(run, tuningSchema.parse(config)), actual, "the config"));
  if (!shot) return { fault: "a turn ends that no shot began" };
  const expected = endTurn(run, simulate(run, shot));
  if (hashOf(expected) === event.data.hash) return compare(expected, actual, "the shot");
  const fault = `the SHA-256 of turn ${run.turn} differs from that of its shot played again`;
  return { fault, expected: picture(expected, hashOf(expected)), actual: picture(actual, event.data.hash) };
}

const checkStart = (actual: Run, judge: Judge<Config>): Finding =>
  judge((config) =>
    compare(newRun(actual.seed, config.floors, tuningSchema.parse(config), actual.ownArena), actual, "a new run"),
  );

function checkShot(run: Run, unit: number, impulse: Impulse, judge: Judge<Config>): Finding {
  const shooter = shooterOf(run);
  if (shooter?.id !== unit)
    return { fault: "it is not this unit's turn", expected: shooter?.id ?? "nobody", actual: unit };
  const most = fullImpulse(shooter, run.tuning);
  if (lengthOf(impulse) > most + 1) {
    const [expected, actual] = [`at most ${Math.round(most)} mN·s`, `${Math.round(lengthOf(impulse))} mN·s`];
    return { fault: "the shot is harder than a full pull", expected, actual };
  }
  const planned = sideOf(shooter) === "enemy" ? chooseShot(run) : impulse;
  if (!isDeepStrictEqual(planned, impulse))
    return { fault: "the enemy would not take this shot", expected: planned, actual: impulse };
  return judge((config) => differences(tuningSchema.parse(config), run.tuning, "the shot ignores the reported config"));
}

async function checkResume(evidence: Evidence, session: string, actual: Run): Promise<Finding> {
  const events = (await (await evidence.session(session))?.claims("event")) ?? [];
  const saved = events
    .flatMap(({ payload }) => z.object({ run: runSchema }).safeParse(payload.data).data?.run ?? [])
    .findLast(({ seed, version }) => seed === actual.seed && version === actual.version);
  if (!saved) return { unchecked: `it resumes a run of session ${session} that is not recorded` };
  return compare(saved, actual, `the save of session ${session}`);
}

function compare(expected: Run | undefined, actual: Run, cause: string): Finding {
  if (!expected) return { fault: `${cause} is not on offer` };
  return differences(expected, actual, `${cause} cannot give this run`);
}

/** Shows only the fields that differ, with a line for each item of a list. */
function differences<T extends object>(expected: T, actual: T, fault: string): Finding {
  const keys = (Object.keys(expected) as (keyof T & string)[]).filter(
    (key) => !isDeepStrictEqual(expected[key], actual[key]),
  );
  const lines = (side: T): string =>
    keys.flatMap((key) => [side[key]].flat().map((item) => `${key} ${JSON.stringify(item)}`)).join("\n");
  return keys.length === 0 ? {} : { fault, expected: lines(expected), actual: lines(actual) };
}

function picture({ units }: Run, hash: string): string {
  const rows = units.map(
    ({ kind, hp, x, y }) => `${kinds[kind].name.padEnd(6)} ${`${hp}`.padStart(3)} HP at ${x}, ${y}`,
  );
  return [hash.slice(0, 32), hash.slice(32), ...rows].join("\n");
}
