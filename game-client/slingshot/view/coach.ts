import { element } from "../../engine/page/dom.ts";
import { type Lesson, Tutorial } from "../../engine/page/tutorial.ts";
import type { Piece } from "../rules/turn.ts";
import type { Camera } from "./camera.ts";

const mapLesson = (): Lesson => ({
  element: element("map").querySelector(".next") ?? element("map"),
  title: "Choose a path",
  description: "Fight your way up to the boss. HP carries over from floor to floor.",
});

/** The slingshot's two lessons. */
export class Coach {
  readonly #tutorial = new Tutorial("slingshot");
  readonly #camera: Camera;
  readonly #spot = element("spot");

  constructor(camera: Camera) {
    this.#camera = camera;
    // The next frame shows the lesson again, in its new place.
    new ResizeObserver(() => this.rest()).observe(element("stage"));
  }

  teachMap(): void {
    this.#tutorial.teach("map", mapLesson);
  }

  /** The canvas has no parts to light up, so an empty element is laid over the unit. */
  teachShot({ position }: Piece): void {
    this.#tutorial.teach("shoot", () => {
      const { leftPx, topPx } = this.#camera.toStage(position);
      Object.assign(this.#spot.style, { left: `${leftPx}px`, top: `${topPx}px` });
      return {
        element: this.#spot,
        title: "Pull back and let go",
        description:
          "Drag away from the enemy, as with a slingshot. Or aim with the arrow keys and press Space. " +
          "The gold ring hits harder, and grows when it is passed to a friend.",
      };
    });
  }

  learnt(lesson: "map" | "shoot"): void {
    this.#tutorial.learnt(lesson);
  }

  rest(): void {
    this.#tutorial.hide();
  }
}
