import { BUTTON, COLORS, element } from "./elements.ts";
import type { BegunReport } from "./report-types.ts";

// The text is 16px, because a phone zooms in on a field with smaller text.
const FIELD =
  "flex:1;min-height:0;box-sizing:border-box;width:100%;padding:8px;border:1px solid #5a6378;border-radius:6px;" +
  "background:#12151b;color:inherit;font:16px/1.3 system-ui,sans-serif;resize:none";
const SENT = "Reported. Paste this link into your ticket.";
const WAITING = "Saved. This link will work once the game is online.";

export interface ReportForm {
  form: HTMLElement;
  focus(): void;
  /** Sends the report with the note as typed so far, unless it has been sent. */
  send(): void;
}

/** Asks for the note, and then shows the link. */
export function reportForm(report: BegunReport, close: () => void): ReportForm {
  let isSent = false;
  const field = element("textarea", FIELD, { id: "field", maxLength: 10_000 });
  const label = element("label", "font-weight:600", { htmlFor: "field", ariaLive: "polite" }, "What went wrong?");
  const leave = element("button", BUTTON, { onclick: close }, "Cancel");
  const main = element("button", `${BUTTON};background:#2f62d8;color:#fff`, { onclick: act }, "Send");
  const form = element(
    "div",
    `${COLORS};display:flex;flex-direction:column;gap:8px;box-sizing:border-box;height:100%;padding:12px`,
    {},
    ...[label, field, element("div", "display:flex;gap:8px;justify-content:end", {}, leave, main)],
  );

  function send(): void {
    if (isSent) return;
    isSent = true;
    Object.assign(field, { value: report.send(field.value.trim()), readOnly: true });
    [label.textContent, leave.textContent, main.textContent] = [
      report.isOnline() ? SENT : WAITING,
      "Close",
      "Copy link",
    ];
  }

  function act(): void {
    const copies = isSent;
    send();
    field.focus();
    field.select();
    // `navigator.clipboard` is missing on a plain http:// page.
    if (copies && field.ownerDocument.execCommand("copy")) label.textContent = "The link is copied.";
  }

  form.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && !event.shiftKey && event.target === field) {
      event.preventDefault();
      if (!event.repeat) act();
    }
  };
  return { form, focus: () => field.focus(), send };
}
