import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { aimLine, impulseOf, powerOf } from "./aim.ts";
import { newRun } from "./run.ts";
import { type Impulse, type Run, type Tuning, tuningSchema } from "./schemas.ts";
import { chooseShot, scoreOf } from "./search.ts";
import { type Hit, simulate, Turn } from "./turn.ts";
import { type KindId, newUnit } from "./units.ts";
import { loadPhysics } from "./world.ts";

beforeAll(loadPhysics);

/** A fight in an all but empty arena. The first unit shoots, and nobody holds the buff. */
function fight(places: [KindId, x: number, y: number][], tuning: Partial<Tuning> = {}): Run {
  const units = places.map(([kind, x, y], i) => ({ ...newUnit(i + 1, kind), x, y, hp: 500, maxHp: 500 }));
  const run = newRun(1, 7, tuningSchema.parse(tuning), [{ col: 12, row: 0 }]);
  return { ...run, phase: "fight", units, buff: { holder: 0, level: 1 } };
}

function play(run: Run, impulse: Impulse) {
  const turn = new Turn(run);
  const hits: Hit[] = [];
  for (turn.shoot(impulse); turn.state === "flying"; hits.push(...turn.hits)) turn.step();
  return { turn, hits, ...turn.outcome() };
}

const east = (newtonSeconds: number) => ({ x: newtonSeconds * 1000, y: 0 });

test("power at or under the dead zone cancels, the rest is rescaled, and the impulse follows the unit's speed", () => {
  expect([0, 0.3, 0.65, 1, 3].map((pull) => powerOf(pull, 0.3))).toEqual([0, 0, expect.closeTo(0.5), 1, 1]);
  const knight = newUnit(1, "knight");
  expect(impulseOf({ x: -3, y: 4 }, 0.5, knight, tuningSchema.parse({}))).toEqual({ x: -10_800, y: 14_400 });
});

test("the same impulse carries a heavy unit less far, and a turn ends when it rests", () => {
  const [light, heavy] = (["scout", "knight"] as const).map((kind) => play(fight([[kind, -6, 0]]), east(8)));
  expect(light.units[0].x).toBeGreaterThan(heavy.units[0].x + 3);
  expect(light.turn.pieces[0].velocity.x).toBeLessThanOrEqual(0.1);
  expect(light.turn.pieces[0].velocity.x).toBeGreaterThan(0.05);
});

test("a turn that never rests is ended after 10 s", () => {
  expect(play(fight([["scout", 0, 0]], { damping: 0, bounce: 1 }), east(5)).turn.steps).toBe(500);
});

test("a hit counts once, does damage by its impulse, and hurts only the side that is not shooting", () => {
  const duel = fight(
    [
      ["ranger", -6, 0],
      ["imp", -4, 0],
    ],
    { damping: 0.01, bounce: 0.5 },
  );
  const turn = new Turn(duel);
  turn.shoot(east(12));
  const hits: Hit[] = [];
  for (; turn.steps < 15; hits.push(...turn.hits)) turn.step();
  // 10 m/s, the reduced mass of 1.2 and 0.8 kg, and the bounce.
  expect(hits.map(({ impulse }) => impulse)).toEqual([expect.closeTo(10 * 0.48 * 1.5, 1)]);
  expect(turn.outcome().units.map(({ hp }) => hp)).toEqual([500, 493]);
});

test("the buff passes to a friend on contact and grows, and multiplies that friend's damage", () => {
  const line = fight([
    ["scout", -6, 0],
    ["ranger", -4, 0],
    ["tyrant", 0, 0],
  ]);
  const plain = play(line, east(12));
  const buffed = play({ ...line, buff: { holder: 1, level: 1 } }, east(12));
  expect(buffed.hits.flatMap((hit) => hit.buffed?.unit.id ?? [])).toEqual([2]);
  const firstWound = ({ hits }: typeof plain) => hits.find(({ wounds }) => wounds.length > 0) as Hit;
  expect(firstWound(buffed).wounds[0].damage).toBe(Math.round(firstWound(plain).impulse * 2));
  const passOnly = {
    ...fight([
      ["scout", -6, 0],
      ["ranger", -4, 0],
    ]),
    buff: { holder: 1, level: 1 },
  };
  expect([play(passOnly, east(5)).buff, buffed.buff]).toEqual([
    { holder: 2, level: 2 },
    { holder: 2, level: 1 },
  ]);
});

test("no shot, however hard, takes a unit out of the arena", () => {
  const crowd = fight(
    [
      ["dart", -6, 0],
      ["scout", -3, 0.2],
      ["tyrant", 2, 1],
      ["knight", 7.4, 4.4],
    ],
    { bounce: 1 },
  );
  const impulse = fc.integer({ min: -150_000, max: 150_000 });
  fc.assert(
    fc.property(impulse, impulse, (x, y) => {
      for (const unit of simulate(crowd, { x, y }).units)
        expect(Math.abs(unit.x) < 8 && Math.abs(unit.y) < 5).toBe(true);
    }),
    { numRuns: 40 },
  );
});

test("the aim line bounces several times, at 0.9 of the radius, even from against a wall", () => {
  const corners = aimLine(new Turn(fight([["scout", -7.62, 0]])), { x: 1, y: 4 }, 24);
  const reach = 5 - 0.38 * 0.9;
  expect(corners.slice(1, 4).map(({ y }) => y)).toEqual([reach, -reach, reach].map((y) => expect.closeTo(y, 1.7)));
  expect(aimLine(new Turn(fight([["scout", -7.62, 0]])), { x: 0, y: 1 }, 3)).toHaveLength(2);
});

test("a shot's score rises with damage and falls with distance and danger", () => {
  const { units } = fight([
    ["imp", 0, 0],
    ["scout", 4, 0],
    ["knight", 0, 4],
  ]);
  const score = (change: object) => scoreOf(units[0], units, [units[0], units[1], { ...units[2], ...change }]);
  expect(score({ hp: 490 })).toBeGreaterThan(score({}));
  expect(score({ y: 1 })).toBeLessThan(score({}));
  expect(scoreOf(units[0], units, [{ ...units[0], x: -7, y: -4 }, units[1], units[2]])).toBeLessThan(score({}));
});

test("a harder enemy picks a better shot, and always the same one", () => {
  const scores = (["easy", "normal", "hard"] as const).map((difficulty) => {
    const run = fight(
      [
        ["brute", 5, 0],
        ["scout", -4, 2],
        ["knight", -2, -3],
      ],
      { difficulty },
    );
    expect(chooseShot(run)).toEqual(chooseShot(run));
    return scoreOf(run.units[0], run.units, simulate(run, chooseShot(run)).units);
  });
  expect(scores[0]).toBeLessThan(scores[1]);
  expect(scores[1]).toBeLessThan(scores[2]);
});
