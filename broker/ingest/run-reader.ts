import type { Limits } from "../../shared/protocol/limits.ts";
import type { Message } from "../../shared/protocol/message.ts";
import { isGzip, type PayloadOptions } from "../../shared/protocol/payload.ts";
import { kindsWhere, type UpKind } from "../../shared/protocol/registry.ts";
import { isPlaytwinTopic } from "../../shared/protocol/topics.ts";
import type { Problems } from "../problems.ts";
import { knownTopic } from "./known-topics.ts";
import { payloadOptions } from "./payload-options.ts";
import { ReadBudget } from "./read-budget.ts";
import { type Content, readByHead, readMessage } from "./read-message.ts";
import { costOfAll, type Reader, type Unread } from "./reader.ts";
import type { Readers } from "./readers.ts";
import { MOST_INFLATION, SpotChecks } from "./spot-checks.ts";

// A cost is the time that reading takes, as the bytes of JSON that take as long.
/** To begin inflating. */
const GZIP_COST = 1024;
/** A payload that costs less is read in about the time that handing it over would take. */
const LEAST_PAYLOAD_COST = 1024;
/** A quarter of a millisecond, since waking a thread takes half of that. Runs grow as the main thread falls behind. */
const LEAST_RUN_COST = 32 * 1024;
/** This would keep every socket waiting for 10 ms or more, so it is worth waiting for a reader to start. */
const LARGE_COST = 1024 * 1024;
/** What the main thread reads whole: about 25 devices in full detail, and a hundredth of a core. */
const OWN_BYTES_PER_MS = 256;
/** The console counts as busy for so long after the main thread's budget has run out. */
const BUSY_MS = 5000;

const outlinedKinds = new Set<string>(kindsWhere(({ outline }) => outline));

/** A gzip ends with the inflated size of its last member. A wrong one only changes where the payload is read. */
function costOf(payload: Uint8Array): number {
  const { length } = payload;
  if (!isGzip(payload)) return length;
  let stated = 0;
  for (let i = 1; i <= 4; i++) stated = 256 * stated + (payload[length - i] ?? 0);
  return GZIP_COST + Math.min(MOST_INFLATION * length, Math.max(2 * length, stated));
}

function unreadOf({ topic, payload }: Message): Unread | undefined {
  const sender = isPlaytwinTopic(topic) ? knownTopic(topic) : undefined;
  if (sender?.way !== "up" || !outlinedKinds.has(sender.kind)) return undefined;
  const cost = costOf(payload);
  return cost < LEAST_PAYLOAD_COST ? undefined : { topic, kind: sender.kind as UpKind, payload, cost };
}

/** `contents` has one for each message. If there is a `ready`, it is complete only once that has resolved. */
export interface ReadRun {
  contents: Content[];
  ready?: Promise<void>;
}

/**
 * Chooses how each payload of a run is read: whole on the main thread, by its head, or whole by a reader. A quiet console
 * reads all but the large ones itself. What a reader fails to answer is read on the main thread after all.
 */
export class RunReader {
  /** How many payloads were recorded by their heads. */
  skimmed = 0;
  readonly #readers: Readers;
  readonly #spotChecks: SpotChecks;
  readonly #options: PayloadOptions;
  readonly #budget = new ReadBudget(OWN_BYTES_PER_MS);
  #overBudgetAt = -Infinity;

  constructor(readers: Readers, limits: Limits, problems: Problems) {
    this.#readers = readers;
    this.#options = payloadOptions(limits);
    this.#spotChecks = new SpotChecks(readers, limits.maxInflatedBytes, (topic, fault) =>
      problems.report(topic, fault),
    );
  }

  read(messages: Message[]): ReadRun {
    const contents: Content[] = [];
    const left = new Map<number, Unread>();
    for (let i = 0; i < messages.length; i++) {
      const message = messages[i] as Message;
      const unread = unreadOf(message);
      const content = unread ? this.#readUnlessCostly(message, unread) : readMessage(message, this.#options);
      contents.push(content ?? {});
      if (unread && !content) left.set(i, unread);
    }
    if (left.size === 0) return { contents };

    const payloads = [...left.values()];
    const fillIn = (outlines?: Content[]): void =>
      [...left.keys()].forEach((i, n) => {
        const [message, outline] = [messages[i] as Message, outlines?.[n]];
        if (outline) outline.sender = knownTopic(message.topic);
        contents[i] = outline ?? readMessage(message, this.#options);
      });
    const ready = this.#readerFor(costOfAll(payloads))?.ask("outlines", payloads).then(fillIn);
    if (!ready) fillIn();
    return { contents, ready };
  }

  /** From now on this topic's payloads are read whole before they are recorded. */
  suspect(topic: string): void {
    this.#spotChecks.suspect(topic);
  }

  #readUnlessCostly(message: Message, unread: Unread): Content | undefined {
    if (unread.cost >= LARGE_COST) return undefined;
    const { time, payload } = message;
    const isInBudget = this.#budget.allows(payload.length, time);
    if (!isInBudget) this.#overBudgetAt = time;
    // The host's clock may have been set back.
    const isBusy = Math.abs(time - this.#overBudgetAt) < BUSY_MS;
    // Without readers, what the budget allows is the sample that finds faults.
    if (isInBudget && !(isBusy && this.#readers.areUsable)) return readMessage(message, this.#options);
    if (!this.#spotChecks.maySkip(message)) return undefined;
    const content = readByHead(unread.kind, payload, this.#options, knownTopic(message.topic));
    if (!content) return undefined;
    this.skimmed++;
    // A fault in the head is reported with the message, and must not be counted twice.
    if (!content.fault && this.#readers.areUsable) this.#spotChecks.offer(unread, time);
    return content;
  }

  #readerFor(cost: number): Reader | undefined {
    if (cost < LEAST_RUN_COST) return undefined;
    return cost < LARGE_COST ? this.#readers.quick() : this.#readers.any();
  }
}
