import { enter, mapOf, newRun, openSlots } from "../../game-client/slingshot/rules/run.ts";
import { type Run, tuningSchema } from "../../game-client/slingshot/rules/schemas.ts";

/** The most units that the rules allow, three against an elite four, among many blocks, with HP that outlasts it. */
export function busiestFight(): Run {
  const blocks = [4, 6, 9, 11].flatMap((col) => [1, 4, 7].map((row) => ({ col, row: row + (col % 2) })));
  for (let seed = 0; ; seed++) {
    const onMap = { ...newRun(seed, 7, tuningSchema.parse({}), blocks), path: [0, 0, 0, 0] };
    const elite = openSlots(onMap).find((slot) => mapOf(onMap)[4]?.[slot]?.kind === "elite");
    const run = elite === undefined ? undefined : enter(onMap, elite);
    if (run) return { ...run, units: run.units.map((unit) => ({ ...unit, hp: 400, maxHp: 400 })) };
  }
}
