import { pick, type Random } from "../../engine/random.ts";
import { healed, kinds, rounded, type Unit } from "./units.ts";

export interface Upgrade {
  name: string;
  effect: string;
  apply(party: readonly Unit[]): Unit[];
}

const OFFERS = 3;
const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** Three different upgrades. `size` is 1 after a fight, and 2 after an elite one. */
export function randomUpgrades(party: readonly Unit[], size: number, random: Random): Upgrade[] {
  const forOne = (name: string, effect: string, change: (unit: Unit) => Partial<Unit>): Upgrade => {
    const { id, kind } = pick(party, random);
    const apply = (units: readonly Unit[]) =>
      units.map((unit) => (unit.id === id ? { ...unit, ...change(unit) } : unit));
    return { name, effect: `${kinds[kind].name} ${effect}`, apply };
  };
  const [attack, speed, hp, healing] = [0.35 * size, 0.2 * size, 20 * size, 0.3 * size];
  const all: Upgrade[] = [
    forOne("Spikes", `hits ${percent(attack)} harder`, (unit) => ({ attack: rounded(unit.attack * (1 + attack)) })),
    forOne("Rubber band", `flies ${percent(speed)} faster`, (unit) => ({ speed: rounded(unit.speed * (1 + speed)) })),
    forOne("Armour", `gains ${hp} HP`, (unit) => ({ hp: unit.hp + hp, maxHp: unit.maxHp + hp })),
    {
      name: "Feast",
      effect: `Everyone heals ${percent(healing)}`,
      apply: (units) => units.map((unit) => healed(unit, healing)),
    },
  ];
  while (all.length > OFFERS) all.splice(Math.floor(random() * all.length), 1);
  return all;
}
