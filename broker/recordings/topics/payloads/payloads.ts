import { isUtf8 } from "node:buffer";
import type { Decoded, MessageTypes, ProtoFile } from "../../../../shared/api/payload-formats.ts";
import type { Cursor, Preview } from "../../../../shared/api/topics.ts";
import type { StoredMessage } from "../../../../shared/protocol/message.ts";
import type { PayloadOptions } from "../../../../shared/protocol/payload.ts";
import type { Core } from "../../../feature.ts";
import { payloadOptions } from "../../../ingest/payload-options.ts";
import { startBackgroundProcess } from "../../../rpc/background-process.ts";
import { OnDemand } from "../../../rpc/on-demand.ts";
import type { Remote } from "../../../rpc/protocol.ts";
import { asBuffer } from "../../bytes.ts";
import { decodingLimits } from "../decoding/limits.ts";
import type { Job, Schemas, Tasks } from "../decoding/tasks.ts";
import { numberAt } from "../number-at.ts";
import { hasSought, inflate, inflatedStart, inflateUpTo, previewOf } from "../preview.ts";
import { Births } from "./births.ts";
import { type Described, type Hint, Hints } from "./hints.ts";
import { checkImage, imageKindOf, screenKindOf } from "./image.ts";
import { filesKeyOf, SavedFormats } from "./saved-formats.ts";

const { maxBytes, maxPreviewedBytes } = decodingLimits;
/** So much goes to the decoder at once. */
const BATCH_MESSAGES = 500;
const BATCH_BYTES = 256 * 1024;
const DECODER_IDLE_MS = 5 * 60_000;

/** A message of `bytes` bytes, of which `payload` may be only the start. */
export type PartialMessage = Described & Cursor & { payload: Uint8Array; bytes: number };

interface Item<M = Described & Cursor> {
  message: M;
  /** Inflated. */
  content: Uint8Array;
  hint?: Hint;
}

/** A batch is decoded at once, so a reader with a deadline should take all of it before it stops. */
export type Batches<R> = AsyncIterable<[StoredMessage, R][]>;

type Task<T> = (tasks: Remote<Tasks>, jobs: Job[]) => Promise<T[]>;

const needsDecoder = ({ content, hint }: Item): boolean =>
  !!hint && hint.format !== "image" && content.length <= maxBytes && (!!hint.format || !isUtf8(content));

/** What the Topics page asks of payloads, in whatever format they are. Text and JSON never reach the decoder. */
export class Payloads {
  readonly formats: SavedFormats;
  readonly #hints: Hints;
  readonly #births: Births;
  /** It starts with the first binary payload that someone looks at. */
  readonly #process: OnDemand<Tasks>;
  readonly #gunzip: PayloadOptions["gunzip"];

  constructor(core: Core) {
    this.formats = new SavedFormats(core.store);
    const hints = new Hints(core.store, this.formats);
    this.#hints = hints;
    this.#births = new Births(core);
    this.#gunzip = payloadOptions(core.limits).gunzip;
    const schemas: Schemas = { source: (key) => hints.schemaSource(key) };
    this.#process = new OnDemand(() => startBackgroundProcess("decoder", core.log, schemas), DECODER_IDLE_MS);
  }

