import type { Api } from "../../../shared/api/client.ts";
import { getValueHistory } from "../../../shared/api/values.ts";
import { changesIn, toValueQuery, type ValueName } from "../../../shared/values/changes.ts";
import type { Sample } from "../../../shared/values/reading.ts";
import { Thinner } from "../../../shared/values/thinner.ts";
import type { SessionState, SessionStore } from "../session-store.ts";
import { holds, lengthOf, type Span } from "../span.ts";
import type { Tile } from "./runs.ts";

const LEAST_TILES = 4;
const STEPS_PER_TILE = 96;
const PERIOD_MS = 200;
/** Each kind travels in its own batches, so a value this near the session's end may not have arrived yet. */
const UNSETTLED_MS = 1500;
/** A live timeline holds at least this much of every kind. */
const HELD_MS = 3000;
/** How often to ask again about a growing session that is not followed live, or after a failed request. */
const ASK_AGAIN_MS = 1000;
/** A browser has six connections to the console, and a seek must not wait behind the charts. */
const MAX_REQUESTS = 3;

/** How many requests the charts of each session have under way. */
const requests = new WeakMap<SessionStore, { count: number }>();

interface ReadTile extends Tile {
  /** The session's end at the time when this tile was read. */
  readAtEndT: number;
}

/**
 * One value's history over the range that the time axis shows. It is read in tiles, the nearest to the cursor first,
 * so a long session fills in as it comes and a moving axis asks only for what is new.
 */
export class Trace {
  /** Why the last read failed, until one succeeds. */
  error?: Error;
  /** Whether a part of the range has not been read at all. */
  loading = true;
  readonly #api: Api;
  readonly #store: SessionStore;
  readonly #value: ValueName;
  readonly #onChange: (trace: Trace) => void;
  readonly #timer: ReturnType<typeof setInterval>;
  #tiles = new Map<number, ReadTile>();
  /** Tiles from another zoom, or from before a gap was filled. They are shown until the new ones have all loaded. */
  #outdated: Tile[] = [];
  #basis = "";
  #request?: { abort: AbortController; from: number };
  #restUntilMs = 0;

  constructor(api: Api, store: SessionStore, value: ValueName, onChange: (trace: Trace) => void) {
    this.#api = api;
    this.#store = store;
    this.#value = value;
    this.#onChange = onChange;
    this.#timer = setInterval(() => this.#update(), PERIOD_MS);
    this.#update();
  }

  /** In order of time. */
  get tiles(): Tile[] {
    const isOutdated = this.loading && this.#outdated.length > 0;
    return isOutdated ? this.#outdated : [...this.#tiles.values()].sort((a, b) => a.from - b.from);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#request?.abort.abort();
  }

  #update(): void {
    const state = this.#store.getState();
    const { view, endT, cursorT, detail } = state;
    const tileMs = 2 ** Math.floor(Math.log2(lengthOf(view) / LEAST_TILES));
    const wanted: Span[] = [];
    for (let from = Math.floor(view.from / tileMs) * tileMs; from <= Math.min(view.to, endT); from += tileMs) {
      wanted.push({ from, to: Math.min(from + tileMs, endT) });
    }
    const isWanted = (from: number): boolean => wanted.some((span) => span.from === from);
    const basis = `${tileMs} ${detail.missing} ${detail.fromT}`;
    if (basis !== this.#basis) {
      this.#outdated = this.tiles;
      this.#tiles = new Map();
    }
    if (this.#request && (basis !== this.#basis || !isWanted(this.#request.from))) this.#request.abort.abort();
    this.#basis = basis;
    for (const from of this.#tiles.keys()) if (!isWanted(from)) this.#tiles.delete(from);

    const distance = ({ from, to }: Span): number => Math.abs((from + to) / 2 - cursorT);
    for (const span of wanted.sort((a, b) => distance(a) - distance(b))) this.#read(span, tileMs, state);
    const loading = wanted.some(({ from }) => !this.#tiles.has(from));
    if (loading === this.loading) return;
    this.loading = loading;
    this.#onChange(this);
  }

  #read(span: Span, tileMs: number, { timeline, key, live, ready, endT, loaded }: SessionState): void {
    const tile = this.#tiles.get(span.from);
    if (tile && (tile.readAtEndT === endT || tile.readAtEndT >= tile.from + tileMs + UNSETTLED_MS)) return;
    const rest = { from: Math.min(span.to, Math.max(span.from, (tile?.readAtEndT ?? 0) - UNSETTLED_MS)), to: span.to };
    const take = (samples: Sample[]): void => {
      const stepMs = tileMs / STEPS_PER_TILE;
      const thinner = new Thinner(stepMs);
      for (const sample of [...(tile?.samples.filter(({ t }) => t < rest.from) ?? []), ...samples]) thinner.add(sample);
      this.#tiles.set(span.from, { ...span, samples: thinner.samples, stepMs, readAtEndT: endT });
      this.#onChange(this);
    };
    const isLoaded = this.#value.of !== "body" && holds(loaded, rest.from) && holds(loaded, rest.to);
    const isHeld = ready && (isLoaded || (live && endT - rest.from <= HELD_MS));
    if (isHeld) take(changesIn(timeline, this.#value, rest));
    if (isHeld || this.#request || performance.now() < this.#restUntilMs) return;

    const shared = requests.get(this.#store) ?? { count: 0 };
    if (shared.count === MAX_REQUESTS) return;
    requests.set(this.#store, shared);
    shared.count++;
    const abort = new AbortController();
    this.#request = { abort, from: span.from };
    const steps = Math.max(1, Math.ceil((lengthOf(rest) / tileMs) * STEPS_PER_TILE));
    const query = { ...toValueQuery(this.#value), ...rest, steps };
    void this.#api(getValueHistory, { params: key, query, signal: abort.signal })
      .then((samples) => {
        abort.signal.throwIfAborted();
        this.error = undefined;
        take(samples);
      })
      .catch((error: Error) => {
        if (abort.signal.aborted) return;
        this.error = error;
        this.#onChange(this);
      })
      .finally(() => {
        shared.count--;
        this.#request = undefined;
        if (abort.signal.aborted) return;
        if (this.error || (tile && !live)) this.#restUntilMs = performance.now() + ASK_AGAIN_MS;
        this.#update();
      });
  }
}
