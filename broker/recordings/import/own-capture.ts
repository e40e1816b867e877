import { hintFlags } from "../../../shared/api/recordings.ts";
import type { Message } from "../../../shared/protocol/message.ts";
import { fingerprint } from "../../mqtt/upstream/fingerprint.ts";
import type { Store } from "../../store/store.ts";
import { FileError } from "../formats/reading.ts";

// A file that another tool captured from this console holds messages that are already recorded, but with the times at
// which that tool received them.

/**
 * An imported message within this time of an equal live one is the same message. The margin is this wide because
 * mosquitto_sub 1.6 writes whole seconds.
 */
export const NEAR_MS = 2000;
/** How far the clock of the capturing machine is taken to be off at most. */
const MAX_SKEW_MS = 15 * 60_000;
const PROBES = 12;
/** If fewer distinct messages match the recording, the match may be chance. This applies to files that have times. */
const MIN_DISTINCT = 3;
const MAX_SEARCHED_MESSAGES = 50_000;
const MAX_SEARCHED_BYTES = 32 * 1024 * 1024;

/** When the console recorded what equals each of some messages, by their content. */
async function timesOf(store: Store, probes: Message[], isUndated: boolean): Promise<Map<string, number[]>> {
  const times = new Map(probes.map((probe) => [fingerprint(probe), [] as number[]]));
  const sizes = new Set(probes.map(({ payload }) => payload.length));
  const time = probes[0]?.time ?? 0;
  const around = isUndated ? {} : { from: time - MAX_SKEW_MS, to: (probes.at(-1)?.time ?? 0) + MAX_SKEW_MS };
  for (const filter of new Set(probes.map(({ topic }) => topic))) {
    let bytes = 0;
    const query = { ...around, filter, liveOnly: true, newestFirst: true, limit: MAX_SEARCHED_MESSAGES };
    for await (const batch of store.messages(query)) {
      for (const stored of batch) {
        bytes += stored.payload.length;
        if (sizes.has(stored.payload.length) && !stored.replayed) times.get(fingerprint(stored))?.push(stored.time);
      }
      if (bytes > MAX_SEARCHED_BYTES) break;
    }
    if (probes.some((probe) => probe.topic === filter && times.get(fingerprint(probe))?.length === 0)) break;
  }
  return times;
}

/** Refuses a file whose first messages the console recorded itself, if their times cannot tell which those are. */
export async function refuseIfRecorded(store: Store, first: Message[], isUndated: boolean): Promise<void> {
  const live = first.filter(({ retain }) => !retain);
  const probes = (live.length > 0 ? live : first).slice(0, PROBES);
  const [lead] = probes;
  if (!lead || (!isUndated && new Set(probes.map(fingerprint)).size < MIN_DISTINCT)) return;
  const times = await timesOf(store, probes, isUndated);
  const found = probes.map((probe) => times.get(fingerprint(probe)) ?? []);
  const fits = (skewMs: number): boolean =>
    probes.every(({ time }, i) => found[i]?.some((stored) => Math.abs(time - stored - skewMs) <= NEAR_MS));
  if (found.some((some) => some.length === 0) || (!isUndated && fits(0))) return;
  const rarest = found.reduce((best, some, i) => (some.length < (found[best]?.length ?? 0) ? i : best), 0);
  const skews = (found[rarest] ?? []).slice(0, PROBES).map((stored) => (probes[rarest] ?? lead).time - stored);
  const skewMs = isUndated ? skews[0] : skews.find(fits);
  if (skewMs === undefined) return;
  const when = new Date((probes[rarest] ?? lead).time - skewMs).toISOString();
  const cause = isUndated ? "it has no times" : `its clock is ${Math.round(Math.abs(skewMs) / 1000)} s off`;
  throw new FileError(
    `The file begins with messages that this console recorded itself at ${when}. As ${cause}, they would be ` +
      `stored twice. Give ${hintFlags.again} to import it all the same.`,
  );
}
