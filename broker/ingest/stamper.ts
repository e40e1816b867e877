import { protocolLimits } from "../../shared/protocol/limits.ts";
import type { Message } from "../../shared/protocol/message.ts";
import { kinds, type UpPayload } from "../../shared/protocol/registry.ts";
import { devicePath, type SessionKey } from "../../shared/protocol/topics.ts";
import { place } from "../../shared/timeline/entry.ts";
import type { Reading } from "../store/store.ts";
import { type DeviceClock, hasRestarted, mostT, onDetour, unixUnitMs } from "./device-clock.ts";
import { afterFall, Falls } from "./falls.ts";
import { Leaps } from "./leaps.ts";
import type { Content } from "./read-message.ts";

/** How many sessions' origins are kept for each device. Backlog comes only from recent sessions. */
const MAX_CLOCKS = 32;

const TIME_RULE = "t is the milliseconds since the session began";
const OUT_OF_LINE = `A message's t was far out of line, so it is placed after those before it. Correct the sender: ${TIME_RULE}.`;
const FALLEN = `A session's t went back and stayed there, so it is counted on from the session's end. Correct the sender: ${TIME_RULE}, on a clock that is never set.`;
const STEPS_OUT_OF_LINE = `The times inside a message are far out of line. It is recorded as bytes; correct the sender: ${TIME_RULE}.`;

/** Resolves the `session` and `t` of `up` messages. Live traffic has one, and each import its own. */
export class Stamper {
  /** By `game/device`. */
  readonly clocks = new Map<string, DeviceClock>();
  /** Called with what is wrong with a message's times, and the remedy. */
  onFault: (topic: string, fault: string) => void = () => {};
  /** The `seq` of each recent session's last online status. */
  readonly #claimSeqs = new WeakMap<DeviceClock, Map<string, number>>();
  readonly #watches = new WeakMap<DeviceClock, { leaps: Leaps; falls: Falls }>();

  /**
   * Sets the message's `session` and `t` where it lacks them. An unreadable message changes no device's state. An
   * `overdue` will is placed at the time when its device was last heard.
   */
  stamp(message: Message, { sender, payload }: Content, overdue = false): Reading | undefined {
    if (!sender) return undefined;
    if (!payload) return void this.#stampUnread(message, sender.path);
    const isStamped = message.t !== undefined;
    const { clock, session, t, ownT, origin } = this.#resolve(sender.path, payload, message, overdue);
    message.session = session;
    message.t = t;
    const placed = place(payload, t);
    const leaps = isStamped ? undefined : this.#watchOf(clock, session)?.leaps;
    const limitT = Math.min(mostT(clock, session, message.time), leaps?.reachFrom(t, message.time, origin) ?? Infinity);
    if (placed.endT > Math.max(t, limitT)) return void this.onFault(message.topic, STEPS_OUT_OF_LINE);
    const reading: Reading = { key: { game: sender.game, device: sender.device, session }, path: sender.path, placed };
    const stray = t === ownT ? leaps?.follow(message, placed, origin) : undefined;
    if (stray) {
      clock.reached = { session, t };
      clock.origins.set(session, stray.origin);
      clock.highestT &&= t;
      placed.corrects = { kind: stray.placed.kind, strayT: stray.placed.t, t: stray.message.t ?? t };
      reading.corrected = stray.message;
      this.onFault(stray.message.topic, OUT_OF_LINE);
    }
    if (leaps && ownT !== undefined && tellsTheTime(message, payload)) {
      message.t = this.#followFall(clock, payload, ownT, message);
      if (message.t !== t) reading.placed = place(payload, message.t);
    }
    if (clock.shifted && session === clock.session) {
      reading.startedAt = clock.origins.get(session);
      clock.shifted = false;
    }
    return reading;
  }

