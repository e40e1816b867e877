/** Elements that take over the keyboard for a while, and then give the focus back to what opened them. */
const LAYERS = "[role=dialog], [role=menu], [role=alert]";

/** An element, and where each of its ancestors stood, innermost first. */
interface Place {
  element: HTMLElement;
  around: { parent: HTMLElement; beside: (Element | null)[] }[];
}

function placeOf(element: HTMLElement): Place {
  const around: Place["around"] = [];
  for (let child = element; child.parentElement && child.parentElement !== document.body; child = child.parentElement) {
    around.push({ parent: child.parentElement, beside: [child.nextElementSibling, child.previousElementSibling] });
  }
  return { element, around };
}

const isUsable = (element: HTMLElement): boolean => element.isConnected && !element.matches(":disabled");

/**
 * Where to put the focus instead: a neighbouring row, or else the container. Never a control, which a held key would
 * press.
 */
function standInFor({ around }: Place): HTMLElement | undefined {
  const { parent, beside = [] } = around.find(({ parent }) => parent.checkVisibility()) ?? {};
  const row = beside.find((one) => one?.isConnected && one.matches("li, tr"));
  return (row as HTMLElement | undefined) ?? parent;
}

/**
 * A browser drops the focus when its element is removed or disabled. For keyboard users this puts it back: on the
 * opener of a closed dialog, on a control that is enabled again, or else as near as it can. Returns the function that
 * stops it.
 */
export function keepFocus(): () => void {
  const stopper = new AbortController();
  const options = { signal: stopper.signal, capture: true };
  let last: Place | undefined;
  let lastOutsideLayers: Place | undefined;
  let standIn: HTMLElement | undefined;

  function restore(): void {
    const { activeElement } = document;
    if (!last) return;
    if (isUsable(last.element)) {
      if (activeElement === standIn) last.element.focus({ preventScroll: true });
      return;
    }
    if (activeElement !== document.body && activeElement !== last.element) return;
    if (last.around.some(({ parent }) => parent.matches(LAYERS) && !parent.isConnected)) last = lastOutsideLayers;
    if (last && isUsable(last.element)) last.element.focus({ preventScroll: true });
    else if (last) lend(standInFor(last));
  }

  function lend(element: HTMLElement | undefined): void {
    standIn = element;
    if (element && !element.hasAttribute("tabindex")) {
      element.tabIndex = -1;
      element.toggleAttribute("data-stands-in", true);
      element.addEventListener("blur", () => element.removeAttribute("tabindex"), { once: true });
    }
    element?.focus({ preventScroll: true });
  }

  function onFocus({ target }: FocusEvent): void {
    if (target === standIn || !(target instanceof HTMLElement)) return;
    standIn = undefined;
    last = placeOf(target);
    if (!target.closest(LAYERS)) lastOutsideLayers = last;
  }

  const changes = new MutationObserver(restore);
  const watch = (): void =>
    changes.observe(document.body, { childList: true, subtree: true, attributeFilter: ["disabled"] });
  document.addEventListener("focusin", onFocus, options);
  document.addEventListener("keydown", watch, options);
  document.addEventListener("pointerdown", () => changes.disconnect(), options);
  return () => {
    stopper.abort();
    changes.disconnect();
  };
}
