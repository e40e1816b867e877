import type { UpKind } from "../../../shared/protocol/registry.ts";
import type { UplinkOrder } from "../orders.ts";

/** This is small because the game's own saves share localStorage's quota. */
const MOST_STORED_CHARS = 256 * 1024;

export type Seqs = Partial<Record<UpKind, number>>;

/** The messages of one session that its worker had not stored when the page ended. */
export interface Unstored {
  session: string;
  messages: { kind: UpKind; seq: number; t: number; json: string }[];
}

/** `lost` counts the messages for which there was no room. */
export interface LeftOver {
  runs: Unstored[];
  lost: number;
}

/**
 * Keeps events, boards and other JSON messages from being lost when a page closes. The worker takes a while to start
 * and to write, and dies with its page, so the page holds each message until the worker has stored it. If the page ends
 * first, it writes them to localStorage, which is synchronous, and the next run sends them.
 */
export class LastWords {
  /** What earlier runs left in localStorage. It stays there until the worker has stored it. */
  readonly leftOver: LeftOver;
  readonly #key: string;
  readonly #session: string;
  #orders: UplinkOrder[] = [];
  #seqs: Seqs = {};
  #handedOver = false;
  #wrote = false;
  /** How much this run has already added to the stored `lost`, so that a second `leave` does not add it again. */
  #counted = 0;

  constructor(storageName: string, session: string) {
    this.#key = `${storageName}/unsent`;
    this.#session = session;
    this.leftOver = this.#read();
  }

  /** Call this for each order, after posting it to the worker. */
  keep(order: UplinkOrder): void {
    if (order.type === "json") this.#orders.push(order);
  }

  /** Forgets the oldest `count` orders, which the worker has stored. `seqs` is the next `seq` of each kind. */
  stored(count: number, seqs: Seqs): void {
    this.#orders = this.#orders.slice(count);
    this.#seqs = seqs;
    if (!this.#handedOver) {
      this.#handedOver = true;
      const taken = new Set(this.leftOver.runs.map(({ session }) => session));
      const { runs, lost } = this.#read();
      this.#write({
        runs: runs.filter(({ session }) => !taken.has(session)),
        lost: Math.max(0, lost - this.leftOver.lost),
      });
    }
    if (this.#wrote) this.leave();
  }

  /** Writes the messages that are not yet stored to localStorage. Call it whenever the page may be about to end. */
  leave(): void {
    if (this.#orders.length === 0 && !this.#wrote) return;
    const stored = this.#read();
    const runs = stored.runs.filter(({ session }) => session !== this.#session);
    const seqs = { ...this.#seqs };
    const all = this.#orders.flatMap((order) => {
      if (order.type !== "json") return [];
      const { kind, t, json, losses = [] } = order;
      for (const loss of losses) if (loss.kind) seqs[loss.kind] = (seqs[loss.kind] ?? 0) + loss.count;
      const seq = seqs[kind] ?? 0;
      seqs[kind] = seq + 1;
      return { kind, seq, t, json };
    });
    // If not all fit, keep the newest, which say most about how the session ended.
    let room = MOST_STORED_CHARS - JSON.stringify(runs).length;
    const messages = all.reverse().filter((message) => {
      const chars = message.json.length > room ? Infinity : JSON.stringify(message).length;
      if (chars > room) return false;
      room -= chars;
      return true;
    });
    this.#wrote = all.length > 0;
    if (messages.length > 0) runs.push({ session: this.#session, messages: messages.reverse() });
    const lost = all.length - messages.length;
    this.#write({ runs, lost: Math.max(0, stored.lost + lost - this.#counted) });
    this.#counted = lost;
  }

  #read(): LeftOver {
    try {
      const { runs, lost } = JSON.parse(localStorage.getItem(this.#key) ?? "");
      return {
        runs: runs.map(({ session, messages }: Unstored) => ({ session, messages: [...messages] })),
        lost: Number(lost) || 0,
      };
    } catch {
      // Nothing is stored, or there is no localStorage, as in a worker.
      return { runs: [], lost: 0 };
    }
  }

  #write(leftOver: LeftOver): void {
    try {
      if (leftOver.runs.length + leftOver.lost === 0) localStorage.removeItem(this.#key);
      else localStorage.setItem(this.#key, JSON.stringify(leftOver));
    } catch {
      // The page has used up its quota. The worker may still store the messages in time.
    }
  }
}
