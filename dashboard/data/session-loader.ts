import type { Api } from "../../shared/api/client.ts";
import { getSession } from "../../shared/api/sessions.ts";
import { kindsWhere, type UpKind, upKinds } from "../../shared/protocol/registry.ts";
import { feedTopic, type SessionKey } from "../../shared/protocol/topics.ts";
import type { Entry } from "../../shared/timeline/entry.ts";
import { Timeline } from "../../shared/timeline/timeline.ts";
import type { Connection } from "./connection.ts";
import { feedEntries, fetchEntries, fetchTimeline } from "./entries.ts";
import { Lane } from "./playback/lane.ts";
import { Marks, markKinds } from "./playback/marks.ts";
import { holds, type Span } from "./span.ts";

/** The kinds that a world is drawn from are large, so a shorter span of them is kept in memory. */
const HEAVY_KINDS = kindsWhere(({ drawn, tier }) => drawn && tier === "detail");
const HEAVY_REACH_MS = 6000;
const REACH_MS = 30_000;
/** A seek first loads only this much, so that the twin appears quickly. */
const FIRST_LOAD_MS = 100;
const MARKS_SLICE_MS = 10 * 60_000;
const TRIM_STEP_MS = 1000;
const RETRY_MS = 1000;
/** The live window is loaded from the session's known end. If that is older than this, it is asked for again. */
const FRESH_END_MS = 3000;

interface LoaderOptions {
  api: Api;
  connection: Connection;
  key: SessionKey;
  /** The session's length, if it has just been asked for. That saves a request. */
  endT?: number;
  onChange?: () => void;
}

/**
 * Keeps a timeline filled around a cursor, from the feed and from windows of the recording, and forgets the rest.
 * It starts live.
 */
