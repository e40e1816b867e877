import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import type { Question } from "../../rpc/protocol.ts";
import { serveBlockingLine } from "../blocking-line.ts";
import { readGarbageCollector } from "../read-garbage.ts";
import type { Batch, BlockingLine, BlockingRequest, Entry, Reply, Request, StoreSetup } from "../worker-protocol.ts";
import { isDamage } from "./damage/checks.ts";
import { hasHeader, repairInPlace, whyNoRepair } from "./damage/self-repair.ts";
import { type RunningStore, runStore } from "./running-store.ts";
import { explainRefusal, failedByDamage } from "./sqlite/data-folder.ts";
import { AbandonedError } from "./sqlite/database.ts";

/** Damage that is back sooner than this comes from a failing disk, so the store is not repaired again. */
const REPAIR_REST_MS = 60_000;

/** Passes the main thread's requests to the store, and puts a repaired store in its place if it meets damage. */
export class RepairSupervisor {
  readonly #setup: StoreSetup;
  readonly #port: MessagePort;
  /** Absent while the store is being opened or repaired. */
  #store?: RunningStore;
  #opening: Promise<void> = Promise.resolve();
  #repairedAt = -Infinity;
  readonly #batches: Batch[] = [];
  readonly #unanswered = new Set<Question>();
  readonly #collectGarbage = readGarbageCollector();
  /**
   * Stopped stores stay referenced, because collecting a libsql connection deletes the log of that name, which is in
   * use.
   */
  readonly #stopped: RunningStore[] = [];

  constructor(setup: StoreSetup, port: MessagePort) {
    this.#setup = setup;
    this.#port = port;
  }

  async start(line: BlockingLine): Promise<void> {
    const { dataDir } = this.#setup;
    try {
      this.#store = await this.#open().catch((error: Error) => {
        if (!failedByDamage(error) || !hasHeader(dataDir) || this.#whyNoRepair()) throw error;
        return this.#openRepaired(error);
      });
    } catch (error) {
      return this.#post({ type: "refused", reason: explainRefusal(dataDir, error as Error) });
    }
    this.#post(this.#store.opened);
    serveBlockingLine(line, (request) => this.#answerNow(request));
    this.#port.on("message", (first: Request) => this.#take(first));
    // Errors from commits, upkeep and timers all arrive here. Any but damage ends the console, so that it acknowledges
    // nothing more.
    process.on("uncaughtException", (error) => {
      if (error instanceof AbandonedError) return;
      if (!isDamage(error)) throw error;
      if (!this.#repair(error)) throw new Error(explainRefusal(dataDir, error));
    });
  }

  #post(reply: Reply): void {
    const value = reply.type === "answer" ? reply.value : undefined;
    // Bytes can be transferred, since the store answers only with arrays that own their whole buffer.
    this.#port.postMessage(reply, value instanceof Uint8Array ? [value.buffer as ArrayBuffer] : []);
  }

  #report(message: string): void {
    this.#post({ type: "problem", source: "store", message });
  }

  #open(): Promise<RunningStore> {
    return runStore(this.#setup, (reply) => this.#post(reply), this.#batches);
  }

  #openRepaired(cause: Error): Promise<RunningStore> {
    repairInPlace(this.#setup.dataDir, cause.message);
    this.#repairedAt = performance.now();
    return this.#open();
  }

  #whyNoRepair(): string | undefined {
    return performance.now() - this.#repairedAt < REPAIR_REST_MS
      ? "it was repaired only just now"
      : whyNoRepair(this.#setup.dataDir);
  }

  /** Starts a repair. Returns false if the store has to stay as it is. */
  #repair(cause: Error): boolean {
    if (!this.#store) return true;
    const obstacle = this.#whyNoRepair();
    if (obstacle) {
      this.#report(
        `The store is damaged (${cause.message}), and ${obstacle}. Stop the console, and run "playtwin repair" to another disk.`,
      );
      return false;
    }
    this.#report("The store is damaged, and is being repaired. Acknowledgements wait until that is done.");
    this.#store.stop();
    this.#stopped.push(this.#store);
    this.#store = undefined;
    this.#opening = (async () => {
      const store = await this.#openRepaired(cause);
      this.#store = store;
      for (const message of store.opened.damage) this.#report(message);
      this.#work([...this.#unanswered]);
    })().catch((error: Error) => {
      throw new Error(explainRefusal(this.#setup.dataDir, error));
    });
    return true;
  }

  #take(first: Request): void {
    const questions: Question[] = [];
    for (let request: Request | undefined = first; request; request = receiveMessageOnPort(this.#port)?.message) {
      if (request.type === "batch") this.#batches.push(request);
      else questions.push(request);
    }
    for (const question of questions) this.#unanswered.add(question);
    this.#work(questions);
  }

  #work(questions: Question[]): void {
    const store = this.#store;
    if (!store) return;
    // All batches that came during the last commit share the next one, which runs before any read.
    try {
      store.committer.commit();
    } catch (error) {
      if (isDamage(error) && this.#repair(error as Error)) return;
      throw error;
    }
    for (const question of questions) {
      if (question.type === "next") this.#collectGarbage();
      store.callee.answer(question, (answer, cause) => {
        // During a repair the question stays unanswered, and is put to the repaired store afterwards.
        if (this.#store !== store || (cause && isDamage(cause) && this.#repair(cause))) return;
        this.#post(answer);
        this.#unanswered.delete(question);
      });
    }
  }

  /** Answers a blocking request. What cannot be read, even after a repair, counts as absent. */
  async #answerNow(request: BlockingRequest): Promise<Entry[]> {
    while (!this.#store) await this.#opening;
    try {
      return this.#store.calls.tableNow(request);
    } catch (error) {
      if (error instanceof AbandonedError) return [];
      if (!isDamage(error)) throw error;
      return this.#repair(error as Error) ? this.#answerNow(request) : [];
    }
  }
}
