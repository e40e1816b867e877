// The steps of a world, as the game's thread hands them to the uplink. Their numbers travel beside them, in one array.

import type { BodyDetails, BodyIdentity } from "../../shared/kinds/physics/body-frame.ts";
import type { Contact } from "../../shared/kinds/physics.ts";
import type { Look } from "../../shared/world/looks.ts";

/** From `twin.physics`: all of its bodies, with their numbers as `body-tape.ts` lays them out. */
export interface PlainStep {
  t: number;
  step?: number;
  /** Absent if the step has the same bodies as the one before. */
  roster?: BodyIdentity[];
  /** The details that changed, by the body's index. */
  details?: [index: number, details: BodyDetails | undefined][];
  contacts: Contact[];
  /** The name of a body's field that the protocol does not have, and that was therefore left out. */
  unshown?: string;
}

/**
 * From a mirror: only what changed, by the handles that it gives its bodies. A value of undefined removes the entry.
 */
export interface WorldChanges {
  /** The world is emptied first. */
  anew?: true;
  bodies: [handle: number, identity: BodyIdentity | undefined][];
  details: [handle: number, details: BodyDetails | undefined][];
  looks: [slot: number, look: Look | undefined][];
  /** Three numbers for each change: the handle, the field's index in `Paint`, and the value. */
  paints: number[];
  /** How many bodies moved, with `MOVE_STRIDE` numbers for each. */
  moves: number;
}

/** `inPixels` says that the world's unit is the pixel, for which the usual quanta are far too fine. */
export type RecordedStep = (PlainStep | { t: number; changes: WorldChanges }) & { inPixels?: true };

/**
 * The position of each of a move's numbers. `digits` says how much finer than the quanta the pose must be sent. A
 * `flat` (2D) move has one angle as its rotation.
 */
export const Move = { handle: 0, visible: 1, digits: 2, position: 3, rotation: 6, scale: 10, flat: 13 } as const;
export const MOVE_STRIDE = 14;
