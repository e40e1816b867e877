import { FlatColliders } from "../flat/colliders.ts";
import { MatterReader } from "../matter/matter-reader.ts";
import type { MatterEngine } from "../matter/matter-types.ts";
import type { MirrorHost } from "../mirror-host.ts";
import { labelOf } from "./labels.ts";
import type { ArcadeBody, ArcadeWorld, GameObject, Scene } from "./parts.ts";
import type { PhaserMirrorOptions, PhaserObject } from "./phaser-types.ts";

/** Phaser 3 keeps bodies in its own set class, and Phaser 4 in a native `Set`. */
const membersOf = (set: ArcadeWorld["bodies"]): Iterable<ArcadeBody> => (set instanceof Set ? set : set.entries);

/** Sends the Arcade and Matter bodies of a scene, which the twin shows over its art. */
export class Bodies {
  readonly #colliders: FlatColliders;
  readonly #filter: PhaserMirrorOptions["filter"];
  #matter?: { engine: MatterEngine; reader: MatterReader };
  readonly #labels = new WeakMap<GameObject, { name: string; label: string }>();
  #hadAny = false;

  constructor(host: MirrorHost, { filter }: PhaserMirrorOptions) {
    this.#colliders = new FlatColliders(host);
    this.#filter = filter;
  }

  send(scene: Scene | undefined): void {
    const [arcade, engine] = [scene?.sys.arcadePhysics?.world, scene?.sys.matterPhysics?.world?.engine];
    if (engine !== this.#matter?.engine) {
      this.stop();
      const filter = (body: object): boolean => this.#isWanted(body);
      this.#matter = engine && { engine, reader: new MatterReader(engine, { filter }) };
    }
    let hasAny = engine !== undefined;
    this.#matter?.reader.read(this.#colliders);
    for (const set of arcade ? [arcade.bodies, arcade.staticBodies] : []) {
      for (const body of membersOf(set)) {
        hasAny = true;
        if (body.enable && this.#isWanted(body)) this.#addArcade(body, set === arcade?.staticBodies);
      }
    }
    if (hasAny || this.#hadAny) this.#colliders.send();
    this.#hadAny = hasAny;
  }

  flush(): void {
    this.#colliders.flush();
  }

  stop(): void {
    this.#matter?.reader.stop();
    this.#matter = undefined;
  }

  #isWanted({ gameObject }: { gameObject?: PhaserObject | null }): boolean {
    return !gameObject || this.#filter?.(gameObject) !== false;
  }

  #labelOf(object: GameObject): string {
    const known = this.#labels.get(object);
    if (known && known.name === object.name) return known.label;
    const label = `Body of ${object.name || labelOf(object)}`;
    this.#labels.set(object, { name: object.name, label });
    return label;
  }

  #addArcade(body: ArcadeBody, isStatic: boolean): void {
    const { position, width, height, isCircle, velocity, blocked, touching } = body;
    const meets = (side: keyof ArcadeBody["blocked"]): boolean => blocked[side] || touching[side];
    this.#colliders.add(body, {
      label: body.gameObject ? this.#labelOf(body.gameObject) : "Arcade body",
      x: position.x + width / 2,
      y: position.y + height / 2,
      vx: isStatic ? undefined : velocity.x,
      vy: isStatic ? undefined : velocity.y,
      state: isStatic
        ? undefined
        : { up: meets("up"), down: meets("down"), left: meets("left"), right: meets("right") },
      outline: () =>
        isCircle ? { type: "sphere", radius: width / 2 } : { type: "box", size: { x: width, y: height } },
      version: isCircle ? -width : width * 65_536 + height,
    });
  }
}
