import type { Object3D } from "three";
import { protocolLimits } from "../../../../shared/protocol/limits.ts";
import type { MirrorContext } from "./context.ts";
import { MirroredObject, type Walk } from "./mirrored-object.ts";

/** Keeps a body for each object of a scene. */
export class SceneWalker {
  readonly #context: MirrorContext;
  readonly #filter?: (object: Object3D) => boolean;
  readonly #known = new Map<Object3D, MirroredObject>();
  readonly #roots: (MirroredObject | undefined)[] = [];
  #seen = 0;

  constructor(context: MirrorContext, filter?: (object: Object3D) => boolean) {
    this.#context = context;
    this.#filter = filter;
  }

  walk(walk: Walk): void {
    this.#seen = 0;
    this.#visit(this.#context.scene.children, undefined, 0, walk);
    if (this.#seen === this.#known.size) return;
    for (const mirrored of this.#known.values()) {
      if (mirrored.walked === walk.number) continue;
      mirrored.remove();
      this.#known.delete(mirrored.object);
    }
  }

  #visit(objects: Object3D[], parent: MirroredObject | undefined, groupOrder: number, walk: Walk): void {
    const last = parent?.children ?? this.#roots;
    if (last.length > objects.length) last.length = objects.length;
    for (let i = 0; i < objects.length; i++) {
      const object = objects[i] as Object3D;
      let mirrored = last[i];
      if (this.#filter?.(object) === false) mirrored = undefined;
      // An object is usually at the same index as in the last walk, which saves a look-up.
      else if (mirrored?.object !== object || mirrored.walked < 0)
        mirrored = this.#known.get(object) ?? this.#add(object, walk);
      last[i] = mirrored;
      if (!mirrored || mirrored.walked === walk.number) continue;
      mirrored.walked = walk.number;
      this.#seen++;
      mirrored.update(parent, groupOrder, walk);
      if (object.children.length > 0 || mirrored.children.length > 0) {
        this.#visit(object.children, mirrored, mirrored.isGroup ? object.renderOrder : groupOrder, walk);
      }
    }
  }

  #add(object: Object3D, walk: Walk): MirroredObject | undefined {
    if (this.#context.writer.roomForBodies <= 0) {
      this.#context.problem(
        `The scene's objects past ${protocolLimits.maxBodies} are left out of the twin; use "filter".`,
      );
      return undefined;
    }
    if (walk.isPartial || !walk.hasTime()) {
      walk.isPartial = true;
      return undefined;
    }
    const mirrored = new MirroredObject(this.#context, object);
    this.#known.set(object, mirrored);
    return mirrored;
  }
}