export class SessionLoader {
  readonly timeline = new Timeline();
  readonly marks = new Marks();
  /** The largest `t` of the session. */
  endT = 0;
  /** Why the last load failed, until one succeeds. */
  error?: Error;
  readonly #options: LoaderOptions;
  readonly #heavy = new Lane(HEAVY_KINDS, HEAVY_REACH_MS);
  readonly #rest = new Lane(
    upKinds.filter((kind) => !HEAVY_KINDS.includes(kind)),
    REACH_MS,
  );
  readonly #lanes = [this.#heavy, this.#rest];
  readonly #unsubscribe: () => void;
  /** Undefined when live. */
  #cursorT?: number;
  /** The id of the entry whose time is `endT`. */
  #endId?: number;
  #heardEndT = 0;
  #aheadMs = 0;
  #trimmedAtT = 0;
  /** When `endT` was last asked for; undefined while it has to be asked for again. */
  #endAskedAtMs?: number;
  /** The time from which marks have yet to be read. */
  #unmarkedT?: number = 0;
  #request?: { abort: AbortController; urgent: boolean };
  /** Only the first backfill may rely on the `endT` that the loader was given. Later ones ask the console. */
  #hasBackfilled = false;
  #isBackfillDue = false;
  #running = false;
  #closed = false;

  constructor(options: LoaderOptions) {
    this.#options = options;
    const { connection, key, endT } = options;
    if (endT !== undefined) this.#learnEnd(endT);
    this.#unsubscribe = connection.subscribe(
      feedTopic(key, "+"),
      (_, records) => this.#take(feedEntries(records, key.session)),
      () => this.#onSubscribed(),
    );
    // The recording can be read before the connection is up, and without it.
    queueMicrotask(() => void this.#run());
  }

  /** Whether the timeline's answers for the cursor's time are complete. */
  get ready(): boolean {
    return this.#lanes.every((lane) => holds(lane.held, this.#t));
  }

  /**
   * The span in which the timeline holds every entry. The heavy kinds, such as physics, are held for less than this.
   */
  get loaded(): Span | undefined {
    return this.#rest.held;
  }

  /** Moves the cursor to a time, or with none to the live end. Fast playback asks for more `aheadMs`. */
  focus(t?: number, aheadMs = 0): void {
    this.#cursorT = t;
    this.#aheadMs = aheadMs;
    this.#moveLanes();
    if (!this.ready && this.#request?.urgent === false) this.#request.abort.abort();
    void this.#run();
  }

  /**
   * Reports the session's end as a poll saw it. The feed's connection can be dead long before it closes, as after the
   * computer has slept, and then only a poll shows that there is more.
   */
  hearOfEnd(endT: number): void {
    this.#heardEndT = endT;
    void this.#run();
  }

  /** A timeline that holds a kind for a span: this loader's own if it does, or else one that is fetched. */
  async read(kind: UpKind, span: Span): Promise<Timeline> {
    const { held } = this.#laneOf(kind);
    if (holds(held, span.from) && holds(held, span.to)) return this.timeline;
    return fetchTimeline(this.#options.api, this.#options.key, { ...span, kinds: [kind] });
  }

  close(): void {
    this.#closed = true;
    this.#unsubscribe();
    this.#request?.abort.abort();
  }

  get #t(): number {
    return this.#cursorT ?? this.endT;
  }

  #laneOf(kind: UpKind): Lane {
    return HEAVY_KINDS.includes(kind) ? this.#heavy : this.#rest;
  }

  #moveLanes(): void {
    for (const lane of this.#lanes) lane.focus(this.#t, this.#cursorT === undefined ? Infinity : this.#aheadMs);
    if (Math.abs(this.#t - this.#trimmedAtT) < TRIM_STEP_MS) return;
    this.#trimmedAtT = this.#t;
    for (const { wanted, kinds } of this.#lanes) this.timeline.keep(wanted.from, wanted.to, kinds);
  }

  #take(entries: Entry[]): void {
    const isNear = (t: number): boolean => holds(this.#rest.wanted, t);
    for (const entry of entries) {
      if (entry.id === this.#endId && entry.endT < this.endT) this.#takeBackEnd(entry.endT);
      if (entry.endT >= this.endT) [this.endT, this.#endId] = [entry.endT, entry.id];
      this.marks.add(entry, isNear);
      const { from, to } = this.#laneOf(entry.kind).wanted;
      if (entry.t <= to) this.timeline.add(entry);
      // An entry from before the window, such as backlog, must be trimmed even while the cursor stands still.
      if (entry.t < from) this.#trimmedAtT = -Infinity;
    }
    this.#moveLanes();
    this.#options.onChange?.();
  }

  /** Moves the end back, after the console has corrected a wrong `t` of the last entry. */
  #takeBackEnd(endT: number): void {
    this.endT = endT;
    this.#hasBackfilled = true;
    this.#backfill();
  }

  /** The first picture is not given up for the first backfill, which follows it instead. */
  #onSubscribed(): void {
    if (!this.#hasBackfilled && !this.#isBackfillDue && this.#request?.urgent) this.#isBackfillDue = true;
    else this.#backfill();
  }

  /**
   * Loads everything again after a break in the feed. Messages may have been missed at any `t`, because a device's
   * backlog is older than its last message.
   */
  #backfill(): void {
    this.#request?.abort.abort();
    if (this.#hasBackfilled || performance.now() - (this.#endAskedAtMs ?? 0) > FRESH_END_MS)
      this.#endAskedAtMs = undefined;
    this.#hasBackfilled = true;
    this.#isBackfillDue = false;
    this.#unmarkedT = 0;
    for (const lane of this.#lanes) lane.held = undefined;
    void this.#run();
  }

  async #run(): Promise<void> {
    if (this.#running) return;
    this.#running = true;
    for (let load = this.#nextLoad(); load && !this.#closed; load = this.#nextLoad()) {
      const abort = new AbortController();
      this.#request = { abort, urgent: !this.ready };
      try {
        await load(abort.signal);
        this.error = undefined;
      } catch (error) {
        if (abort.signal.aborted) continue;
        abort.abort();
        this.error = error as Error;
      }
      this.#options.onChange?.();
      if (this.#isBackfillDue) this.#backfill();
      if (this.error) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#request = undefined;
    this.#running = false;
  }

  /** The next load, by priority: the moment at the cursor, then the time around it, then the whole session's marks. */
  #nextLoad(): ((signal: AbortSignal) => Promise<unknown>) | undefined {
    if (this.#endAskedAtMs === undefined) return (signal) => this.#loadEnd(signal);
    const t = this.#t;
    const empty = this.#lanes.filter((lane) => !holds(lane.held, t));
    const first = { from: t, to: this.#cursorT === undefined ? Infinity : t + FIRST_LOAD_MS };
    if (empty.length > 0) return (signal) => this.#loadWindow(empty, first, signal);
    const lacking = this.#lanes.flatMap((lane) => {
      const span = lane.lacking(t);
      return span ? { lane, span } : [];
    });
    if (lacking.length > 0)
      return (signal) => Promise.all(lacking.map(({ lane, span }) => this.#loadWindow([lane], span, signal)));
    const unmarkedT = this.#unmarkedT;
    if (unmarkedT !== undefined) return (signal) => this.#loadMarks(unmarkedT, signal);
    return this.#heardEndT - this.endT > FRESH_END_MS ? async () => this.#catchUp() : undefined;
  }

  #catchUp(): void {
    this.#heardEndT = 0;
    this.#endAskedAtMs = undefined;
    this.#backfill();
  }

  async #loadEnd(signal: AbortSignal): Promise<void> {
    const knownT = this.endT;
    const { durationMs } = await this.#options.api(getSession, { params: this.#options.key, signal });
    signal.throwIfAborted();
    // If nothing newer came during the request, trust its answer even if it is earlier: the console corrected a `t`.
    if (this.endT === knownT) this.endT = durationMs;
    this.#learnEnd(durationMs);
  }

  #learnEnd(endT: number): void {
    this.endT = Math.max(this.endT, endT);
    this.#endAskedAtMs = performance.now();
    this.#moveLanes();
  }

  async #loadWindow(lanes: Lane[], span: Span, signal: AbortSignal): Promise<void> {
    const { api, key } = this.#options;
    for (const lane of lanes) lane.coming = span;
    const kinds = lanes.flatMap((lane) => lane.kinds);
    const check = this.timeline.expect(kinds, span.from, span.to);
    const entries = await fetchEntries(api, key, { ...span, kinds }, signal);
    signal.throwIfAborted();
    check(entries);
    for (const lane of lanes) lane.arrived();
    this.#take(entries);
  }

  async #loadMarks(from: number, signal: AbortSignal): Promise<void> {
    const { api, key } = this.#options;
    // The slices grow, so that a session whose `t` is a Unix time by mistake still takes few requests.
    const sliceTo = from + Math.max(MARKS_SLICE_MS, from / 8);
    const to = sliceTo < this.endT ? sliceTo : Infinity;
    const entries = await fetchEntries(api, key, { from, to, kinds: markKinds }, signal);
    signal.throwIfAborted();
    for (const entry of entries) this.marks.add(entry, (t) => holds(this.#rest.wanted, t));
    this.#unmarkedT = to === Infinity ? undefined : to;
  }
}
