import { isFlightKey } from "../../twin/flight.ts";

/** A press that moves further than this turned the camera, and is no click. */
const CLICK_PX = 4;

interface Gestures {
  /** In CSS pixels of the canvas. */
  click(x: number, y: number): void;
  /**
   * The user begins to move the camera by a drag, the wheel or a key. It is called before the camera gets the event.
   */
  move(): void;
}

/** Returns the function that stops listening. */
export function onGestures(canvas: HTMLCanvasElement, { click, move }: Gestures): () => void {
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true, passive: true };
  let pressed = { clientX: 0, clientY: 0 };
  const hasMoved = ({ clientX, clientY }: MouseEvent): boolean =>
    Math.hypot(clientX - pressed.clientX, clientY - pressed.clientY) > CLICK_PX;
  const press = (event: PointerEvent): void => {
    pressed = event;
  };
  canvas.addEventListener("pointerdown", press, options);
  canvas.addEventListener("pointermove", (event) => event.buttons > 0 && hasMoved(event) && move(), options);
  canvas.addEventListener("click", (event) => hasMoved(event) || click(event.offsetX, event.offsetY), options);
  canvas.addEventListener("wheel", move, options);
  canvas.addEventListener("keydown", (event) => isFlightKey(event) && move(), options);
  Object.assign(canvas, {
    tabIndex: 0,
    role: "application",
    ariaLabel: "The world. W, A, S, D, Q and E fly the camera",
  });
  return () => {
    listening.abort();
    for (const name of ["tabindex", "role", "aria-label"]) canvas.removeAttribute(name);
  };
}
