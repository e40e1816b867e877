import { LRUCache } from "lru-cache";
import { inWholeUnits } from "../../../shared/analysis/alert-words.ts";
import { counted } from "../../../shared/analysis/words.ts";
import { alertLimits, type Finding, type RuleOf } from "../../../shared/api/alerts.ts";
import type { GameEvent } from "../../../shared/kinds/event.ts";
import { sessionPath } from "../../../shared/protocol/topics.ts";
import { groupOf } from "../../errors/grouping.ts";
import { signalOf } from "../../fleet/rollouts/affected-fleet.ts";
import { SeenSeqs } from "../../fleet/seqs.ts";
import { type Condition, isCovered, quoted, type Surroundings } from "./condition.ts";

const SUBJECT = "errors";
const MAX_REMEMBERED_SEQS = 10_000;
/** A count that has been over the threshold must fall to this share of it. */
const RECOVERY = 0.8;
/** Errors are counted in so many slots to a window. */
const SLOTS = 60;

/** Counts each error once, at the time that it happened, so that an old backlog is no burst. */
export function errorRate(rule: RuleOf<"errorRate">, { sight, subjects }: Surroundings): Condition {
  const slotMs = rule.windowMs / SLOTS;
  const beganAt = performance.now();
  const counts = new Map<number, number>();
  const seqs = new SeenSeqs(MAX_REMEMBERED_SEQS);
  /** When each device last had one. */
  const erredAt = new LRUCache<string, number>({ max: alertLimits.namedDevices });
  let last: (Omit<Finding, "text"> & { event: GameEvent }) | undefined;
  return {
    candidates: () => [SUBJECT],
    take(device, reading, { message }) {
      const { key, placed } = reading;
      if (placed.kind !== "event" || placed.value.level !== "error" || !isCovered(rule, device)) return;
      const { ageMs } = signalOf(device, reading, message.time);
      if (ageMs >= rule.windowMs || !seqs.add({ session: sessionPath(key), seq: placed.seq })) return;
      const at = performance.now() - ageMs;
      counts.set(Math.floor(at / slotMs), (counts.get(Math.floor(at / slotMs)) ?? 0) + 1);
      erredAt.set(key.device, at);
      last = { event: placed.value, device: key.device, session: key.session, t: placed.t };
    },
    judge() {
      const now = performance.now();
      const from = now - rule.windowMs;
      let count = 0;
      for (const [slot, inSlot] of counts) {
        if ((slot + 1) * slotMs <= from) counts.delete(slot);
        else count += inSlot;
      }
      const isFiring = subjects.all.get(SUBJECT)?.firing;
      if (!last || count <= rule.errors * (isFiring ? RECOVERY : 1)) {
        // Few errors mean nothing until a whole window has been watched.
        return isFiring && Math.min(now - beganAt, sight.resumedMsAgo) < rule.windowMs ? "unknown" : "clear";
      }
      const devices = [...erredAt].reverse().flatMap(([device, at]) => (at > from - slotMs ? device : []));
      const { event, ...moment } = last;
      const { id: group, title } = groupOf(event);
      const text = `logged the last of ${counted(count, "error")} in ${inWholeUnits(rule.windowMs)}: ${quoted(title)}`;
      return { ...moment, group, text, devices };
    },
  };
}
