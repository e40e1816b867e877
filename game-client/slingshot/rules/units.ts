import { z } from "zod";

export type Side = "player" | "enemy";

interface Kind {
  name: string;
  side: Side;
  /** Metres and kilograms. A player's unit fits through a gap of one cell. */
  radius: number;
  mass: number;
  /** Multiplies the impulse of a shot, and the damage of a hit. */
  speed: number;
  attack: number;
  hp: number;
  color: number;
}

export const kinds = {
  scout: { name: "Scout", side: "player", radius: 0.38, mass: 0.8, speed: 1.05, attack: 1.1, hp: 44, color: 0x5eead4 },
  ranger: { name: "Ranger", side: "player", radius: 0.43, mass: 1.2, speed: 1.3, attack: 1, hp: 56, color: 0x60a5fa },
  knight: { name: "Knight", side: "player", radius: 0.48, mass: 2, speed: 1.8, attack: 1, hp: 72, color: 0xa5b4fc },
  imp: { name: "Imp", side: "enemy", radius: 0.38, mass: 0.8, speed: 0.9, attack: 0.6, hp: 18, color: 0xfb923c },
  brute: { name: "Brute", side: "enemy", radius: 0.48, mass: 1.8, speed: 1.5, attack: 0.7, hp: 34, color: 0xf87171 },
  dart: { name: "Dart", side: "enemy", radius: 0.34, mass: 0.6, speed: 0.9, attack: 1, hp: 14, color: 0xf472b6 },
  tyrant: { name: "Tyrant", side: "enemy", radius: 0.85, mass: 4, speed: 3.4, attack: 0.7, hp: 85, color: 0xe11d48 },
} satisfies Record<string, Kind>;

export type KindId = keyof typeof kinds;

export const unitSchema = z.object({
  id: z.int(),
  kind: z.enum(Object.keys(kinds) as KindId[]),
  x: z.number(),
  y: z.number(),
  /** 0 once it has fallen. */
  hp: z.int().min(0),
  maxHp: z.int().min(1),
  attack: z.number(),
  speed: z.number(),
});
export type Unit = z.output<typeof unitSchema>;

export const sideOf = (unit: Unit): Side => kinds[unit.kind].side;

/** Three decimals, which JSON carries exactly. Adding 0 turns -0, which JSON cannot carry, into 0. */
export const rounded = (value: number): number => Math.round(value * 1000) / 1000 + 0;

/** `strength` scales its HP, and by half as much its attack. */
export function newUnit(id: number, kind: KindId, strength = 1): Unit {
  const { hp: baseHp, attack, speed } = kinds[kind];
  const hp = Math.round(baseHp * strength);
  return { id, kind, x: 0, y: 0, hp, maxHp: hp, attack: rounded((attack * (1 + strength)) / 2), speed };
}

export const healed = (unit: Unit, share: number): Unit => ({
  ...unit,
  hp: Math.min(unit.maxHp, unit.hp + Math.round(unit.maxHp * share)),
});

/** Puts each side in a staggered rank at its own end. */
export function linedUp(units: readonly Unit[]): Unit[] {
  return units.map((unit) => {
    const rank = units.filter((other) => sideOf(other) === sideOf(unit));
    const place = rank.indexOf(unit);
    const x = (place % 2 === 0 ? 5.9 : 6.8) * (sideOf(unit) === "player" ? -1 : 1);
    return { ...unit, x, y: rounded(((rank.length - 1) / 2 - place) * 2) };
  });
}
