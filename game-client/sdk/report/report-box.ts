import { COLORS, element, keepInput } from "./elements.ts";
import { reportForm } from "./report-form.ts";
import type { BegunReport } from "./report-types.ts";

export const TITLE = "Report a bug";

const BOX =
  `all:revert;${COLORS};margin:16px auto auto;width:min(420px,calc(100vw - 32px));max-width:none;height:200px;` +
  "padding:0;border:1px solid #5a6378;border-radius:8px;overflow:hidden;box-shadow:0 8px 32px #0008";

/**
 * A key that was held when the box opened is released inside it. The game must get that `keyup`, or the key would
 * stick.
 */
function passReleases(from: Document, to: Element): void {
  const typed = new Set<string>();
  from.addEventListener("keydown", ({ code, repeat }) => repeat || typed.add(code), true);
  from.addEventListener(
    "keyup",
    (event) => {
      const { key, code, keyCode, location } = event;
      if (!typed.has(code))
        to.dispatchEvent(new KeyboardEvent("keyup", { key, code, keyCode, location, bubbles: true }));
    },
    true,
  );
}

/**
 * Opens the box for a report's note, even over a full-screen game. The form is in an iframe, since engines such as
 * Unity take every key event of the page before any element sees it. Returns the function that closes the box.
 */
export function openReportBox(report: BegunReport, onClosed: () => void): () => void {
  const focused = document.activeElement ?? document.body;
  const open = new AbortController();
  const frame = element("iframe", "all:revert;display:block;width:100%;height:100%;border:0", { title: TITLE });
  const box = element("dialog", BOX, { ariaLabel: TITLE, onclose: close }, frame);
  const { form, focus, send } = reportForm(report, close);

  function close(): void {
    if (open.signal.aborted) return;
    open.abort();
    // Close before removing: that gives the focus back to the game, whereas removing the iframe would lose it.
    box.close();
    window.focus();
    box.remove();
    (focused as HTMLElement).focus?.({ preventScroll: true });
    onClosed();
  }

  keepInput(box);
  document.exitPointerLock?.();
  document.documentElement.append(box);
  box.showModal();
  const inside = frame.contentDocument;
  if (inside) {
    inside.documentElement.style.cssText = inside.body.style.cssText = `${COLORS};height:100%;margin:0`;
    inside.body.append(form);
    passReleases(inside, focused);
    // A sandboxed page may not reach into its own iframe, so there the form goes directly into the box.
  } else frame.replaceWith(form);
  focus();
  // Send the report if the tester leaves the page with the box still open.
  addEventListener("pagehide", send, { capture: true, signal: open.signal });
  return close;
}
