import type { Question } from "../rpc/protocol.ts";
import { BlockWriter } from "./block.ts";
import type { LateWrite } from "./store.ts";
import type { Request, TableWrite } from "./worker-protocol.ts";

interface Commit {
  bytes: number;
  tableWrites: TableWrite[];
  lastWrites: (() => void)[];
  lateWrites: LateWrite[];
  /** Asked after its writes, and before those of the next commit. */
  questions: Question[];
  isDue?: true;
  isReady?: true;
  resolve(): void;
}

/** A block this large goes once the synchronous run ends, so that the worker writes it while the turn goes on. */
const EARLY_BYTES = 512 * 1024;

/**
 * Gathers each turn's writes in a batch for the store's worker. A commit is open, then held if it has to wait for a late
 * write or for an earlier commit, and then sent. Commits and questions reach the worker in the order of their making.
 */
export class Commits {
  readonly #post: (request: Request, transfer?: ArrayBuffer[]) => void;
  readonly #block = new BlockWriter();
  #open?: Commit;
  readonly #held: Commit[] = [];
  /** The first held commit, while its late writes are made. */
  #finishing?: Commit;
  readonly #sent: Commit[] = [];
  #bytes = 0;
  #last = Promise.resolve();

  constructor(post: (request: Request, transfer?: ArrayBuffer[]) => void) {
    this.#post = post;
  }

  get uncommittedBytes(): number {
    return this.#block.bytes + this.#bytes;
  }

  /** The writes to tables that the worker may not have yet, oldest first. */
  tableWrites(): TableWrite[] {
    return [...this.#sent, ...this.#held, this.#open].flatMap((commit) => commit?.tableWrites ?? []);
  }

  /** The block of the next batch, to add a message to. */
  block(): BlockWriter {
    const commit = this.#current();
    if (this.#block.bytes >= EARLY_BYTES && !commit.isDue) {
      commit.isDue = true;
      queueMicrotask(() => this.#closeUnlessHeld());
    }
    return this.#block;
  }

  writeTable(write: TableWrite): void {
    this.#addTableWrite(this.#current(), write);
    if (!this.#finishing) return;
    // A later commit may hold an older value of this key, which must not be the one that stays.
    for (const later of [...this.#held.slice(1), this.#open])
      if (later?.tableWrites.length) this.#addTableWrite(later, write);
  }

  beforeCommit(write: () => void): void {
    this.#current().lastWrites.push(write);
  }

  holdCommit(late: LateWrite): void {
    (this.#open ?? this.#begin()).lateWrites.push(late);
    this.#bytes += late.bytes;
  }

  /** The same promise for all writes of one batch. */
  committed(): Promise<void> {
    return this.#last;
  }

  /** A call follows every write so far, and its `stop` follows it. A read that has begun waits for nothing. */
  ask(question: Question): void {
    if (question.type === "call") this.#close();
    const last = question.type === "next" ? undefined : this.#held.at(-1);
    if (last) last.questions.push(question);
    else this.#post(question);
  }

  /** The worker has synced so many more batches. */
  confirm(batches: number): void {
    for (const commit of this.#sent.splice(0, batches)) {
      this.#bytes -= commit.bytes;
      commit.resolve();
    }
  }

  #current(): Commit {
    return this.#finishing ?? this.#open ?? this.#begin();
  }

  #addTableWrite(commit: Commit, write: TableWrite): void {
    this.#count(commit, write[1].length + (write[2]?.length ?? 0));
    commit.tableWrites.push(write);
  }

  #count(commit: Commit, bytes: number): void {
    commit.bytes += bytes;
    this.#bytes += bytes;
  }

  #begin(): Commit {
    let resolve = (): void => {};
    this.#last = new Promise((done) => {
      resolve = done;
    });
    this.#open = { bytes: 0, tableWrites: [], lastWrites: [], lateWrites: [], questions: [], resolve };
    setImmediate(() => this.#closeUnlessHeld());
    return this.#open;
  }

  /** While a commit is held, the next one goes on gathering. */
  #closeUnlessHeld(): void {
    if (this.#held.length === 0) this.#close();
  }

  #close(): void {
    const commit = this.#open;
    if (!commit) return;
    for (const write of commit.lastWrites) write();
    commit.lastWrites = [];
    this.#open = undefined;
    if (commit.lateWrites.length === 0 && this.#held.length === 0) return void this.#send(commit);
    this.#held.push(commit);
    void Promise.all(commit.lateWrites.map(({ ready }) => ready)).then(() => {
      commit.isReady = true;
      while (this.#held[0]?.isReady) this.#finish(this.#held[0]);
      this.#closeUnlessHeld();
    });
  }

  #finish(commit: Commit): void {
    this.#finishing = commit;
    for (const late of commit.lateWrites) {
      this.#bytes -= late.bytes;
      late.write();
    }
    commit.lateWrites = [];
    for (const write of commit.lastWrites) write();
    this.#finishing = undefined;
    this.#held.shift();
    this.#send(commit);
  }

  #send(commit: Commit): void {
    const block = this.#block.bytes > 0 ? this.#block.finish() : undefined;
    this.#count(commit, block?.length ?? 0);
    this.#sent.push(commit);
    this.#post({ type: "batch", block, tableWrites: commit.tableWrites }, block && [block.buffer]);
    for (const question of commit.questions) this.#post(question);
  }
}
