import { protocolLimits } from "../../shared/protocol/limits.ts";
import type { Message } from "../../shared/protocol/message.ts";
import type { UpPayload } from "../../shared/protocol/registry.ts";
import { devicePath } from "../../shared/protocol/topics.ts";
import { place } from "../../shared/timeline/entry.ts";
import type { Reading } from "../store/store.ts";
import type { Content } from "./read-message.ts";

/** Backlog comes from recent sessions, so only those need a clock. */
const MAX_CLOCKS = 32;

/** Which session a device is in, and how its sessions' time relates to the console's. */
export interface DeviceClock {
  /** The current session. */
  session: string;
  /** The arrival of its last readable message, in Unix milliseconds. */
  lastSeen: number;
  /** The device has said online, so only another online status changes its current session. */
  sendsStatus: boolean;
  /** For each recent session, the Unix time of `t` = 0, from the message that was least delayed. */
  origins: Map<string, number>;
}

/** Resolves the `session` and `t` of `up` messages. Live traffic has one, and each import its own. */
export class Stamper {
  /** By `game/device`. */
  readonly clocks = new Map<string, DeviceClock>();
  /** The `seq` of each recent session's last online status. */
  readonly #claimSeqs = new WeakMap<DeviceClock, Map<string, number>>();

  /**
   * Sets the message's `session` and `t` where it lacks them. An unreadable message changes no device's state.
   * An `overdue` one is placed where its device was last heard.
   */
  stamp(message: Message, { sender, payload }: Content, overdue = false): Reading | undefined {
    if (!sender) return undefined;
    if (!payload) return void this.#stampUnread(message, devicePath(sender));
    const { session, t } = this.#resolve(devicePath(sender), payload, message, overdue);
    message.session = session;
    message.t = t;
    return { key: { game: sender.game, device: sender.device, session }, placed: place(payload, t) };
  }

  #stampUnread(message: Message, device: string): void {
    const clock = this.clocks.get(device);
    if (!clock || message.session !== undefined) return;
    message.session = clock.session;
    message.t = sinceOrigin(message.time, clock.origins.get(clock.session));
  }

  #resolve(device: string, payload: UpPayload, message: Message, overdue: boolean): { session: string; t: number } {
    const known = this.clocks.get(device);
    const time = overdue && known ? known.lastSeen : message.time;
    const continues = known && time - known.lastSeen < protocolLimits.sessionSilenceMs;
    const named = message.session ?? payload.session;
    const session = named ?? (continues ? known.session : sessionNameAt(time));
    const clock = known ?? { session, lastSeen: time, sendsStatus: false, origins: new Map<string, number>() };
    if (!known) this.clocks.set(device, clock);

    const origin = clock.origins.get(session);
    const givenT = message.t ?? payload.t;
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
    return { session, t: givenT ?? sinceOrigin(time, origin) };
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

const sinceOrigin = (time: number, origin = time): number => Math.max(0, Math.round((time - origin) * 1000) / 1000);

/** Such as 20270102-154237Z. Made from the time alone, so that importing a file twice gives the same sessions. */
const sessionNameAt = (time: number): string =>
  `${new Date(time).toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}Z`;
