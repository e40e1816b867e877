import { pick, type Random } from "../../engine/random.ts";
import { type KindId, newUnit, type Unit } from "./units.ts";

export type NodeKind = "fight" | "elite" | "camp" | "boss";

export interface MapNode {
  kind: NodeKind;
  /** The slots on the next floor to which it leads. */
  next: number[];
}

/** Floors from the first to the boss's, each with its nodes from left to right. */
export type FloorMap = MapNode[][];

export function randomMap(floors: number, random: Random): FloorMap {
  const map = Array.from({ length: floors }, (_, floor): MapNode[] => {
    if (floor === floors - 1) return [{ kind: "boss", next: [] }];
    const choices: NodeKind[] = floor === 0 ? ["fight"] : ["fight", "fight", "elite", "camp"];
    const nodes = Array.from({ length: pick([2, 3, 3, 4], random) }, () => ({ kind: pick(choices, random), next: [] }));
    // There is always a way to rest before the boss.
    if (floor > 0 && floor === floors - 2) pick(nodes, random).kind = "camp";
    return nodes;
  });
  map.forEach((nodes, floor) => {
    const above = map[floor + 1];
    if (above) connect(nodes, above.length, random);
  });
  return map;
}

/** Walks both floors from left to right, joining as it goes: no node is left out, and no paths cross. */
function connect(nodes: MapNode[], slotsAbove: number, random: Random): void {
  for (let slot = 0, above = 0; slot < nodes.length; ) {
    nodes[slot]?.next.push(above);
    // The floor that lags behind moves on, so that paths stay short.
    const lead = (slot + 1) / nodes.length - (above + 1) / slotsAbove + (random() - 0.5) * 0.3;
    if (above === slotsAbove - 1 || (slot < nodes.length - 1 && lead < 0)) slot++;
    else above++;
  }
}

/** Enemies grow in number and strength with the floor. Their ids begin at `firstId`. */
export function randomEnemies(kind: NodeKind, floor: number, firstId: number, random: Random): Unit[] {
  const count = kind === "boss" ? 3 : 2 + (floor >= 2 ? 1 : 0) + (kind === "elite" ? 1 : 0);
  const minions: KindId[] = floor === 0 ? ["imp"] : ["imp", "brute", "dart"];
  return Array.from({ length: count }, (_, i) =>
    newUnit(firstId + i, kind === "boss" && i === 1 ? "tyrant" : pick(minions, random), 1 + floor * 0.12),
  );
}
