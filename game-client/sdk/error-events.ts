import { messageOf } from "./names.ts";
import type { Twin } from "./twin.ts";

const MAX_ERRORS_PER_SECOND = 10;

/**
 * Makes events of uncaught errors, and has each saved with the steps and frames that led to it. A loop that throws on
 * every frame must not flood the link, so the excess is counted.
 */
export function errorEvents(
  twin: Pick<Twin, "event" | "now">,
  save: () => void,
  onExcess: () => void,
): (error: unknown) => void {
  let secondT = -Infinity;
  let sent = 0;
  return (error) => {
    if (twin.now() - secondT >= 1000) {
      secondT = twin.now();
      sent = 0;
    }
    if (++sent > MAX_ERRORS_PER_SECOND) return onExcess();
    twin.event("uncaught-error", error instanceof Error ? error : { message: messageOf(error) }, "error");
    save();
  };
}
