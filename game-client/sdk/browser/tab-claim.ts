import type { DeviceStorage } from "../uplink/storage.ts";

/** How long to wait for the tab that holds the device id to answer. Its worker answers, even if its page is busy. */
const ANSWER_MS = 100;

/**
 * Decides which tab holds the device id. It uses a BroadcastChannel, since a plain http:// page has no Web Locks. If an
 * answer comes too late and two tabs both take the id, the newest tab keeps it.
 */
export function tabClaim(tabs: Pick<BroadcastChannel, "onmessage" | "postMessage">): DeviceStorage["claim"] {
  let holds = false;
  let isNewest = false;
  let heldElsewhere = false;
  tabs.onmessage = ({ data }) => {
    if (data === "I take") isNewest = false;
    if (data !== "who holds" && !isNewest) [holds, heldElsewhere] = [false, true];
    else if (holds) tabs.postMessage("I hold");
  };
  return async (force) => {
    if (holds) return true;
    if (!force) {
      heldElsewhere = false;
      tabs.postMessage("who holds");
      await new Promise((resolve) => setTimeout(resolve, ANSWER_MS));
      if (heldElsewhere) return false;
    }
    [holds, isNewest] = [true, force];
    tabs.postMessage(force ? "I take" : "I hold");
    return true;
  };
}
