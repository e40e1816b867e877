import { groupBy } from "../../shared/protocol/group-by.ts";
import type { StoredMessage } from "../../shared/protocol/message.ts";
import { encodeRecords } from "../../shared/protocol/records.ts";
import { kinds } from "../../shared/protocol/registry.ts";
import { changedTopic, feedTopic } from "../../shared/protocol/topics.ts";
import type { Broker } from "../mqtt/broker.ts";
import type { Store } from "../store/store.ts";
import { type KnownTopic, knownTopic } from "./known-topics.ts";
import type { Recorder } from "./recorder.ts";

const CHANGE_PERIOD_MS = 250;

/** Sends each readable `up` message, once it is committed, to the dashboards that watch its device and kind. */
export function startFeed(recorder: Recorder, store: Store, broker: Broker): void {
  let waiting: [topic: string, message: StoredMessage][] | undefined;
  let waitingFor: Promise<void> | undefined;

  recorder.onRecord(({ message, reading }) => {
    if (!reading || kinds[reading.placed.kind].flow === "files") return;
    const { key, placed, corrected } = reading;
    if (corrected && placed.corrects) send(feedTopic(key, placed.corrects.kind), corrected as StoredMessage);
    send((knownTopic(message.topic) as KnownTopic).feed, message);
  });

  function send(topic: string, message: StoredMessage): void {
    const commit = store.committed();
    if (!waiting || commit !== waitingFor) {
      const group: typeof waiting = [];
      waiting = group;
      waitingFor = commit;
      void commit.then(() => {
        if (waiting === group) waiting = undefined;
        // Check for watchers only after the commit: a dashboard that joined during it could not read these from the
        // store.
        const watched = group.filter(([feed]) => broker.isWatched(feed));
        for (const [feed, entries] of groupBy(watched, ([feed]) => feed))
          broker.announce(feed, encodeRecords(entries.map(([, one]) => one)));
      });
    }
    waiting.push([topic, message]);
  }
}

/** Announces a subject's first change at once, and further ones at most once a period. */
export function changeAnnouncer(announce: Broker["announce"]): (subject: string) => void {
  const changedAgain = new Map<string, boolean>();
  return function changed(subject) {
    const resting = changedAgain.has(subject);
    changedAgain.set(subject, resting);
    if (resting) return;
    setImmediate(() => announce(changedTopic(subject), new Uint8Array()));
    setTimeout(() => {
      const again = changedAgain.get(subject);
      changedAgain.delete(subject);
      if (again) changed(subject);
    }, CHANGE_PERIOD_MS).unref();
  };
}
