import type { HeatCell } from "../../../../shared/heat/cells.ts";
import type { LevelMoment } from "../../../../shared/heat/sample.ts";
import type { Point } from "../../../../shared/heat/spread.ts";
import { isId } from "../../../../shared/protocol/topics.ts";
import type { CameraPose } from "../../../twin/heat/heat-mirror.ts";

// How a heat map's values are written in its address. One that cannot be read counts as absent.

export const NO_LEVEL = "none";
/** A moment whose level is shown, or no level. If undefined, the level is chosen to fit the question. */
export type LevelChoice = LevelMoment | typeof NO_LEVEL | undefined;

/** A camera's pose is written to this fraction of its distance from its target. */
const POSE_PRECISION = 1e-5;

function numbersOf(text: string | null, count: number): number[] | undefined {
  const numbers = text?.split(",").map((part) => Number(part || Number.NaN));
  return numbers?.length === count && numbers.every(Number.isFinite) ? numbers : undefined;
}

const distanceOf = ([x = 0, y = 0, z = 0, toX = 0, toY = 0, toZ = 0]: CameraPose): number =>
  Math.hypot(x - toX, y - toY, z - toZ);

export function readPose(text: string | null): CameraPose | undefined {
  const pose = numbersOf(text, 6);
  return pose && distanceOf(pose) > 0 ? pose : undefined;
}

export function writePose(pose: CameraPose): string {
  const decimals = Math.min(20, Math.max(0, Math.ceil(-Math.log10(distanceOf(pose) * POSE_PRECISION))));
  return pose.map((value) => Number(value.toFixed(decimals))).join();
}

/** A cell is named by a point in it, so that it stays chosen when the cells change their size. */
export function readPlace(text: string | null): Point | undefined {
  const [x, y = 0, z = 0] = numbersOf(text, 3) ?? [];
  return x === undefined ? undefined : { x, y, z };
}

export const writePlace = ({ middle: { x, y, z } }: HeatCell): string => [x, y, z].join();

export function readSize(text: string | null): number | undefined {
  const [size = 0] = numbersOf(text, 1) ?? [];
  return size > 0 ? size : undefined;
}

export function readLevel(text: string | null): LevelChoice {
  if (text === NO_LEVEL) return NO_LEVEL;
  const [device = "", session = "", time = null] = text?.split("/") ?? [];
  const [t] = numbersOf(time, 1) ?? [];
  return isId(device) && isId(session) && t !== undefined ? { device, session, t } : undefined;
}

export const writeLevel = ({ device, session, t }: LevelMoment): string => `${device}/${session}/${t}`;

/** The heights between which cells are shown. An open end is undefined. */
export type Heights = [low?: number, high?: number];

export const readHeights = (text: string): Heights =>
  text.split(",", 2).map((end) => numbersOf(end, 1)?.[0]) as Heights;

export const writeHeights = (heights: Heights): string => heights.join().replace(/^,$/, "");
