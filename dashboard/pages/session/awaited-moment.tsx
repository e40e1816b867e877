import { Clock } from "lucide-react";
import type { ReactNode } from "react";
import { useSession } from "../../data/session-context.ts";
import { formatSessionTime } from "../../ui/format.ts";
import { Status } from "../../ui/status.tsx";

/** No notice is shown for a moment that is within this of the session's end. */
const NEAR_MS = 1000;

/** Says that the device has not yet sent the moment that the page's address names. */
export function AwaitedMoment(): ReactNode {
  const t = useSession(({ awaitedT = 0, endT }) => (awaitedT > endT + NEAR_MS ? awaitedT : undefined));
  if (t === undefined) return null;
  return (
    <Status icon={Clock} tone="warn">
      Waiting for the device to send {formatSessionTime(t)}
    </Status>
  );
}
