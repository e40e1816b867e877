import type { z } from "zod";
import { describeIssue } from "../../../shared/protocol/fields.ts";
import { boardSchema } from "../../../shared/protocol/kinds/board.ts";
import { eventSchema } from "../../../shared/protocol/kinds/event.ts";
import { sceneSchema } from "../../../shared/protocol/kinds/scene.ts";
import type { UpKind } from "../../../shared/protocol/registry.ts";

/** Checks what a game writes itself, since its maker may not be looking at the dashboard. One fault a kind is told. */
export function payloadChecker(onProblem: (message: string) => void): (kind: UpKind, json: string) => void {
  const schemas = new Map<UpKind, z.ZodType>([
    ["board", boardSchema],
    ["scene", sceneSchema],
    ["event", eventSchema],
  ]);
  return (kind, json) => {
    const error = schemas.get(kind)?.safeParse(JSON.parse(json)).error;
    if (!error) return;
    schemas.delete(kind);
    onProblem(`The console records but cannot show what ${kind}() was given (${describeIssue(error)}).`);
  };
}
