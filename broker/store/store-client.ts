import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { workerFile } from "../package-files.ts";
import type { Problems } from "../problems.ts";
import { Caller } from "../rpc/caller.ts";
import type { Question } from "../rpc/protocol.ts";
import { openBlockingLine } from "./blocking-line.ts";
import { Commits } from "./commits.ts";
import { readGarbageCollector } from "./read-garbage.ts";
import type { Calls, Reads } from "./worker/requests.ts";
import type { BlockingRequest, Entry, Reply, StoreSetup, StoreStatus } from "./worker-protocol.ts";

const CLOSED = "The store is closed.";

/** The main thread's end of the store: it gathers each turn's writes in batches, and passes on calls. */
export class StoreClient {
  status: StoreStatus;
  readonly identity: string;
  lastId: number;
  readonly commits = new Commits((request, transfer) => this.#worker.postMessage(request, transfer));
  readonly #worker: Worker;
  readonly #problems: Problems;
  readonly #collectGarbage = readGarbageCollector();
  readonly #askNow: (request: BlockingRequest) => Entry[];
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

  static async start(setup: StoreSetup, problems: Problems): Promise<StoreClient> {
    const [line, askNow] = openBlockingLine();
    const worker = new Worker(workerFile("store"), { workerData: { setup, line }, transferList: [line.port] });
    const [reply] = (await once(worker, "message")) as [Extract<Reply, { type: "opened" | "refused" }>];
    if (reply.type === "opened") return new StoreClient(worker, problems, reply, askNow);
    await worker.terminate();
    throw new Error(reply.reason);
  }

  /** Reads a table, blocking. The worker answers from what is committed, and pending writes are applied on top here. */
  readNow(request: BlockingRequest): Map<string, Uint8Array> {
    if (this.#closed) throw new Error(CLOSED);
    const found = new Map(this.#askNow(request));
    const keys = "keys" in request ? new Set(request.keys) : undefined;
    const isAsked = (key: string): boolean =>
      "prefix" in request ? key.startsWith(request.prefix) : keys?.has(key) === true;
    for (const [table, key, value] of this.commits.tableWrites()) {
      if (table !== request.table || !isAsked(key)) continue;
      if (value) found.set(key, value);
      else found.delete(key);
    }
    return found;
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    await this.call("close");
    this.#closed = true;
    // libsql frees its files and locks only when its thread ends.
    await this.#worker.terminate();
    this.#caller.close(new Error(CLOSED));
  }

  async #send(question: Question): Promise<void> {
    // Let the caller's synchronous run end first, so that its writes stay in one batch.
    await undefined;
    if (this.#closed) throw new Error(CLOSED);
    this.commits.ask(question);
  }

  #take(reply: Reply): void {
    if (reply.type === "status") {
      this.status = reply.status;
      this.commits.confirm(reply.batches);
    } else if (reply.type === "answer") {
      this.#caller.take(reply);
    } else if (reply.type === "problem") {
      this.#problems.report(reply.source, reply.message);
    }
  }
}
