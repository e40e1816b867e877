import { BUTTON, element, keepInput } from "./elements.ts";
import { openReportBox, TITLE } from "./report-box.ts";
import type { AddReportControls } from "./report-types.ts";

const CORNER =
  "position:fixed;right:max(8px,env(safe-area-inset-right));bottom:max(8px,env(safe-area-inset-bottom));" +
  "z-index:2147483647;opacity:0.85";

/** Whether the key is a character typed into one of the game's own text fields. That must not open the box. */
const isTyping = (event: KeyboardEvent): boolean => {
  const [target] = event.composedPath();
  return event.key.length === 1 && target instanceof Element && target.matches(":read-write");
};

export const addReportControls: AddReportControls = ({ key, button: hasButton }, begin) => {
  const added = new AbortController();
  let closeBox: (() => void) | undefined;
  function open(): void {
    closeBox ??= openReportBox(begin(), () => {
      closeBox = undefined;
    });
  }

  function onKey(event: KeyboardEvent): void {
    const isOurs = [event.key, event.code].some((name) => name?.toLowerCase() === key?.toLowerCase());
    if (!isOurs || event.ctrlKey || event.metaKey || isTyping(event)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!event.repeat) open();
  }
  if (key) addEventListener("keydown", onKey, { capture: true, signal: added.signal });

  const button = element("button", `${BUTTON};${CORNER}`, { type: "button", onclick: open }, TITLE);
  if (key) button.title = `${TITLE} (${key})`;
  // The button must not take the focus, or the game's space bar would press it.
  button.onmousedown = (event) => event.preventDefault();
  keepInput(button);
  if (hasButton) document.documentElement.append(button);
  return () => {
    added.abort();
    closeBox?.();
    button.remove();
  };
};
