import { setTimeout } from "node:timers/promises";
import { needsSweep, sweepFiles } from "./assets/files.ts";
import { isDamage } from "./damage/checks.ts";
import { writeOffChunks } from "./damage/write-off.ts";
import { type Steps, type Tempo, tempoOf, writeInSlices, writeSlice } from "./pace.ts";
import type { Parts } from "./parts.ts";
import { compact } from "./recording/compaction.ts";
import { forgetOldRemovals, vacuum } from "./removal.ts";
import type { Retention } from "./retention.ts";
import { isDiskFault, PAGE_BYTES } from "./sqlite/database.ts";

export const RETRY_MS = 250;
/** A quiet journal is compacted at least this often, so that retention sees it. */
const GENERATION_MS = 300_000;
/** How often a job that draws on the reserve starts again before it gives up. */
const RESERVE_TRIES = 1;

interface Chore {
  start(): Steps;
  steps?: Steps;
  /** As for `tempoOf`. */
  restShare(): number;
  done(): void;
}

interface Rescue {
  run(): Promise<void>;
  done(): void;
  fail(error: Error): void;
}

/** Runs compaction, and between generations the chores that remove data. One job at a time, each in short slices. */
export class Upkeep {
  /** Called when the store's size or backlog has changed. */
  onChange: () => void = () => {};
  /** Called for each loss to damage. */
  onDamage: (message: string) => void = () => {};
  /** Why it cannot write, while it cannot. */
  fault?: string;
  readonly #parts: Parts;
  readonly #retention: Retention;
  readonly #chores: Chore[] = [];
  readonly #rescues: Rescue[] = [];
  #waiting: { generation: number; done(): void }[] = [];
  #running = false;
  #nextFault?: Promise<void>;
  #onFault = (): void => {};

  constructor(parts: Parts, retention: Retention) {
    this.#parts = parts;
    this.#retention = retention;
  }

  /** Call it about once a second. */
  tick(): void {
    const { journal, db } = this.#parts;
    const ageMs = Math.abs(Date.now() - journal.open.openedAt);
    if (ageMs > Math.min(GENERATION_MS, this.#retention.maxAgeMs / 10)) journal.seal();
    const isUntidy = (): boolean => db.freePages * PAGE_BYTES > this.#retention.spareBytes || needsSweep(db);
    if (!this.#running && isUntidy()) void this.chore(function* () {});
    void this.wake();
  }

  /** Resolves once the generations that are sealed now have been compacted. */
  compacted(): Promise<void> {
    const generation = this.#parts.journal.sealed.at(-1)?.number;
    if (generation === undefined) return Promise.resolve();
    void this.wake();
    return new Promise((done) => this.#waiting.push({ generation, done }));
  }

  /** Resolves when it next finds the disk full. */
  faulted(): Promise<void> {
    this.#nextFault ??= new Promise((resolve) => {
      this.#onFault = resolve;
    });
    return this.#nextFault;
  }

  /** Runs a job that frees pages, and then returns them to the disk. After a full disk it is started again. */
  async chore(job: () => Steps): Promise<void> {
    const { db } = this.#parts;
    await this.#write(function* () {
      yield* job();
      yield* sweepFiles(db);
      yield* vacuum(db);
    });
    db.shrink();
    this.onChange();
  }

  /** Runs a job whose freed pages will soon be used again. After a full disk it is started again. */
  #write(start: () => Steps): Promise<void> {
    const finished = new Promise<void>((done) => this.#chores.push({ start, done, restShare: () => 0 }));
    void this.wake();
    return finished;
  }

  /** Runs a job ahead of all others, with no compaction beside it. It rejects if the disk has no room for the job. */
  rescue(run: () => Promise<void>): Promise<void> {
    let tries = 0;
    return new Promise<void>((done, reject) => {
      const fail = (error: Error): void => {
        if (++tries <= RESERVE_TRIES) return;
        this.#rescues.shift();
        reject(error);
      };
      this.#rescues.push({ run, done, fail });
      void this.wake();
    });
  }

  async wake(): Promise<void> {
    if (this.#running) return;
    this.#running = true;
    for (let busy = true; busy; ) {
      try {
        if (!this.fault || this.#rescues.length > 0) writeOffChunks(this.#parts, this.onDamage);
        if (this.#rescues.length > 0) await this.#runRescue();
        else {
          busy = await this.#round();
          this.fault = undefined;
        }
        busy ||= this.#chores.length + this.#rescues.length + this.#parts.journal.sealed.length > 0;
      } catch (error) {
        const isContained = isDamage(error) && this.#parts.db.damagedChunks.size > 0;
        if (!isContained && !isDiskFault(error)) throw error;
        for (const chore of this.#chores) chore.steps = undefined;
        this.#retention.lookAgain();
        if (isContained) continue;
        this.fault = (error as Error).message;
        this.#onFault();
        this.#nextFault = undefined;
        this.#rescues[0]?.fail(error as Error);
        await setTimeout(RETRY_MS);
      }
    }
    this.#running = false;
  }

  async #runRescue(): Promise<void> {
    await this.#rescues[0]?.run();
    this.#rescues.shift()?.done();
  }

  /** The rest share of the most urgent job, since that has to wait for the others. */
  #restShare(): number {
    return Math.min(
      this.#waiting.length + this.#rescues.length > 0 ? 0 : 1,
      ...this.#chores.map((chore) => chore.restShare()),
    );
  }

  /** Resolves to whether there was anything to do. */
  async #round(): Promise<boolean> {
    const { db, journal } = this.#parts;
    const began = performance.now();
    const [generation] = journal.sealed;
    if (generation) {
      const tempo = (): Tempo => tempoOf(Math.min(this.#restShare(), journal.restShareFor(generation)), journal.fleet);
      await writeInSlices(db, compact(this.#parts, generation), tempo);
      await writeInSlices(db, journal.sweep(), tempo);
      this.onChange();
    }
    const next = journal.generations[0]?.number ?? Infinity;
    for (const waiter of this.#waiting) if (waiter.generation < next) waiter.done();
    this.#waiting = this.#waiting.filter((waiter) => waiter.generation >= next);
    const retention = this.#retention;
    if (this.#chores.length === 0 && retention.isDue) {
      function* start(): Steps {
        yield* retention.trim();
        yield* forgetOldRemovals(db);
      }
      this.#chores.push({ start, restShare: () => retention.restShare, done: () => {} });
    }
    const [chore] = this.#chores;
    if (!chore) return generation !== undefined;
    // Under a steady flood, an urgent chore gets twice the time that compaction takes, so trimming keeps up with it.
    const until = performance.now() + 2 * (performance.now() - began);
    chore.steps ??= chore.start();
    while (!(await writeSlice(db, chore.steps, tempoOf(this.#restShare(), journal.fleet)))) {
      if (this.#rescues.length > 0) return true;
      // Past the cap, keep trimming and let compaction wait. The backlog that builds up slows the publishers.
      if (retention.isPastCap) continue;
      if (journal.sealed.length > 0 && (performance.now() > until || this.#restShare() > 0)) return true;
    }
    this.#chores.shift();
    chore.done();
    this.onChange();
    return true;
  }
}
