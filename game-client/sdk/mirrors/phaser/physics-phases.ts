import type { Phase, Phases } from "../../profiler/phases.ts";
import type { Emitter, Game } from "./parts.ts";

/** How EventEmitter3 keeps the listeners of an event that has several. */
type Listeners = { _events?: { update?: { context: unknown }[] } };

/**
 * Times a physics world's step, which runs as a listener of its scene's "update". Phaser has no event for its start, so
 * two listeners are moved to just before and after it. The game's own keep their order. Returns the function that stops
 * it.
 */
function timePhysics(events: Emitter, world: object, { begin, end }: Phase): () => void {
  events.on("update", begin);
  events.on("update", end);
  const listeners = (events as Listeners)._events?.update ?? [];
  const at = listeners.findIndex(({ context }) => context === world);
  const stop = (): void => {
    events.off("update", begin);
    events.off("update", end);
  };
  if (at < 0) stop();
  else {
    const sides = listeners.splice(-2);
    listeners.splice(at, 1, ...sides.toSpliced(1, 0, listeners[at] as { context: unknown }));
  }
  return stop;
}

/** Makes a zone of each step of a game's physics worlds. A scene has a new world each time that it starts. */
export class PhysicsPhases {
  readonly #phases?: Phases;
  readonly #stops = new Map<object, () => void>();

  constructor(phases: Phases | undefined) {
    this.#phases = phases;
  }

  follow(game: Game): void {
    const gone = new Set(this.#stops.keys());
    for (const { sys } of game.scene.scenes) {
      for (const world of [sys.arcadePhysics?.world, sys.matterPhysics?.world]) {
        if (world && this.#phases && !gone.delete(world))
          this.#stops.set(world, timePhysics(sys.events, world, this.#phases.named("Phaser physics")));
      }
    }
    this.stop(gone);
  }

  stop(worlds: Iterable<object> = this.#stops.keys()): void {
    for (const world of worlds) {
      this.#stops.get(world)?.();
      this.#stops.delete(world);
    }
  }
}
