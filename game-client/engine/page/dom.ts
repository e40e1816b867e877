/** An element of the page's own HTML. */
export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found as T;
}

/** Text among the children stays text. */
export function create<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

const motionQuery = matchMedia("(prefers-reduced-motion: reduce)");
export const reducedMotion = (): boolean => motionQuery.matches;

/** A key that is the game's to handle: not a shortcut of the browser's. */
export const isPlainKey = (event: KeyboardEvent): boolean => !(event.ctrlKey || event.metaKey || event.altKey);

/** By place on the keyboard, so that WASD is ZQSD in France. */
export const keyDirections = new Map<string, "up" | "down" | "left" | "right">([
  ["ArrowUp", "up"],
  ["ArrowDown", "down"],
  ["ArrowLeft", "left"],
  ["ArrowRight", "right"],
  ["KeyW", "up"],
  ["KeyS", "down"],
  ["KeyA", "left"],
  ["KeyD", "right"],
]);
