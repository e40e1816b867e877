import { useEffect, useEffectEvent } from "react";
import type { Action } from "./playback-actions.ts";

/** Text is being typed, or something is open that has keys of its own. */
const TAKES_ALL_KEYS =
  "input:not([type=radio], [type=checkbox]), textarea, [contenteditable], [role=dialog], [role=menu], [role=listbox]";

/** The keys without which a control could not be worked by keyboard. */
const OWN_KEYS: [selector: string, keys: RegExp][] = [
  ["[role=tab], [type=radio], [role=separator], [role=slider]:not([data-time-axis]), [role=tree], select", /^Arrow/],
  ["button, summary, input, select, [role=tree]", /^ $/],
  ["select", /^.$/],
];
const CONTROLS = OWN_KEYS.map(([selector]) => selector).join();

const keyOf = ({ key, shiftKey }: KeyboardEvent): string =>
  key.length === 1 ? key.toLowerCase() : `${shiftKey ? "Shift+" : ""}${key}`;

/** Runs an action for its key, unless text is being typed. A control reached by keyboard keeps its own keys. */
export function useShortcuts(actions: Action[]): void {
  const run = useEffectEvent((event: KeyboardEvent) => {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    const action = actions.find(({ key }) => key === keyOf(event));
    if (!action || modified || event.defaultPrevented || (event.target as Element).closest(TAKES_ALL_KEYS))
      return false;
    event.preventDefault();
    action.run();
    return true;
  });

  useEffect(() => {
    const stopper = new AbortController();
    const { signal } = stopper;
    let pointed: Element | undefined;
    const isOwn = (event: KeyboardEvent, control: Element): boolean =>
      // A label stands beside its radio button, or around it.
      !(pointed && (control.contains(pointed) || pointed.closest("label")?.control === control)) &&
      OWN_KEYS.some(([selector, keys]) => control.matches(selector) && keys.test(keyOf(event)));
    const onPointerDown = ({ target }: Event): void => {
      pointed = target as Element;
    };
    // This listens in the capture phase, before tabs and similar controls can use the key.
    const onControlKey = (event: KeyboardEvent): void => {
      if (event.key === "Tab") pointed = undefined;
      const control = (event.target as Element).closest(CONTROLS);
      if (control && event.key !== "Escape" && !isOwn(event, control) && run(event)) event.stopPropagation();
    };
    const onOtherKey = (event: KeyboardEvent): void => {
      if (event.key === "Escape" || !(event.target as Element).closest(CONTROLS)) run(event);
    };
    document.addEventListener("pointerdown", onPointerDown, { signal, capture: true });
    document.addEventListener("keydown", onControlKey, { signal, capture: true });
    addEventListener("keydown", onOtherKey, { signal });
    return () => stopper.abort();
  }, []);
}
