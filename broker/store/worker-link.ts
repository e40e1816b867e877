import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { workerFile } from "../package-files.ts";
import type { Problems } from "../problems.ts";
import { Caller } from "../rpc/caller.ts";
import type { Question } from "../rpc/protocol.ts";
import { BlockWriter } from "./block.ts";
import { openBlockingLine } from "./blocking-line.ts";
import type { Calls, Reads } from "./engine/requests.ts";
import { readGarbageCollector } from "./read-garbage.ts";
import type {
  BlockingRequest,
  EngineSetup,
  EngineStatus,
  Entry,
  Reply,
  Request,
  TableWrite,
} from "./worker-protocol.ts";

interface Commit {
  bytes: number;
  tableWrites: TableWrite[];
  lastWrites: (() => void)[];
  isDue?: true;
  resolve(): void;
}

/**
 * A block this large is sent as soon as the synchronous run ends, so that the worker writes it while the turn goes on.
 */
const EARLY_BYTES = 512 * 1024;
const CLOSED = "The store is closed.";

/** The main thread's end of the store: it gathers each turn's writes in batches, and passes on calls. */
export class WorkerLink {
  status: EngineStatus;
  readonly identity: string;
  lastId: number;
  readonly #worker: Worker;
  readonly #problems: Problems;
  readonly #collectGarbage = readGarbageCollector();
  readonly #block = new BlockWriter();
  readonly #askNow: (request: BlockingRequest) => Entry[];
  #open?: Commit;
  readonly #sent: Commit[] = [];
  #sentBytes = 0;
  #lastCommit = Promise.resolve();
  #closed = false;
  readonly #caller = new Caller<Calls & Reads>({
    send: (question) => this.#send(question),
    betweenParts: () => {
      this.#collectGarbage();
      // Node takes up to 1,000 messages of a port in one turn, so a quick worker would keep every socket waiting.
      return nextTurn();
    },
  });
  readonly call = this.#caller.remote().call;
  readonly read = this.#caller.remote().read;

  private constructor(
    worker: Worker,
    problems: Problems,
    opened: Extract<Reply, { type: "opened" }>,
    askNow: (request: BlockingRequest) => Entry[],
  ) {
    this.#askNow = askNow;
    this.#worker = worker;
    this.#problems = problems;
    this.status = opened.status;
    this.lastId = opened.lastId;
    this.identity = opened.identity;
    for (const message of opened.damage) problems.report("store", message);
    // There is no listener for "error": a console that can no longer record must end, not acknowledge.
    worker.on("message", (reply: Reply) => this.#take(reply));
  }

  static async start(setup: EngineSetup, problems: Problems): Promise<WorkerLink> {
    const [line, askNow] = openBlockingLine();
    const worker = new Worker(workerFile("store"), { workerData: { setup, line }, transferList: [line.port] });
    const [reply] = (await once(worker, "message")) as [Extract<Reply, { type: "opened" | "refused" }>];
    if (reply.type === "opened") return new WorkerLink(worker, problems, reply, askNow);
    await worker.terminate();
    throw new Error(reply.reason);
  }

  get uncommittedBytes(): number {
    return this.#block.bytes + (this.#open?.bytes ?? 0) + this.#sentBytes;
  }

  /** The block of this turn's batch, to add a message to. */
  block(): BlockWriter {
    const commit = this.#open ?? this.#begin();
    if (this.#block.bytes >= EARLY_BYTES && !commit.isDue) {
      commit.isDue = true;
      queueMicrotask(() => this.#flush());
    }
    return this.#block;
  }

  writeTable(write: TableWrite): void {
    const commit = this.#open ?? this.#begin();
    commit.bytes += write[1].length + (write[2]?.length ?? 0);
    commit.tableWrites.push(write);
  }

  /** Reads a table, blocking. The worker answers from what is committed, and pending writes are applied on top here. */
  readNow(request: BlockingRequest): Map<string, Uint8Array> {
    if (this.#closed) throw new Error(CLOSED);
    const found = new Map(this.#askNow(request));
    const keys = "keys" in request ? new Set(request.keys) : undefined;
    const isAsked = (key: string): boolean =>
      "prefix" in request ? key.startsWith(request.prefix) : keys?.has(key) === true;
    for (const { tableWrites } of this.#open ? [...this.#sent, this.#open] : this.#sent) {
      for (const [table, key, value] of tableWrites) {
        if (table !== request.table || !isAsked(key)) continue;
        if (value) found.set(key, value);
        else found.delete(key);
      }
    }
    return found;
  }

  beforeCommit(write: () => void): void {
    (this.#open ?? this.#begin()).lastWrites.push(write);
  }

  /** The same promise for all writes of one batch. */
  committed(): Promise<void> {
    return this.#lastCommit;
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    await this.call("close");
    this.#closed = true;
    // libsql frees its files and locks only when its thread ends.
    await this.#worker.terminate();
    this.#caller.close(new Error(CLOSED));
  }

  #begin(): Commit {
    let resolve = (): void => {};
    this.#lastCommit = new Promise((done) => {
      resolve = done;
    });
    this.#open = { bytes: 0, tableWrites: [], lastWrites: [], resolve };
    setImmediate(() => this.#flush());
    return this.#open;
  }

  #flush(): void {
    const commit = this.#open;
    if (!commit) return;
    for (const write of commit.lastWrites) write();
    const block = this.#block.bytes > 0 ? this.#block.finish() : undefined;
    commit.bytes += block?.length ?? 0;
    this.#sentBytes += commit.bytes;
    this.#sent.push(commit);
    const batch: Request = { type: "batch", block, tableWrites: commit.tableWrites };
    this.#worker.postMessage(batch, block ? [block.buffer] : []);
    this.#open = undefined;
  }

  async #send(question: Question): Promise<void> {
    // Let the caller's synchronous run end first, so that its writes stay in one batch.
    await undefined;
    if (this.#closed) throw new Error(CLOSED);
    if (question.type === "call") this.#flush();
    this.#worker.postMessage(question);
  }

  #take(reply: Reply): void {
    if (reply.type === "status") {
      this.status = reply.status;
      for (const commit of this.#sent.splice(0, reply.batches)) {
        this.#sentBytes -= commit.bytes;
        commit.resolve();
      }
    } else if (reply.type === "answer") {
      this.#caller.take(reply);
    } else if (reply.type === "problem") {
      this.#problems.report(reply.source, reply.message);
    }
  }
}
