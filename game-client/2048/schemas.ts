import { z } from "zod";
import { frameCapSchema } from "../engine/connection.ts";

const MIN_COLS = 2;
const MAX_COLS = 8;
const colsSchema = z.int().min(MIN_COLS).max(MAX_COLS);

/** The dashboard makes its form from this, with the descriptions. */
export const configSchema = z.object({
  fourChance: z.number().min(0).max(1).default(0.1).describe("The chance that a new tile is a 4"),
  size: colsSchema.default(4).describe("Cells along each side. A change starts a new game"),
  winningTile: z
    .literal([8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192])
    .default(2048)
    .describe("The tile that wins"),
  tweenMs: z.int().min(0).max(1000).default(110).describe("How long tiles slide, in milliseconds"),
  ease: z.enum(["linear", "smooth", "snappy", "overshoot", "bounce"]).default("snappy").describe("How tiles slide"),
  theme: z.enum(["system", "dark", "light"]).default("system").describe("The colours of the page"),
  frameCap: frameCapSchema,
});
export type Config = z.output<typeof configSchema>;

export const isTile = (value: number): boolean => value === 0 || (value > 1 && Number.isInteger(Math.log2(value)));

const cellsSchema = z
  .array(
    z
      .int()
      .min(0)
      .max(2 ** 30)
      .refine(isTile, "must be 0 or a power of two from 2 up"),
  )
  .min(MIN_COLS ** 2)
  .max(MAX_COLS ** 2)
  .refine((cells) => Number.isInteger(Math.sqrt(cells.length)), "must fill a square, such as 16 cells for 4 by 4")
  .refine((cells) => cells.some(Boolean), "must hold a tile");

export const setBoardSchema = z.object({
  cells: cellsSchema.describe("Row by row from the top; 0 is empty"),
  score: z.int().min(0).default(0),
});

const positionSchema = z
  .object({ seed: z.int32(), turn: z.int().min(0), cols: colsSchema, cells: cellsSchema, score: z.int().min(0) })
  .refine(({ cols, cells }) => cells.length === cols * cols, "cols must be the side of the square of cells");

/** `session` tells the referee where to find the moves that led to the position. */
export const saveSchema = z.object({ position: positionSchema, session: z.string() });
export type Save = z.output<typeof saveSchema>;