  /** Places a session's next messages after a stray `t` that the store could not move. */
  goOnFrom(key: SessionKey, strayT: number): void {
    const clock = this.clocks.get(devicePath(key));
    const origin = clock?.origins.get(key.session);
    if (!clock || origin === undefined || clock.reached?.session !== key.session || clock.reached.t >= strayT) return;
    clock.origins.set(key.session, origin - (strayT - clock.reached.t));
    this.#lift(clock, clock.reached.t, strayT, strayT);
  }

  /** Shifts the session's later messages, so that `t` becomes `toT`. `highestT` is the session's highest so far. */
  #lift(clock: DeviceClock, t: number, toT: number, highestT: number): void {
    const { session, fall } = clock;
    const earlierMs = fall?.session === session ? fall.byMs : 0;
    clock.fall = { session, fromT: highestT - earlierMs, byMs: toMicroseconds(earlierMs + toT - t) };
    clock.reached = { session, t: toT };
    this.#watches.delete(clock);
  }

  #stampUnread(message: Message, device: string): void {
    const clock = this.clocks.get(device);
    if (!clock || message.session !== undefined) return;
    message.session = clock.session;
    message.t = sinceOrigin(message.time, clock.origins.get(clock.session));
  }

  /** The detectors of leaps and falls. Only a device's current session has them. */
  #watchOf(clock: DeviceClock, session: string): { leaps: Leaps; falls: Falls } | undefined {
    if (session !== clock.session) return undefined;
    const known = this.#watches.get(clock);
    if (known?.leaps.session === session) return known;
    const watch = { leaps: new Leaps(session), falls: new Falls() };
    this.#watches.set(clock, watch);
    return watch;
  }

  /** Finds a message's session and `t`. The `origin` that it returns is the session's from before this message. */
  #resolve(
    device: string,
    payload: UpPayload,
    message: Message,
    overdue: boolean,
  ): { clock: DeviceClock; session: string; t: number; ownT?: number; origin?: number } {
    const known = this.clocks.get(device);
    const time = overdue && known ? known.lastSeen : message.time;
    const given = message.session ?? payload.session;
    // The clock's own copy of the name is quicker to compare and to look up than one that was just parsed.
    const named = given === known?.session ? known?.session : given;
    const conn = payload.kind === "status" && payload.value.online ? payload.value.conn : undefined;
    const session = named ?? unnamedSession(known, { t: payload.t, seq: payload.seq, conn }, time);
    const clock = known ?? { session, lastSeen: time, sendsStatus: false, origins: new Map<string, number>(), conn };
    if (!known) this.clocks.set(device, clock);

    const origin = clock.origins.get(session);
    const { t: givenT, ownT } =
      message.t === undefined
        ? this.#inLine(clock, session, payload, { topic: message.topic, time })
        : { t: message.t };
    if (named === undefined) {
      const isInLine = givenT === payload.t;
      clock.highestT = Math.max(origin === undefined ? 0 : (clock.highestT ?? 0), isInLine ? (givenT ?? 0) : 0);
    }
    if (origin === undefined || (givenT !== undefined && time - givenT < origin)) {
      clock.origins.set(session, time - (givenT ?? 0));
    }
    // A status that names no session says nothing about which one is current.
    const claims = named !== undefined && payload.kind === "status" && payload.value.online;
    const appears = origin === undefined && (!clock.sendsStatus || named === undefined);
    if (claims ? !this.#isRepeatedClaim(clock, session, payload.seq) : appears) {
      clock.session = session;
      clock.sendsStatus = claims;
    }
    clock.lastSeen = time;
    if (clock.origins.size > MAX_CLOCKS) {
      clock.origins.delete([...clock.origins.keys()].find((old) => old !== clock.session) ?? "");
    }
    return { clock, session, t: givenT ?? sinceOrigin(time, origin), ownT, origin };
  }

  /**
   * Checks the device's `t`, since one wild value would stay at the end of its session and hide all later ones. `ownT`
   * is set if the device is believed, and may be negative.
   */
  #inLine(
    clock: DeviceClock,
    session: string,
    { kind, t: givenT }: UpPayload,
    { topic, time }: Pick<Message, "topic" | "time">,
  ): { t?: number; ownT?: number } {
    if (givenT === undefined) return {};
    const isUnixTime = unixUnitMs(givenT, time) !== undefined;
    const origin = clock.origins.get(session);
    const isPlain = !(isUnixTime && origin === undefined) && givenT <= mostT(clock, session, time);

    const counted = isPlain ? givenT : toMicroseconds(onDetour(clock, session, givenT, time));
    const ownT = afterFall(clock, session, counted, time);
    const isBelieved = this.#watchOf(clock, session)?.leaps.believes(ownT, time, origin) !== false;
    const { reached, strayed } = clock;
    clock.strayed = !isBelieved || !(isPlain || isUnixTime);
    if (clock.strayed) this.onFault(topic, OUT_OF_LINE);
    const t = isBelieved ? Math.max(0, ownT) : sinceOrigin(time, origin);
    // A game's `t` may lag behind real time, so place one stray state no later than the last good `t`. Otherwise it
    // would hide the game's next values.
    const isLone = clock.strayed && !strayed && reached?.session === session;
    if (isLone && kinds[kind].flow !== "events") return { t: Math.min(t, reached.t) };
    return { t, ownT: isBelieved ? ownT : undefined };
  }

  /** If the session's `t` has fallen, moves this message and all later ones to the session's end. Returns its `t`. */
  #followFall(clock: DeviceClock, { kind, seq }: UpPayload, t: number, { topic, time }: Message): number {
    const { session, reached } = clock;
    const highestT = reached?.session === session ? reached.t : 0;
    const hasFallen = this.#watchOf(clock, session)?.falls.hasFallen({ kind, seq, t, time }, highestT);
    const placedT = Math.max(hasFallen ? Math.max(highestT, sinceOrigin(time, clock.origins.get(session))) : 0, t);
    if (reached?.session === session) reached.t = Math.max(highestT, placedT);
    else clock.reached = { session, t: placedT };
    if (!hasFallen) return placedT;
    this.#lift(clock, t, placedT, highestT);
    this.onFault(topic, FALLEN);
    return placedT;
  }

  /** A late copy of an online status must not bring back a session that the device has left. */
  #isRepeatedClaim(clock: DeviceClock, session: string, seq: number | undefined): boolean {
    if (seq === undefined) return false;
    const seqs = this.#claimSeqs.get(clock) ?? new Map<string, number>();
    this.#claimSeqs.set(clock, seqs);
    if (seq <= (seqs.get(session) ?? -1)) return true;
    seqs.set(session, seq);
    for (const old of seqs.keys()) if (!clock.origins.has(old)) seqs.delete(old);
    return false;
  }
}

/** Whether a message's `t` shows its session's clock. That of a will, an asset or a replayed message can be old. */
const tellsTheTime = ({ replayed }: Message, payload: UpPayload): boolean =>
  !replayed && kinds[payload.kind].flow !== "files" && !(payload.kind === "status" && !payload.value.online);

/** The session of a message that names none. */
function unnamedSession(
  clock: DeviceClock | undefined,
  message: Parameters<typeof hasRestarted>[1],
  time: number,
): string {
  const restarted = clock && hasRestarted(clock, message, time);
  if (clock && !restarted && time - clock.lastSeen < protocolLimits.sessionSilenceMs) return clock.session;
  const name = sessionNameAt(time);
  let free = name;
  for (let count = 2; clock?.origins.has(free); count++) free = `${name}-${count}`;
  return free;
}

const toMicroseconds = (ms: number): number => Math.round(ms * 1000) / 1000;
const sinceOrigin = (time: number, origin = time): number => Math.max(0, toMicroseconds(time - origin));

/** Such as 20270102-154237Z. Made from the time alone, so that importing a file twice gives the same sessions. */
const sessionNameAt = (time: number): string =>
  `${new Date(time).toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}Z`;
