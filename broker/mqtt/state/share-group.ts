import type { Subscriber } from "./subscription-index.ts";

/** The members of one shared subscription, which take turns. */
export class ShareGroup {
  /** The full filter, with `$share/` and the group's name. */
  readonly filter: string;
  readonly members: Subscriber[] = [];
  #turn = 0;

  constructor(filter: string) {
    this.filter = filter;
  }

  /**
   * The next member that can be sent a message at once. Failing that, the connected one that is least behind, and
   * only then one that is away.
   */
  pick(): Subscriber | undefined {
    const { members } = this;
    let best: Subscriber | undefined;
    for (let i = 0; i < members.length; i++) {
      this.#turn = (this.#turn + 1) % members.length;
      const member = members[this.#turn] as Subscriber;
      if (member.session.outbox.isReady) return member;
      if (!best || isBetter(member, best)) best = member;
    }
    return best;
  }
}

/** An absent member at QoS 0 ranks lowest, since nothing is queued for it. */
const rank = ({ session, qos }: Subscriber): number => (session.isConnected ? 2 : Math.min(qos, 1));

const isBetter = (a: Subscriber, b: Subscriber): boolean =>
  rank(a) === rank(b) ? a.session.outbox.bytes < b.session.outbox.bytes : rank(a) > rank(b);
