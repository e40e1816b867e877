import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { payloadOptions } from "../../broker/ingest/payload-options.ts";
import { readMessage } from "../../broker/ingest/read-message.ts";
import { Stamper } from "../../broker/ingest/stamper.ts";
import { Problems } from "../../broker/problems.ts";
import { openStore } from "../../broker/store/open-store.ts";
import type { Reading, Store } from "../../broker/store/store.ts";
import { DATABASE_FILE } from "../../broker/store/worker-protocol.ts";
import { defaultLimits, type Limits } from "../../shared/protocol/limits.ts";
import type { Message } from "../../shared/protocol/message.ts";
import { type SessionKey, upTopic } from "../../shared/protocol/topics.ts";
import { scratchDir } from "./console.ts";

export interface Stamped {
  message: Message;
  reading?: Reading;
}

const stamper = new Stamper();
const options = payloadOptions(defaultLimits);

/** A message as the recorder would hand it to the store. An object is sent as JSON. */
export function stamped(topic: string, content: Uint8Array | string | object, time = Date.now()): Stamped {
  const payload =
    content instanceof Uint8Array
      ? content
      : Buffer.from(typeof content === "string" ? content : JSON.stringify(content));
  const message: Message = { time, topic, qos: 1, retain: false, payload };
  return { message, reading: stamper.stamp(message, readMessage(message, options)) };
}

export const telemetry = (key: SessionKey, kind: string, payload: object, time?: number): Stamped =>
  stamped(upTopic(key, kind), { session: key.session, ...payload }, time);

export async function all<T>(batches: AsyncIterable<T[]>): Promise<T[]> {
  const found: T[][] = [];
  for await (const batch of batches) found.push(batch);
  return found.flat();
}

/** Runs statements on a closed store, and resolves to the first value that a query then gives. */
export async function runSql(dataDir: string, sql: string, query = "SELECT 1"): Promise<string> {
  // In a process of its own, because libsql keeps its lock after `close`.
  const script = `const [file, sql, query] = process.argv.slice(1);
    const db = new (require("libsql"))(file);
    db.exec(sql);
    console.log(String(db.prepare(query).raw().all([])[0][0]));`;
  const args = ["-e", script, join(dataDir, DATABASE_FILE), sql, query];
  return (await promisify(execFile)(process.execPath, args)).stdout.trim();
}

/** The real store in this process, without a console around it. */
export class TestStore {
  readonly problems = new Problems();
  readonly dataDir: string;
  store!: Store;

  constructor(dataDir = scratchDir()) {
    this.dataDir = dataDir;
  }

  /** Also reopens it. */
  async open(limits: Partial<Limits> = {}): Promise<this> {
    await this.store?.close();
    const { dataDir, problems } = this;
    this.store = await openStore({ dataDir, problems, limits: { ...defaultLimits, ...limits } });
    return this;
  }

  add({ message, reading }: Stamped): number {
    return this.store.append(message, reading);
  }

  /** Waits for the store as a publisher would, so that filling it takes flat memory. */
  async fill(messages: Iterable<Stamped>, perCommit = 1000): Promise<void> {
    for (const one of messages) {
      if (this.add(one) % perCommit !== 0) continue;
      await this.store.committed();
      while (this.store.backlogBytes > 0) await new Promise((resolve) => setTimeout(resolve, 2));
    }
    await this.store.committed();
  }

  /** Moves all of the journal into chunks, which an import does first. */
  compact(): Promise<void> {
    return this.store.beginImport().end();
  }

  /** Makes all that is compacted in a closed store older, as if it had been stored so much earlier. */
  async age(ms: number): Promise<void> {
    const statements = ["chunks", "summaries"].map((table) => `UPDATE ${table} SET storedAt = storedAt - ${ms}`);
    await runSql(this.dataDir, statements.join(";"));
  }

  async close(): Promise<void> {
    await this.store?.close();
    rmSync(this.dataDir, { recursive: true, force: true });
  }
}
