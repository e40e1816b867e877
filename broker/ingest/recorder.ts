import type { Limits } from "../../shared/protocol/limits.ts";
import type { Publish, StoredMessage } from "../../shared/protocol/message.ts";
import type { SessionKey } from "../../shared/protocol/topics.ts";
import { Clock } from "../clock.ts";
import type { Problems } from "../problems.ts";
import type { Reading, Store } from "../store/store.ts";
import { shiftClock } from "./device-clock.ts";
import type { Content } from "./read-message.ts";
import type { Readers } from "./readers.ts";
import { REPLAY_CLIENT_PREFIX } from "./replay-client.ts";
import { RunReader } from "./run-reader.ts";
import { Stamper } from "./stamper.ts";

// Messages wait for the end of the event loop's turn, or until this much has gathered, and are then read together. That
// is far faster than reading each between two socket reads, which push the parser out of the CPU's caches.
const RUN_MESSAGES = 128;
const RUN_BYTES = 128 * 1024;

/**
 * Where a live message came from. A `seed` is a retained message that an upstream broker had in store. It may be old,
 * so it only sets state.
 */
export interface Source {
  via: "client" | "console" | "upstream" | "seed";
  /** The client id, operator or upstream address. */
  name: string;
  /** The broker sent it for a client that went without a goodbye. */
  will?: boolean;
  /** The will of a connection that ended when the console crashed. It is placed at that moment, and not now. */
  overdue?: boolean;
  /** The upstream broker passed on the publisher's retain flag, as only MQTT 5 can. */
  hasOwnFlag?: boolean;
  /** A replay sent it to the upstream broker. */
  replayed?: boolean;
}

export interface Recorded {
  message: StoredMessage;
  /** Given for a readable `up` message. Its value may be only its kind's `outline`. */
  reading?: Reading;
  source: Source;
}

/** The one way into the recording for live messages, whoever publishes them. */
export class Recorder {
  readonly stamper = new Stamper();
  readonly clock = new Clock();
  readonly runReader: RunReader;
  /**
   * Called with the paths of devices that have no clock in memory, before their messages are stamped, to restore it.
   */
  beforeStamping: (devices: string[]) => void = () => {};
  /** The names under which the console's running replays publish. Their messages are marked. */
  readonly replaySources = new Set<string>();
  readonly #store: Store;
  readonly #problems: Problems;
  readonly #listeners: ((recorded: Recorded) => void)[] = [];
  #run: Recorded[] = [];
  /** The runs that have ended and are not yet in the store, oldest first. */
  readonly #unstored: Recorded[][] = [];
  #runBytes = 0;

  constructor(store: Store, limits: Limits, problems: Problems, readers: Readers) {
    this.#store = store;
    this.runReader = new RunReader(readers, limits, problems);
    this.#problems = problems;
    this.stamper.onFault = (topic, fault) => problems.report(topic, fault);
    this.clock.onJump((byMs) => {
      for (const { message } of [...this.#unstored.flat(), ...this.#run]) if (message.id === 0) message.time += byMs;
      for (const clock of this.stamper.clocks.values()) shiftClock(clock, byMs);
      problems.report(
        "clock",
        `The host's clock was set ${byMs > 0 ? "forward" : "back"} by ${Math.round(Math.abs(byMs) / 1000)} s. Arrival times follow it; timelines and the order of messages do not change. If it is wrong, correct it.`,
      );
    });
  }

  /** Takes a message into the store's next commit. Acknowledge it only after `store.committed()`. */
  record({ topic, qos, retain, payload, properties }: Publish, source: Source): void {
    const message: StoredMessage = { id: 0, time: this.clock.now(), topic, qos, retain, payload };
    if (properties) message.properties = properties;
    if (this.#isReplay(source)) message.replayed = true;
    if (this.#run.push({ message, reading: undefined, source }) === 1) this.#store.beforeCommit(() => this.#endRun());
    this.#runBytes += payload.length;
    if (this.#run.length >= RUN_MESSAGES || this.#runBytes >= RUN_BYTES) this.#endRun();
  }

  /**
   * Listeners run for every live message, in order and before its commit, so what they write to a table is
   * committed with it. They must be quick, must not throw, and must not publish before they have returned.
   */
  onRecord(listener: (recorded: Recorded) => void): void {
    this.#listeners.push(listener);
  }

  #isReplay({ via, name, replayed = false }: Source): boolean {
    if (via === "client") return name.startsWith(REPLAY_CLIENT_PREFIX);
    return replayed || (this.replaySources.size > 0 && this.replaySources.has(name));
  }

  /** The store cannot move a stray message that it has begun to compact. The session must then go on from that `t`. */
  #checkCorrection(key: SessionKey, strayT: number): void {
    this.#store.session(key).then(
      (session) => (session?.durationMs ?? 0) >= strayT && this.stamper.goOnFrom(key, strayT),
      // The store has closed, or is being repaired.
      () => {},
    );
  }

  #endRun(): void {
    const run = this.#run;
    const bytes = this.#runBytes;
    if (run.length === 0) return;
    this.#run = [];
    this.#runBytes = 0;
    const isFirst = this.#unstored.push(run) === 1;
    const { contents, ready } = this.runReader.read(run.map(({ message }) => message));
    if (isFirst && !ready) this.#storeRun(run, contents);
    else this.#store.holdCommit({ bytes, ready, write: () => this.#storeRun(run, contents) });
  }

  #storeRun(run: Recorded[], contents: Content[]): void {
    const unclocked: string[] = [];
    for (const { sender } of contents) {
      if (sender && !this.stamper.clocks.has(sender.path)) unclocked.push(sender.path);
    }
    if (unclocked.length > 0) this.beforeStamping(unclocked);
    run.forEach((recorded, i) => {
      const { message, source } = recorded;
      const content = contents[i] as Content;
      if (content.fault) {
        this.#problems.report(message.topic, content.fault);
        if (content.sender) this.runReader.suspect(message.topic);
      }
      recorded.reading = this.stamper.stamp(message, content, source.overdue);
      const placed = recorded.reading?.placed;
      if (placed?.kind === "status" && !placed.value.online && source.via === "client" && !message.replayed)
        placed.isGoodbye = !source.will;
      message.id = this.#store.append(message, recorded.reading);
      if (recorded.reading?.placed.corrects)
        this.#checkCorrection(recorded.reading.key, recorded.reading.placed.corrects.strayT);
      for (const listener of this.#listeners) listener(recorded);
    });
    this.#unstored.shift();
  }
}
