export const COLORS = "color-scheme:dark;background:#1c2029;color:#e8eaf0;font:14px/1.4 system-ui,sans-serif";
export const BUTTON =
  "all:revert;min-height:44px;padding:0 16px;border:1px solid #5a6378;border-radius:6px;background:#2b3140;" +
  "color:#e8eaf0;font:14px system-ui,sans-serif;cursor:pointer";

/** Styles are set by script, which every content security policy allows. Strings become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  style: string,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), properties);
  created.style.cssText = style;
  created.append(...children);
  return created;
}

const INPUT_EVENTS = [
  ...["keydown", "keypress", "keyup", "pointerdown", "pointerup", "mousedown", "mouseup", "click", "wheel"],
  ...["touchstart", "touchmove", "touchend"],
];

/** Keeps key, pointer and touch events inside an element from reaching the game's listeners. */
export function keepInput(within: HTMLElement): void {
  for (const type of INPUT_EVENTS) within.addEventListener(type, (event) => event.stopPropagation(), { passive: true });
}
