import type { Finding, ReadHints } from "../../../shared/api/recordings.ts";
import type { Message } from "../../../shared/protocol/message.ts";
import { isTopicName, TOPIC_RULE } from "../../../shared/protocol/topic-name.ts";

const MAX_FINDINGS = 50;
/** In the year 2255. MCAP's nanoseconds reach a little further. */
const MAX_TIME_MS = 9e12;

/** The file cannot be read at all, or no further. The message gives the cause and the remedy. */
export class FileError extends Error {}

/** One record cannot be read, and the rest of the file still can. The message completes "Skipped, because". */
export class RecordError extends Error {}

export type FormatReader = (chunks: AsyncIterable<Buffer>, reading: FileReading) => AsyncIterable<Message[]>;

/** One pass over one file: what was said about it, the messages that wait to be handed on, and what was found. */
export class FileReading {
  readonly hints: ReadHints;
  readonly maxPayloadBytes: number;
  format = "empty file";
  /** What the format counts in, and the number of the one being read. */
  unit = "line";
  position = 0;
  readonly #findings = new Map<string, Finding>();
  #waiting: Message[] = [];

  constructor(hints: ReadHints, maxPayloadBytes: number) {
    this.hints = hints;
    this.maxPayloadBytes = maxPayloadBytes;
  }

  get place(): string {
    return `${this.unit} ${this.position}`;
  }

  get findings(): Finding[] {
    return [...this.#findings.values()];
  }

  /** Stops the reading if a record has grown past what the largest message can take, escaped as JSON. */
  checkRecordSize(bytes: number): void {
    if (bytes <= this.maxPayloadBytes * 6 + 2 ** 20) return;
    throw new FileError(`The record after ${this.place} is too long for a message of ${this.maxPayloadBytes} bytes.`);
  }

  /** Reads the record at `position`. One that fails is counted, as the file's cut end if it is `unfinished`. */
  record(read: () => Message, unfinished = false): void {
    try {
      this.#waiting.push(this.#checked(read()));
    } catch (error) {
      if (!(error instanceof RecordError)) throw error;
      this.skip(error.message, unfinished);
    }
  }

  skip(reason: string, unfinished: boolean): void {
    if (unfinished) this.cut();
    else this.#note("skipped", `Skipped, because ${reason}`, this.place);
  }

  take(): Message[] {
    const messages = this.#waiting;
    this.#waiting = [];
    return messages;
  }

  /** Something that the writing tool lost of this record. */
  loss(text: string): void {
    this.#note("loss", text, this.place);
  }

  /** Something that the writing tool lost of the whole file. */
  generalLoss(text: string): void {
    if (!this.#findings.has(text)) this.#note("loss", text);
  }

  cut(detail = "is cut off"): void {
    this.#note("cut", `The file ends in ${this.place}, which ${detail}. Every whole message before it was read`);
  }

  #note(kind: Finding["kind"], text: string, place?: string): void {
    const full = this.#findings.size >= MAX_FINDINGS && kind === "skipped" && !this.#findings.has(text);
    const key = full ? "Skipped for other faults" : text;
    const finding = this.#findings.get(key) ?? { kind, text: key, count: 0, place };
    finding.count++;
    this.#findings.set(key, finding);
  }

  #checked(message: Message): Message {
    if (!isTopicName(message.topic)) throw new RecordError(`a topic ${TOPIC_RULE}`);
    if (!(message.time >= 0 && message.time < MAX_TIME_MS)) throw new RecordError("its time is not from 1970 to 2255");
    if (message.payload.length <= this.maxPayloadBytes) return message;
    throw new RecordError(`its payload is over the limit of ${this.maxPayloadBytes} bytes (--max-packet-bytes)`);
  }
}
