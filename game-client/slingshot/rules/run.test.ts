import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { randomStream } from "../../engine/random.ts";
import { arenaSchema, randomArena, slabsOf, sortedBlocks } from "./arena.ts";
import { endTurn, enter, hashOf, mapOf, newRun, partyOf, tune, upgrade, upgradesOf } from "./run.ts";
import { type Run, runSchema, tuningSchema } from "./schemas.ts";

const tuning = tuningSchema.parse({});
const fight = (floors = 7) => enter(newRun(1, floors, tuning, []), 0) as Run;
const withHp = (run: Run, ...hps: number[]): Run =>
  endTurn(run, { buff: run.buff, units: run.units.map((unit, i) => ({ ...unit, hp: hps[i] ?? 0 })) });

test("on every map each node can be reached and leads on, paths branch without crossing, and the boss is last", () => {
  fc.assert(
    fc.property(fc.integer(), fc.integer({ min: 1, max: 9 }), (seed, floors) => {
      const map = mapOf(newRun(seed, floors, tuning, []));
      expect(mapOf(newRun(seed, floors, tuning, []))).toEqual(map);
      expect(map).toHaveLength(floors);
      expect(map.at(-1)).toEqual([{ kind: "boss", next: [] }]);
      map.slice(0, -1).forEach((nodes, floor) => {
        const targets = nodes.flatMap(({ next }) => next);
        expect(nodes.every(({ next }) => next.length > 0)).toBe(true);
        expect([...new Set(targets)]).toEqual([...map[floor + 1].keys()]);
        expect(targets).toEqual(targets.toSorted());
        if (floor < floors - 2) expect(targets.length).toBeGreaterThan(nodes.length);
      });
    }),
    { numRuns: 300 },
  );
});

test("a random arena is a valid one, and slabs cover exactly the blocks", () => {
  const anyBlocks = fc.array(fc.record({ col: fc.integer({ min: 3, max: 6 }), row: fc.nat(9) }), {
    maxLength: 60,
    size: "max",
  });
  fc.assert(
    fc.property(fc.integer(), anyBlocks, (seed, blocks) => {
      expect(arenaSchema.safeParse(randomArena(randomStream(seed, 0))).success).toBe(true);
      const covered = slabsOf(blocks).flatMap(({ x, y, width, height }) =>
        Array.from({ length: width * height }, (_, i) => ({
          col: x - width / 2 + 8 + (i % width),
          row: y - height / 2 + 5 + Math.floor(i / width),
        })),
      );
      expect(covered.sort((a, b) => a.col - b.col || a.row - b.row)).toEqual(sortedBlocks(blocks));
    }),
  );
});

test("the player's standing units shoot in turn, then the enemy's", () => {
  let run = fight();
  const order = [run.active];
  while (order.length < 6) {
    run = withHp(run, 9, 0, 9, 9, 9);
    order.push(run.active);
  }
  expect(order).toEqual([1, 3, 4, 5, 1, 3]);
});

test("a side with no units loses, and beating the boss wins the run", () => {
  expect(withHp(fight(), 0, 0, 0, 5).phase).toBe("lost");
  expect(withHp(fight(), 0, 0, 5).phase).toBe("reward");
  expect(withHp(fight(1), 0, 0, 5).phase).toBe("won");
});

test("a win offers three upgrades, and HP carries over to the next fight", () => {
  const won = withHp(fight(), 0, 20, 30);
  expect(new Set(upgradesOf(won).map(({ name }) => name)).size).toBe(3);
  expect(upgrade(won, 3)).toBeUndefined();
  const choice = upgradesOf(won).findIndex(({ name }) => name === "Spikes" || name === "Rubber band");
  const onMap = upgrade(won, choice) as Run;
  const power = (run: Run) => partyOf(run).reduce((sum, unit) => sum + unit.attack + unit.speed, 0);
  expect(power(onMap)).toBeGreaterThan(power(won));

  const hpAfter = (kind: string) => {
    for (let seed = 0; ; seed++) {
      const run = { ...onMap, seed };
      const slot = mapOf(run)[0][0].next[0];
      if (mapOf(run)[1][slot].kind === kind) return partyOf(enter(run, slot) as Run).map(({ hp }) => hp);
    }
  };
  expect(hpAfter("fight")).toEqual([11, 20, 30]);
  expect(hpAfter("camp")).toEqual([33, 48, 66]);
  expect(enter(onMap, 9)).toBeUndefined();
});

test("a new arena sends the units back to their ends, and other tuning leaves them be", () => {
  const start = fight();
  const moved = { ...start, units: start.units.map((unit) => ({ ...unit, x: 0.5 })) };
  expect(tune(moved, { ...tuning, bounce: 0.1 }).units).toEqual(moved.units);
  expect(tune(moved, { ...tuning, arena: [{ col: 8, row: 5 }] }).units).toEqual(start.units);
});

test("a run survives JSON, and its hash is the SHA-256 of the seed, positions and HP", () => {
  expect(runSchema.parse(JSON.parse(JSON.stringify(fight())))).toEqual(fight());
  const text = "5;1,-5900,2000,44;2,-6800,0,56;3,-5900,-2000,72";
  expect(hashOf(newRun(5, 7, tuning, []))).toBe(createHash("sha256").update(text).digest("hex"));
});
