import { z } from "zod";
import { frameCapSchema } from "../../engine/connection.ts";
import { arenaSchema } from "./arena.ts";
import { unitSchema } from "./units.ts";

/** The part of the config that changes the rules, and so waits for the end of a turn. */
export const tuningSchema = z.object({
  shootPower: z.number().min(5).max(40).default(20).describe("The impulse of a full shot at speed 1, in N·s"),
  deadZone: z.number().min(0).max(0.9).default(0.3).describe("A pull of this power or less cancels the shot"),
  damping: z.number().min(0).max(5).default(1.1).describe("How quickly units slow down, per second"),
  bounce: z.number().min(0).max(1).default(0.85).describe("The share of its speed that a unit keeps in a bounce"),
  difficulty: z.enum(["easy", "normal", "hard"]).default("normal").describe("How good a shot the enemy picks"),
  arena: arenaSchema
    .default([])
    .describe("Blocks for every fight, as the arena editor saves them; none for random ones"),
});
export type Tuning = z.output<typeof tuningSchema>;

const floorsSchema = z.int().min(1).max(9);

/** The dashboard makes its form from this, with the descriptions. */
export const configSchema = tuningSchema.extend({
  floors: floorsSchema.default(7).describe("The length of a new run, the boss included"),
  timeScale: z.number().min(0.05).max(20).default(1).describe("How fast physics runs. It changes no outcome"),
  frameCap: frameCapSchema,
});
export type Config = z.output<typeof configSchema>;

/** All of a run between two turns, when nothing moves. */
export const runSchema = z.object({
  seed: z.int32(),
  /** How many actions have led to it. */
  version: z.int().min(0),
  floors: floorsSchema,
  tuning: tuningSchema,
  /** The player's own arena, from the editor. The config's comes first. */
  ownArena: arenaSchema,
  /** The slot chosen on each floor so far. */
  path: z.array(z.int().min(0)),
  phase: z.enum(["map", "fight", "reward", "won", "lost"]),
  /** The party, and in a fight the enemies after it. They shoot in this order. */
  units: z.array(unitSchema).min(1),
  /** Shots so far, by both sides. */
  turn: z.int().min(0),
  /** The id of the unit to shoot. */
  active: z.int(),
  /** Who holds the damage buff, and how strong it has grown. */
  buff: z.object({ holder: z.int(), level: z.int().min(1) }),
});
export type Run = z.output<typeof runSchema>;

/** In whole mN·s. Engines differ in `Math.sin`, so a shot is never recorded as an angle. */
export const impulseSchema = z.object({ x: z.int(), y: z.int() });
export type Impulse = z.output<typeof impulseSchema>;

/** `session` tells the referee where to find the turns that led to the run. */
export const saveSchema = z.object({ run: runSchema, session: z.string() });
export type Save = z.output<typeof saveSchema>;
