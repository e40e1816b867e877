import type { StoredMessage } from "../../../shared/protocol/message.ts";
import type { TopicTotals } from "../../store/store.ts";
import { asBuffer } from "../bytes.ts";
import { HEAD_BYTES } from "./preview.ts";

const MAX_NODES = 250_000;
/** The levels below this one are shown as one. */
const MAX_DEPTH = 16;
/** A rate is that of about this long a past. */
const RATE_MS = 3000;

/** A topic's last message. `head` is a copy of its first bytes, as Latin-1: a view would keep a whole read alive. */
type Last = Pick<StoredMessage, "id" | "time" | "qos" | "retain"> & { bytes: number; head: string };

export class TopicNode {
  readonly parent?: TopicNode;
  readonly path: string;
  readonly depth: number;
  /** Puts "a2" before "a10". */
  readonly order: string;
  children: TopicNode[] = [];
  sorted = true;
  /** These count all that is below it too. */
  topics = 0;
  messages = 0;
  last?: Last;
  /** The live messages, each weighing less the older it is, as of `#weighedAt`. */
  #weight = 0;
  #weighedAt = 0;

  constructor(path: string, parent?: TopicNode) {
    this.parent = parent;
    this.path = path;
    this.depth = parent ? parent.depth + 1 : -1;
    this.order = this.label.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(10, "0"));
  }

  get label(): string {
    return this.depth > 0 ? this.path.slice((this.parent?.path.length ?? 0) + 1) : this.path;
  }

  weightAt(time: number): number {
    return time > this.#weighedAt ? this.#weight * Math.exp((this.#weighedAt - time) / RATE_MS) : this.#weight;
  }

  weigh(time: number): void {
    this.#weight = this.weightAt(time) + 1;
    this.#weighedAt = time;
  }

  sortedChildren(): TopicNode[] {
    if (!this.sorted) this.children.sort((a, b) => (a.order === b.order ? 0 : a.order < b.order ? -1 : 1));
    this.sorted = true;
    return this.children;
  }
}

/** Topics by their levels, each with its count, rate and last message. */
export class TopicTree {
  readonly root = new TopicNode("");
  /** There were more topics than it may hold. Their messages count only at the root. */
  partial = false;
  /** Of the first message that it has counted. */
  firstTime?: number;
  readonly #nodes = new Map<string, TopicNode>();
  readonly #since = Date.now();

  /** Counts messages that were recorded before the tree was made. */
  count({ topic, messages, firstTime }: TopicTotals): void {
    this.firstTime = Math.min(this.firstTime ?? Infinity, firstTime);
    for (let node: TopicNode | undefined = this.#nodeOf(topic); node; node = node.parent) node.messages += messages;
  }

  countLive(message: StoredMessage): void {
    this.firstTime ??= message.time;
    for (let node: TopicNode | undefined = this.show(message); node; node = node.parent) {
      node.messages++;
      node.weigh(message.time);
    }
  }

  /** Makes it the topic's last message, unless that has a later one. */
  show({ topic, id, time, qos, retain, payload }: StoredMessage): TopicNode {
    const leaf = this.#nodeOf(topic);
    const { last } = leaf;
    if (leaf === this.root || (last && (last.time - time || last.id - id) > 0)) return leaf;
    leaf.last = {
      id,
      time,
      qos,
      retain,
      bytes: payload.length,
      head: asBuffer(payload).toString("latin1", 0, HEAD_BYTES),
    };
    if (!last) for (let node: TopicNode | undefined = leaf; node; node = node.parent) node.topics++;
    return leaf;
  }

  perSecond(node: TopicNode, now: number): number {
    const watchedMs = RATE_MS * (1 - Math.exp(-Math.max(1000, now - this.#since) / RATE_MS));
    return (node.weightAt(now) * 1000) / watchedMs;
  }

  /** The root stands in for a topic that finds no room. */
  #nodeOf(topic: string): TopicNode {
    const known = this.#nodes.get(topic);
    if (known) return known;
    this.partial ||= this.#nodes.size >= MAX_NODES;
    if (this.partial) return this.root;
    let parent = this.root;
    for (let end = -1; end < topic.length; ) {
      const slash = parent.depth + 2 < MAX_DEPTH ? topic.indexOf("/", end + 1) : -1;
      end = slash < 0 ? topic.length : slash;
      parent = this.#childOf(parent, topic.slice(0, end));
    }
    return parent;
  }

  #childOf(parent: TopicNode, path: string): TopicNode {
    let node = this.#nodes.get(path);
    if (!node) {
      node = new TopicNode(path, parent);
      this.#nodes.set(path, node);
      parent.children.push(node);
      parent.sorted = false;
    }
    return node;
  }
}
