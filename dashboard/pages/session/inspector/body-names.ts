import { Box, Camera, Group, Image, Lightbulb, type LucideIcon } from "lucide-react";
import type { BodyFrame } from "../../../../shared/kinds/physics/body-frame.ts";
import type { Look, LookOf } from "../../../../shared/world/looks.ts";
import { flatLookName } from "../../../../shared/world/paint.ts";

const indexes = new WeakMap<BodyFrame["looks"], Map<string, Look>>();

export function lookNamed<Type extends Look["type"]>(
  { looks }: BodyFrame,
  type: Type,
  name: string | undefined,
): LookOf<Type> | undefined {
  if (!indexes.has(looks)) {
    indexes.set(looks, new Map(looks.flatMap((look) => (look ? [[`${look.type} ${look.name}`, look]] : []))));
  }
  return name === undefined ? undefined : (indexes.get(looks)?.get(`${type} ${name}`) as LookOf<Type> | undefined);
}

export function flatLookOf(step: BodyFrame, slot: number): LookOf<"flat"> | undefined {
  const look = step.details[slot]?.paint?.look;
  return look ? lookNamed(step, "flat", flatLookName(look)) : undefined;
}

const DRAWN_AS = {
  triangles: "Mesh",
  lines: "Lines",
  lineStrip: "Line",
  lineLoop: "Line",
  points: "Points",
  sprite: "Sprite",
};

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** What sort of thing a body is. A mirror's shapes have generated names, so their look decides. */
export function sortOf(step: BodyFrame, slot: number): { name: string; icon: LucideIcon } {
  const { lens, paint } = step.details[slot] ?? {};
  if (lens || paint?.viewWidth) return { name: "Camera", icon: Camera };
  const flat = flatLookOf(step, slot);
  if (flat) return { name: flat.kind, icon: Image };
  const shape = step.roster[slot]?.shape;
  if (shape === undefined) return { name: step.looks.length > 0 ? "Group" : "Body", icon: Group };
  const light = lookNamed(step, "light", shape);
  if (light) return { name: `${capitalised(light.model)} light`, icon: Lightbulb };
  const mesh = lookNamed(step, "mesh", shape);
  if (!mesh) return { name: shape, icon: Box };
  return { name: mesh.skin ? "Skinned mesh" : DRAWN_AS[mesh.draw], icon: mesh.draw === "sprite" ? Image : Box };
}

/** Its label, or else its sort and id. Never a bare number, which would read as a count. */
export function nameOf(step: BodyFrame, slot: number): string {
  const body = step.roster[slot];
  return body?.label ?? `${sortOf(step, slot).name} ${body?.id}`;
}