  inflated(payload: Uint8Array): Uint8Array | undefined {
    return inflate(payload, this.#gunzip);
  }

  /** Whether a payload that begins so may have values which its bytes do not show. */
  mayDecode(message: Described, start: Uint8Array): boolean {
    const hint = this.#hints.of(message, inflatedStart(start));
    return hint !== undefined && hint.format !== "image";
  }

  async decoded(message: StoredMessage, content: Uint8Array): Promise<Decoded | undefined> {
    const screen = message.session === undefined ? undefined : screenKindOf(message.topic, content);
    if (screen) return { format: "image", by: "topic", image: `image/${screen}` };
    const hint = this.#hints.of(message, content);
    if (!hint) return undefined;
    const { format, by, filter, type } = hint;
    if (format === "image") return { format, by, ...checkImage(content) };
    const fault = `it is larger than ${maxBytes / 2 ** 20} MB, the most that is decoded`;
    if (content.length > maxBytes) return format && { format, by, filter, type, fault };
    const [shown] = await this.#run([{ message, content, hint }], (tasks, jobs) => tasks.call("show", jobs));
    return shown && { ...shown, by, filter, type };
  }

  async previews(messages: PartialMessage[]): Promise<Preview[]> {
    const previews: Preview[] = [];
    const items = messages.map((message): Item => {
      const { payload, bytes } = message;
      const start = inflatedStart(payload);
      const hint = this.#hints.of(message, start);
      const kind = hint?.format === "image" ? imageKindOf(start) : screenKindOf(message.topic, start);
      previews.push(kind ? { form: "image", text: kind.toUpperCase(), cut: false } : previewOf(payload, bytes, start));
      const content = hint && payload.length === bytes ? inflateUpTo(payload, maxPreviewedBytes) : undefined;
      return content ? { message, content, hint } : { message, content: payload };
    });
    // A list still shows its bytes if the decoder's process has died. The chosen message then says so.
    const decoded = await this.#run(items, (tasks, jobs) => tasks.call("preview", jobs)).catch(() => []);
    return previews.map((plain, i) => decoded[i] ?? plain);
  }

  /** Whether each has the text: in its bytes, inside gzip, or in its decoded values. */
  search(messages: AsyncIterable<StoredMessage>, pattern: RegExp): Batches<boolean> {
    const task: Task<boolean> = (tasks, jobs) => tasks.call("search", jobs, pattern);
    return this.#each(
      messages,
      task,
      ({ content }, found) => found || hasSought(asBuffer(content).toString(), pattern),
    );
  }

  /** The number at a path in each, and the size of what was read for it. */
  numbers(messages: AsyncIterable<StoredMessage>, path: string[]): Batches<{ value?: number; bytes: number }> {
    return this.#each(
      messages,
      (tasks, jobs) => tasks.call("number", jobs, path),
      ({ content }, found) => ({ value: found ? found.number : numberAt(content, path), bytes: content.length }),
    );
  }

  /** Throws a 422 that names the fault in the files. */
  messageTypes(files: ProtoFile[], payload?: Uint8Array): Promise<MessageTypes> {
    const sample = payload && inflateUpTo(payload, maxBytes);
    return this.#process.remote().call("types", filesKeyOf(files), files, sample);
  }

  /** Clears what is cached. Call it when the recording changes other than by live messages, as in an import. */
  forget(): void {
    this.#births.forget();
  }

  close(): void {
    this.#process.close();
  }

  /** Works through the messages in order. A message is held back only while an earlier one waits for the decoder. */
  async *#each<T, R>(
    messages: AsyncIterable<StoredMessage>,
    task: Task<T>,
    resultOf: (item: Item, decoded?: T) => R,
  ): Batches<R> {
    let held: Item<StoredMessage>[] = [];
    let bytes = 0;
    const release = async (): Promise<[StoredMessage, R][]> => {
      const decoded = await this.#run(held, task);
      const results = held.map((item, i): [StoredMessage, R] => [item.message, resultOf(item, decoded[i])]);
      [held, bytes] = [[], 0];
      return results;
    };
    for await (const message of messages) {
      const content = this.inflated(message.payload) ?? message.payload;
      const item = { message, content, hint: this.#hints.of(message, content) };
      if (held.length === 0 && !needsDecoder(item)) {
        yield [[message, resultOf(item)]];
        continue;
      }
      bytes += content.length;
      if (held.push(item) === BATCH_MESSAGES || bytes > BATCH_BYTES) yield release();
    }
    if (held.length > 0) yield release();
  }

  /** Sends the items that need it to the decoder. The result has each answer at its item's index. */
  async #run<T>(items: Item[], task: Task<T>): Promise<(T | undefined)[]> {
    const taken = items.filter(needsDecoder);
    if (taken.length === 0) return [];
    const jobs = await Promise.all(taken.map((item) => this.#jobOf(item)));
    const answers = await task(this.#process.remote(), jobs);
    let next = 0;
    return items.map((item) => (item === taken[next] ? answers[next++] : undefined));
  }

  async #jobOf({ message, content, hint }: Item): Promise<Job> {
    const format = hint?.format as Job["format"];
    const birth = format === "sparkplug" ? await this.#births.of(message) : undefined;
    return { content, format, type: hint?.type, schemaKey: hint?.schemaKey, birth };
  }
}
